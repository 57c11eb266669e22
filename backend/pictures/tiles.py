"""8-bit pictures of a stored capture, for display only. They carry no metadata."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from backend.pictures.contrast import AUTOMATIC, Window, contrast_of
from backend.pictures.lighting import Lighting, relight
from backend.slides.tiles import (
    as_jpeg,
    eight_bit,
    encode_tile,
    open_smallest,
    open_square,
    to_image,
)

THUMBNAIL_PIXELS = 256
VALUE_BLOCK_PIXELS = 32


def render_tile(
    path: Path, level: int, column: int, row: int, lighting: Lighting, window: Window = AUTOMATIC
) -> bytes:
    values = _tile_values(path, level, column, row, lighting)
    return encode_tile(contrast_of(path, lighting).shares(values, window), 0, 1)


def render_thumbnail(path: Path, lighting: Lighting, window: Window) -> bytes:
    values = relight(open_smallest(path), lighting)
    image = to_image(eight_bit(contrast_of(path, lighting).shares(values, window)))
    image.thumbnail((THUMBNAIL_PIXELS, THUMBNAIL_PIXELS))
    return as_jpeg(image)


def value_block(path: Path, column: int, row: int, lighting: Lighting) -> NDArray[np.floating]:
    """Always at full size, since a smaller level holds means and not what the camera recorded."""
    capture, rows, columns = open_square(path, 0, column, row, VALUE_BLOCK_PIXELS)
    return relight(capture, lighting, rows, columns)


@lru_cache(maxsize=32)
def _tile_values(
    path: Path, level: int, column: int, row: int, lighting: Lighting
) -> NDArray[np.floating]:
    """A screenful is kept, so that moving a contrast slider reads no frame again."""
    capture, rows, columns = open_square(path, level, column, row)
    return relight(capture, lighting, rows, columns)
