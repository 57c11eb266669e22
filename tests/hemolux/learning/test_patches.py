import numpy as np

from hemolux.detect.imaging import Imaging
from hemolux.learning.patches import FieldPatches
from hemolux.optics.capture import Capture


def test_a_field_too_large_to_hold_gives_the_same_patches():
    capture = Capture.from_rgb(np.random.default_rng(0).integers(90, 200, (130, 170, 3), np.uint8))
    imaging = Imaging(channels=3, is_colour=True, scale=2, pixel_size_um=None)
    places = np.array([[0, 0], [40.2, 30.7], [85, 65]])
    whole, in_parts = (
        FieldPatches(capture, imaging, None, side_px=20, bytes_=size) for size in (10**6, 10**3)
    )
    assert whole.is_whole
    assert not in_parts.is_whole
    np.testing.assert_array_equal(whole.cut(capture, places), in_parts.cut(capture, places))
