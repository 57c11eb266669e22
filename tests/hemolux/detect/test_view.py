import numpy as np
import pytest

from hemolux.detect.view import View


@pytest.mark.parametrize("scale", [1, 2, 3, 0.6, 1.37, 4.5])
def test_a_pixel_is_the_same_in_every_region(scale):
    view = View(np.random.default_rng(0).integers(0, 255, (2, 211, 187), np.uint8), scale)
    whole = view.read(0, 0, view.height, view.width)
    for top, left in [(0, 0), (7, 11), (view.height - 20, view.width - 25)]:
        region = view.read(top, left, 20, 25)
        np.testing.assert_allclose(region, whole[:, top : top + 20, left : left + 25], atol=0.02)


@pytest.mark.parametrize("scale", [2, 0.6, 2.7])
def test_resampling_keeps_things_in_place(scale):
    ramp = np.broadcast_to(np.arange(200) + 0.5, (1, 50, 200))
    seen = View(ramp, scale).read(5, 20, 1, 30)[0, 0]
    np.testing.assert_allclose(seen, (np.arange(20, 50) + 0.5) * scale, atol=0.1)
