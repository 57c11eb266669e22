"""Digital refocus of a finished reconstruction."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from hemolux.errors import InputError
from hemolux.optics.propagation import Sampling, Wave, propagate
from hemolux.reconstruct.result import Reconstruction, Region, empty_waves

TILE_PX = 4096
WIDEST_MARGIN_PX = 512
# Even a small step blurs a little further than its steepest ray reaches.
NARROWEST_MARGIN_PX = 16


def margin_px(offset_um: float, sampling: Sampling) -> int:
    """What a part of a wave needs around it to be refocused without a seam."""
    if not offset_um:
        return 0
    return min(sampling.spread_px(offset_um) + NARROWEST_MARGIN_PX, WIDEST_MARGIN_PX)


def refocus_wave(wave: Wave, offset_um: float, sampling: Sampling) -> Wave:
    """The plane `offset_um` further from the sensor. No light wraps around the edges."""
    if not offset_um:
        return wave
    margin = margin_px(offset_um, sampling)
    padding = [
        (margin, fft.next_fast_len(side + 2 * margin) - side - margin) for side in wave.shape
    ]
    moved = propagate(np.pad(wave, padding, mode="edge"), -offset_um, sampling)
    return moved[margin : margin + wave.shape[0], margin : margin + wave.shape[1]]


def phase_nearest(wave: Wave, guide_rad: NDArray[np.float32]) -> NDArray[np.float32]:
    """The wave's phase, with the whole turns that bring it nearest to the guide."""
    return guide_rad + np.angle(wave * np.exp(-1j * guide_rad))


def refocused(result: Reconstruction, offset_um: float) -> Reconstruction:
    """The plane `offset_um` further from the sensor, or nearer if that is negative."""
    if not np.isfinite(offset_um):
        raise InputError(f"The distance to refocus by is {offset_um}, but it must be a number.")
    colours, height, width = result.waves.shape
    whole = Region(0, 0, width, height)
    waves = empty_waves(colours, height, width)
    for old, new, wavelength_nm in zip(result.waves, waves, result.wavelengths_nm, strict=True):
        sampling = Sampling.of(result.pixel_size_um, wavelength_nm, result.optics.medium_index)
        for tile in whole.tiles(TILE_PX):
            around = tile.grown(margin_px(offset_um, sampling), whole)
            moved = refocus_wave(old[around.rows, around.columns], offset_um, sampling)
            new[tile.rows, tile.columns] = moved[tile.within(around)]
    guide_rad, distance_um = result.unwrapped_phase_rad, result.distance_um
    return replace(
        result,
        waves=waves,
        unwrapped_phase_rad=None if guide_rad is None else phase_nearest(waves, guide_rad),
        distance_um=None if distance_um is None else distance_um + offset_um,
    )
