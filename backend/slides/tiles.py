"""Cutting a stored capture into tiles, and encoding them for display with no metadata."""

import io
import math
from pathlib import Path
from typing import Any

import numpy as np
from django.http import Http404, HttpResponse
from django.utils.cache import patch_cache_control
from numpy.typing import NDArray
from PIL import Image

from backend.slides.models import Field
from hemolux.formats.ome_zarr import describe_stored, open_stored
from hemolux.optics.bands import are_bands, clearest_band
from hemolux.optics.capture import Capture

TILE_PIXELS = 512
_GREEN_NM = 530
_PICTURE_CACHE_SECONDS = 7 * 24 * 3600


def description_of(field: Field) -> dict[str, Any]:
    if field.capture is None:
        raise Http404
    return field.capture


def open_square(
    path: Path, level: int, column: int, row: int, side: int = TILE_PIXELS
) -> tuple[Capture, slice, slice]:
    """A level of a stored capture, with the rows and columns of one square of its grid."""
    levels = describe_stored(path).levels
    top, left = row * side, column * side
    if level >= len(levels) or top >= levels[level][0] or left >= levels[level][1]:
        raise Http404
    return open_stored(path, level=level), slice(top, top + side), slice(left, left + side)


def open_smallest(path: Path) -> Capture:
    return open_stored(path, level=len(describe_stored(path).levels) - 1)


def bright_frame(path: Path) -> int:
    """The greenest frame lit along the axis or, where no angle is stated, the brightest."""
    capture = open_smallest(path)
    if capture.recording:
        return 0
    if are_bands(capture.lights):
        return clearest_band(capture.lights)
    ranked = [
        (
            round(math.hypot(light.na_x, light.na_y), 2),
            abs((light.wavelength_nm or _GREEN_NM) - _GREEN_NM),
            frame,
        )
        for frame, light in enumerate(capture.lights)
        if light.role == "sample" and light.na_x is not None and light.na_y is not None
    ]
    if ranked:
        return min(ranked)[-1]

    def brightness(frame: int) -> float:
        pixels = capture.read(slice(frame, frame + 1))
        return float(np.nan_to_num(pixels, posinf=0, neginf=0).mean(dtype=np.float64))

    return max(range(capture.frames), key=brightness)


def encode_tile(values: NDArray[Any], low: float, high: float) -> bytes:
    """Channels × rows × columns as a JPEG tile, with `low` black and `high` white."""
    return as_jpeg(to_image(padded(eight_bit((values - low) / ((high - low) or 1)))))


def eight_bit(shares: NDArray[np.floating]) -> NDArray[np.uint8]:
    """0 is black and 1 is white. fmax takes a missing value for black."""
    return np.asarray(np.fmin(np.fmax(shares, 0), 1) * 255 + 0.5).astype(np.uint8)


def padded(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A viewer would stretch a short tile. Repeating the edge also keeps JPEG from ringing."""
    padding = [(0, 0), *((0, TILE_PIXELS - size) for size in pixels.shape[1:])]
    return np.pad(pixels, padding, mode="edge")


def to_image(channels: NDArray[np.uint8]) -> Image.Image:
    return Image.fromarray(np.dstack(tuple(channels)) if len(channels) == 3 else channels[0])


def as_jpeg(image: Image.Image, *, quality: int = 85) -> bytes:
    encoded = io.BytesIO()
    # Colour keeps its full resolution: a chromatin dot is a few pixels of red beside blue.
    image.save(encoded, "JPEG", quality=quality, subsampling="4:4:4", optimize=True)
    return encoded.getvalue()


def picture_response(content: bytes, content_type: str = "image/jpeg") -> HttpResponse:
    response = HttpResponse(content, content_type=content_type)
    # Stored pixels never change. The response varies by cookie, so another login reuses none.
    patch_cache_control(response, private=True, immutable=True, max_age=_PICTURE_CACHE_SECONDS)
    return response
