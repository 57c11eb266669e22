"""Pictures for people to look at."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

MARK_RGB = np.array([255, 225, 77], np.uint8)
_CLIPPED_SHARE = 0.001
_SAMPLE_SIZE = 1 << 20


def stretched(values: NDArray[Any]) -> NDArray[np.uint8]:
    """Fill the 8-bit range, clipping the few most extreme values."""
    sample = values.flat[:: max(values.size // _SAMPLE_SIZE, 1)]
    low, high = np.quantile(sample, [_CLIPPED_SHARE, 1 - _CLIPPED_SHARE]).astype(np.float32)
    scaled = values - low
    scaled *= 255 / ((high - low) or 1)
    return scaled.clip(0, 255, out=scaled).astype(np.uint8)


def overlay(
    picture: NDArray[np.uint8], is_marked: NDArray[np.bool_], *, caption: str = ""
) -> Image.Image:
    """Tint the marked pixels and draw their rim, so that what lies under them still shows."""
    tinted = np.array(picture, order="C")
    tinted[is_marked] = 0.6 * tinted[is_marked] + 0.4 * MARK_RGB
    tinted[is_marked & ~ndimage.binary_erosion(is_marked)] = MARK_RGB
    image = Image.fromarray(tinted)
    size = max(min(image.size) // 40, 11)
    ImageDraw.Draw(image).text(
        (size // 2, size // 3),
        caption,
        "white",
        font_size=size,
        stroke_width=2,
        stroke_fill="black",
    )
    return image


def as_png(pixels: NDArray[np.uint8]) -> bytes:
    packed = io.BytesIO()
    Image.fromarray(pixels).save(packed, "PNG")
    return packed.getvalue()
