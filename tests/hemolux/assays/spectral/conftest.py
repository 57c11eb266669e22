import pytest

from hemolux.simulate.multispectral import MultispectralMicroscope


@pytest.fixture(scope="session")
def microscope():
    return MultispectralMicroscope((224, 256), seed=77)


@pytest.fixture(scope="session")
def infected(microscope):
    """A capture and its labels, from a slide and a microscope that the starter never saw."""
    return microscope.field(770_001, infected_share=0.25)
