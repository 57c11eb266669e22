import numpy as np
import pytest

from hemolux.optics.camera import Camera


@pytest.mark.parametrize("electrons", [0, 20, 5000])
def test_variance_is_shot_noise_plus_read_noise(electrons):
    expected = np.full(200_000, electrons, np.float32)
    reading = Camera(read_noise_electrons=4).read(expected, np.random.default_rng(0))
    assert reading.mean() == pytest.approx(electrons, abs=0.01 * (electrons + 16) ** 0.5)
    assert reading.var() == pytest.approx(electrons + 16, rel=0.02)


def test_a_full_well_reads_no_higher():
    reading = Camera(full_well_electrons=1000).read(np.full(100, 2000.0), np.random.default_rng(0))
    np.testing.assert_array_equal(reading, 1000)
