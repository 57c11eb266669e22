import pytest

from tests.support.service import member


@pytest.fixture
def expert(site):
    return member(site, "expert")
