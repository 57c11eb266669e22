"""8-bit pictures of a reconstruction, refocused as they are asked for."""

from typing import Any, Literal

import numpy as np
from django.http import Http404
from numpy.typing import NDArray

from backend.reconstructions.models import Reconstruction
from backend.reconstructions.storage import UNWRAPPED_PHASE, WAVES, open_level
from backend.slides.tiles import TILE_PIXELS, as_jpeg, eight_bit, padded, to_image
from hemolux.errors import InputError
from hemolux.reconstruct.result import Region

Shown = Literal["amplitude", "phase", "colour"]

# A crop is looked at enlarged, where the blocks of a tile's quality would show.
_CROP_QUALITY = 95


def render_tile(
    reconstruction: Reconstruction,
    level: int,
    column: int,
    row: int,
    shown: Shown,
    refocus_um: float,
) -> bytes:
    square = Region(column * TILE_PIXELS, row * TILE_PIXELS, TILE_PIXELS, TILE_PIXELS)
    pixels, _ = _picture(reconstruction, level, square, shown, refocus_um)
    return as_jpeg(to_image(padded(pixels)))


def render_crop(
    reconstruction: Reconstruction, x: float, y: float, size: int, shown: Shown, refocus_um: float
) -> bytes:
    """A square centred on x, y, all in the field's pixels. What is not reconstructed is black."""
    result, region = result_of(reconstruction), reconstruction.region
    level = min(
        ((size * result["upsampling"] - 1) // TILE_PIXELS).bit_length(), result["levels"] - 1
    )
    scale = result["upsampling"] / 2**level
    side = min(max(round(size * scale), 1), TILE_PIXELS)
    left, top = (x - region["x"]) * scale - side / 2, (y - region["y"]) * scale - side / 2
    square = Region(round(left), round(top), side, side)
    inside, covered = _picture(reconstruction, level, square, shown, refocus_um)
    pixels = np.zeros((len(inside), side, side), np.uint8)
    pixels[:, *covered.within(square)] = inside
    return as_jpeg(to_image(pixels), quality=_CROP_QUALITY)


def result_of(reconstruction: Reconstruction) -> dict[str, Any]:
    if reconstruction.result is None:
        raise Http404
    return reconstruction.result


def _picture(
    reconstruction: Reconstruction, level: int, wanted: Region, shown: Shown, refocus_um: float
) -> tuple[NDArray[np.uint8], Region]:
    """Channels × rows × columns, and the part of `wanted` that they cover."""
    # These load Numba, which a web process without reconstructions never needs.
    from hemolux.optics.propagation import Sampling
    from hemolux.reconstruct.refocus import margin_px, phase_nearest, refocus_wave

    result = result_of(reconstruction)
    if level >= result["levels"]:
        raise Http404
    if abs(refocus_um) > (reach_um := result["refocus_reach_um"]):
        raise InputError(f"refocus_um is {refocus_um:g}, but it reaches {reach_um:g} µm each way.")
    waves = open_level(reconstruction.folder / WAVES, level)
    colours, height, width = waves.shape
    if shown == "colour" and colours != 3:
        raise InputError("Colour needs a reconstruction from three wavelengths.")
    whole = Region(0, 0, width, height)
    covered = wanted.grown(0, whole)
    if min(covered.width, covered.height) < 1:
        raise Http404

    def refocused(colour: int) -> NDArray[np.complex64]:
        pixel_size_um = result["pixel_size_um"] * 2**level
        sampling = Sampling.of(
            pixel_size_um, result["wavelengths_nm"][colour], result["medium_index"]
        )
        around = covered.grown(margin_px(refocus_um, sampling), whole)
        wave = refocus_wave(waves[colour, around.rows, around.columns], refocus_um, sampling)
        return wave[covered.within(around)]

    middle = colours // 2
    if shown == "colour":
        # Amplitude is near the square root of intensity, which is what a screen expects.
        values = np.abs([refocused(colour) for colour in range(colours)])
        low, high = 0, result["amplitude_range"][1]
    elif shown == "amplitude":
        values, (low, high) = np.abs(refocused(middle))[None], result["amplitude_range"]
    else:
        low, high = result["phase_range_rad"]
        if (unwrapped := reconstruction.folder / UNWRAPPED_PHASE).exists():
            guide = open_level(unwrapped, level)[middle, covered.rows, covered.columns]
            values = phase_nearest(refocused(middle), guide)[None]
        else:
            values = np.angle(refocused(middle))[None]
    return eight_bit((values - low) / ((high - low) or 1)), covered
