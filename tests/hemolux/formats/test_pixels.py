import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from hemolux.formats.pixels import LazyPixels, stack_planes

STACK = np.arange(6 * 5 * 7, dtype=np.uint8).reshape(6, 5, 7)


def turned(frame, orientation):
    image = Image.fromarray(frame)
    image.getexif()[274] = orientation
    return np.asarray(ImageOps.exif_transpose(image))


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.tuples(st.slices(8), st.slices(8), st.slices(8)), st.integers(1, 8))
def test_any_slice_in_any_orientation_equals_numpy(key, orientation):
    planes = STACK.reshape(2, 3, 5, 7)
    read = stack_planes(lambda n, rows, columns: planes[n, :, rows, columns], frames_per_plane=3)
    pixels = LazyPixels("stack", STACK.shape, STACK.dtype, read).upright(orientation)
    expected = np.stack([turned(frame, orientation) for frame in STACK])
    assert np.array_equal(pixels[key], expected[key])
