import pytest
from scipy.stats import binomtest

from hemolux.clinical.intervals import share_interval


@pytest.mark.parametrize(("count", "total"), [(0, 200), (3, 250), (10, 10)])
def test_the_interval_is_the_exact_one(count, total):
    assert share_interval(count, total) == pytest.approx(binomtest(count, total).proportion_ci())
