import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data_dir():
    """The public data sets, which users don't have."""
    if not os.environ.get("HEMOLUX_DATA"):
        pytest.skip("HEMOLUX_DATA is not set")
    return Path(os.environ["HEMOLUX_DATA"])
