"""A small picture of what the camera sees, with its focus and saturation."""

import io
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hardware_agent.instrument.description import Meters
from hardware_agent.instrument.rig import Metered, Rig, centre

PREVIEW_SIDE_PX = 512
JPEG_QUALITY = 70
FOCUS_SIDE_PX = 768
TILE_PX = 32
DARK_FLOOR = 0.05
DISPLAY_GAMMA = 2.2


@dataclass(frozen=True)
class Preview:
    jpeg: bytes
    meters: Meters


def preview_of(seen: Metered, rig: Rig) -> Preview:
    from PIL import Image

    sensor, pixels = rig.sensor, seen.image.pixels
    step = -(-max(sensor.height, sensor.width) // PREVIEW_SIDE_PX)
    # An even step stays on one colour of a mosaic.
    step += step % 2 if sensor.bayer else 0
    fill = (pixels[:, ::step, ::step] - np.float32(rig.black_level)) / (
        sensor.full_scale - rig.black_level
    )
    shown = fill.clip(0, 1) ** (1 if sensor.is_colour else 1 / DISPLAY_GAMMA) * 255
    packed = io.BytesIO()
    Image.fromarray(np.moveaxis(shown, 0, 2).squeeze().astype(np.uint8)).save(
        packed, "JPEG", quality=JPEG_QUALITY
    )
    brightness = max(float(fill.mean()), 0)
    meters = Meters(
        # In the dark, all the contrast is noise.
        focus=local_contrast(pixels, rig.black_level) if seen.fill > 0.05 else 0,
        saturated_share=seen.saturated_share,
        brightness=brightness,
        exposure_ms=seen.image.exposure_ms,
    )
    return Preview(packed.getvalue(), meters)


def local_contrast(pixels: NDArray[Any], black_level: float) -> float:
    """The spread of log brightness within small tiles, in percent. Tiles hide any vignetting.

    Edge strength would not do: out of focus, each LED throws a sharp copy of the specimen.
    """
    logs = np.log(relative_grey(pixels, black_level) + DARK_FLOOR)
    side_px = min(TILE_PX, *logs.shape)
    variance = np.mean(squares(logs**2, side_px) - squares(logs, side_px) ** 2)
    return float(100 * np.sqrt(max(variance, 0)))


def relative_grey(pixels: NDArray[Any], black_level: float) -> NDArray[Any]:
    """The middle of the picture over its mean, in 2 × 2 squares that hide a mosaic and noise."""
    grey = squares(centre(pixels, FOCUS_SIDE_PX).mean(axis=0, dtype=np.float32), 2) - black_level
    return np.maximum(grey, 0) / max(grey.mean(), 1)


def squares(plane: NDArray[Any], side_px: int) -> NDArray[Any]:
    """The mean of each whole square."""
    rows, columns = (size // side_px for size in plane.shape)
    whole = plane[: rows * side_px, : columns * side_px]
    return whole.reshape(rows, side_px, columns, side_px).mean(axis=(1, 3))
