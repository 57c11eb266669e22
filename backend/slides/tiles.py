"""8-bit pictures of a stored capture, for display only. They carry no metadata."""

import io
import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from django.http import Http404
from numpy.typing import NDArray
from PIL import Image

from backend.slides.models import Field
from hemolux.formats.ome_zarr import describe_stored, open_stored
from hemolux.optics.capture import EVERYTHING, Capture

TILE_PIXELS = 512
THUMBNAIL_PIXELS = 256
_GREEN_NM = 530
# Hot and dead pixels lie beyond these, and would flatten the contrast.
_SHOWN_PERCENTILES = (0.05, 99.95)

# A grey picture: the sum of weight × frame over pairs of frame and weight.
Mix = tuple[tuple[int, float], ...]


def mix_of(weights: Sequence[float]) -> Mix:
    return tuple((frame, weight) for frame, weight in enumerate(weights) if weight)


def render_tile(field: Field, level: int, column: int, row: int, mix: Mix | None) -> bytes:
    levels = description_of(field)["levels"]
    top, left = row * TILE_PIXELS, column * TILE_PIXELS
    if level >= len(levels) or top >= levels[level]["height"] or left >= levels[level]["width"]:
        raise Http404
    rows, columns = slice(top, top + TILE_PIXELS), slice(left, left + TILE_PIXELS)
    pixels = _read_for_display(field, level, mix, rows, columns)
    # A viewer would stretch a short tile. Repeating the edge also keeps JPEG from ringing there.
    padding = [(0, 0), *((0, TILE_PIXELS - size) for size in pixels.shape[1:])]
    return _encode(_to_image(np.pad(pixels, padding, mode="edge")))


def render_thumbnail(field: Field, mix: Mix | None) -> bytes:
    smallest = len(description_of(field)["levels"]) - 1
    image = _to_image(_read_for_display(field, smallest, mix, EVERYTHING, EVERYTHING))
    image.thumbnail((THUMBNAIL_PIXELS, THUMBNAIL_PIXELS))
    return _encode(image)


def description_of(field: Field) -> dict[str, Any]:
    if field.capture is None:
        raise Http404
    return field.capture


def bright_frame(path: Path) -> int:
    """The greenest frame lit along the axis or, where no angle is stated, the brightest."""
    capture = _open_smallest(path)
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
    return max(range(capture.frames), key=lambda frame: _mixed(capture, ((frame, 1),)).mean())


def _read_for_display(
    field: Field, level: int, mix: Mix | None, rows: slice, columns: slice
) -> NDArray[np.uint8]:
    capture, description = open_stored(field.capture_path, level=level), description_of(field)
    if capture.is_colour and mix is None:
        pixels = np.nan_to_num(capture.read(EVERYTHING, rows, columns).astype(np.float64))
        low, high = description["display_range"]
    else:
        mix = mix or ((description["bright_frame"], 1),)
        if any(frame >= capture.frames for frame, _ in mix):
            raise Http404
        pixels = _mixed(capture, mix, rows, columns)
        low, high = _display_range(field.capture_path, mix)
    return np.rint(((pixels - low) / (high - low or 1)).clip(0, 1) * 255).astype(np.uint8)


def _mixed(
    capture: Capture, mix: Mix, rows: slice = EVERYTHING, columns: slice = EVERYTHING
) -> NDArray[np.float64]:
    total = sum(
        weight * capture.read(slice(frame, frame + 1), rows, columns).astype(np.float64)
        for frame, weight in mix
    )
    return np.nan_to_num(total, posinf=0, neginf=0)


@lru_cache(maxsize=1024)
def _display_range(path: Path, mix: Mix) -> tuple[float, float]:
    """Each picture has its own, since dark field is a hundred times dimmer than bright field.

    The smallest level spans the field, and the middle of the largest has the finest extremes.
    """
    capture = open_stored(path)
    rows, columns = (
        slice(max(side - TILE_PIXELS, 0) // 2, (side + TILE_PIXELS) // 2)
        for side in (capture.height, capture.width)
    )
    samples = (_mixed(_open_smallest(path), mix), _mixed(capture, mix, rows, columns))
    ends = [np.percentile(sample, _SHOWN_PERCENTILES) for sample in samples]
    low, high = float(np.min(ends)), float(np.max(ends))
    return (low if high > low else 0), high


def _open_smallest(path: Path) -> Capture:
    return open_stored(path, level=len(describe_stored(path).levels) - 1)


def _to_image(frames: NDArray[np.uint8]) -> Image.Image:
    return Image.fromarray(np.dstack(tuple(frames)) if len(frames) == 3 else frames[0])


def _encode(image: Image.Image) -> bytes:
    encoded = io.BytesIO()
    # Colour keeps its full resolution: a chromatin dot is a few pixels of red beside blue.
    image.save(encoded, "JPEG", quality=85, subsampling="4:4:4", optimize=True)
    return encoded.getvalue()
