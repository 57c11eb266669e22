"""8-bit pictures of a stored capture, for display only. They carry no metadata."""

import io
from typing import Any

import numpy as np
from django.http import Http404
from numpy.typing import NDArray
from PIL import Image

from backend.slides.models import Field
from hemolux.formats.ome_zarr import open_stored
from hemolux.optics.capture import EVERYTHING

TILE_PIXELS = 512
THUMBNAIL_PIXELS = 256


def render_tile(field: Field, level: int, column: int, row: int, frame: int | None) -> bytes:
    levels = _description(field)["levels"]
    top, left = row * TILE_PIXELS, column * TILE_PIXELS
    if level >= len(levels) or top >= levels[level]["height"] or left >= levels[level]["width"]:
        raise Http404
    rows, columns = slice(top, top + TILE_PIXELS), slice(left, left + TILE_PIXELS)
    pixels = _read_for_display(field, level, frame, rows, columns)
    # A viewer would stretch a short tile. Repeating the edge also keeps JPEG from ringing there.
    padding = [(0, 0), *((0, TILE_PIXELS - size) for size in pixels.shape[1:])]
    return _encode(_to_image(np.pad(pixels, padding, mode="edge")))


def render_thumbnail(field: Field, frame: int | None) -> bytes:
    smallest = len(_description(field)["levels"]) - 1
    image = _to_image(_read_for_display(field, smallest, frame, EVERYTHING, EVERYTHING))
    image.thumbnail((THUMBNAIL_PIXELS, THUMBNAIL_PIXELS))
    return _encode(image)


def _description(field: Field) -> dict[str, Any]:
    if field.capture is None:
        raise Http404
    return field.capture


def _read_for_display(
    field: Field, level: int, frame: int | None, rows: slice, columns: slice
) -> NDArray[np.uint8]:
    capture = open_stored(field.capture_path, level=level)
    first = frame or 0
    if first >= capture.frames:
        raise Http404
    frames = EVERYTHING if capture.is_colour and frame is None else slice(first, first + 1)
    low, high = _description(field)["display_range"]
    scaled = (capture.read(frames, rows, columns).astype(np.float64) - low) / (high - low or 1)
    return np.rint(np.nan_to_num(scaled).clip(0, 1) * 255).astype(np.uint8)


def _to_image(frames: NDArray[np.uint8]) -> Image.Image:
    return Image.fromarray(np.dstack(tuple(frames)) if len(frames) == 3 else frames[0])


def _encode(image: Image.Image) -> bytes:
    encoded = io.BytesIO()
    # Colour keeps its full resolution: a chromatin dot is a few pixels of red beside blue.
    image.save(encoded, "JPEG", quality=85, subsampling="4:4:4", optimize=True)
    return encoded.getvalue()
