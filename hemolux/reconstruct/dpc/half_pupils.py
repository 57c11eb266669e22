"""Four half-pupil frames in focus.

The difference within an opposite pair holds only phase, and the sum of all four only absorption,
so three real transforms go in and two come out. The transfer functions are smooth, and are read
from a small table.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import fft

from hemolux.reconstruct.dpc.rows import bands, transform_shape
from hemolux.reconstruct.dpc.settings import (
    AMPLITUDE_REGULARISATION,
    CENTROID,
    DpcSettings,
    opposite_pairs,
)
from hemolux.reconstruct.fpm.transforms import in_place
from hemolux.reconstruct.led_stack import Frames, LedStack
from hemolux.reconstruct.result import Region, Waves

TABLE_PX_PER_NA = 48
# Centroids are rarely exact, and a source that falls short of the rim would lose broad features.
FILLS_PUPIL = 0.85

_compiled = njit(cache=True, fastmath=True, nogil=True, error_model="numpy")
_f = np.float32


def solve_half_pupils(stack: LedStack, area: Region, settings: DpcSettings) -> Waves:
    """The spectrum of each row of the phase, and of the amplitude less 1."""
    order = opposite_pairs(stack)
    frames = tuple(stack.read(area, order))
    shape = transform_shape(area)
    scales = np.array([1 / stack.level_of(frame) for frame in frames], _f)
    spectra = np.empty((3, shape[0], shape[1] // 2 + 1), np.complex64)
    spectra[:, area.height :] = 0
    for band in bands(area.height):
        contrasts = np.zeros((3, band.stop - band.start, shape[1]), np.float32)
        _contrasts(tuple(frame[band] for frame in frames), scales, contrasts)
        spectra[:, band] = fft.rfft(contrasts)

    filled = np.hypot(*stack.angles.T).mean() / CENTROID / stack.objective_na
    filled = 1.0 if filled > FILLS_PUPIL else filled
    if settings.illumination_na:
        filled = min(settings.illumination_na / stack.objective_na, 1.0)
    tables = _transfer_tables(stack.angles[order[::2]], filled)
    table_px = TABLE_PX_PER_NA / (stack.objective_na * stack.cycles_per_px)
    reach = len(tables[0]) // 2
    rows = fft.fftfreq(shape[0]) * table_px + reach
    columns = fft.rfftfreq(shape[1]) * table_px + reach
    columns = columns[columns < 2 * reach]

    # Columns beyond twice the NA hold only noise, and are not transformed.
    passed = spectra[..., : len(columns)]
    in_place(fft.fft, passed, axis=1)
    _invert(spectra, tables, rows.astype(_f), columns.astype(_f), _f(settings.regularisation))
    in_place(fft.ifft, passed[:2], axis=1)
    return spectra[:2]


def _transfer_tables(directions: NDArray[np.float64], filled: float) -> Frames:
    """For the phase under each pair, then for the amplitude, out to twice the NA each way."""
    reach = TABLE_PX_PER_NA + 1
    offsets = np.indices((2 * reach + 1,) * 2) - reach
    pupil, source = (
        np.clip(share * TABLE_PX_PER_NA - np.hypot(*offsets) + 0.5, 0, 1) for share in (1, filled)
    )
    units = directions / np.hypot(*directions.T)[:, None]
    sides = np.clip(2 * np.tensordot(units, offsets, 1), -1, 1)
    sources = 2 * source * np.concatenate([sides, np.ones_like(sides[:1])]) / source.sum()
    size = 4 * reach + 1
    shape = (fft.next_fast_len(size, real=True),) * 2
    tables = fft.irfft2(fft.rfft2(sources, shape) * fft.rfft2(pupil, shape), shape)
    return tables[:, :size, :size].astype(np.float32)


@_compiled
def _contrasts(frames: tuple[Frames, ...], scales: Frames, out: Frames) -> None:
    """Each pair's difference over its sum, which cancels shading, then the mean of all less 1."""
    height, width = frames[0].shape
    for row in range(height):
        total = out[2, row]
        for pair in range(2):
            ones, others, target = frames[2 * pair][row], frames[2 * pair + 1][row], out[pair, row]
            one_scale, other_scale = scales[2 * pair], scales[2 * pair + 1]
            for at in range(width):
                one, other = ones[at] * one_scale, others[at] * other_scale
                # A pixel at zero is dead or black, and says nothing of the phase.
                is_lit = _f(min(one, other) > 0)
                target[at] = is_lit * (one - other) / max(one + other, _f(0.1))
                total[at] += (one + other) * _f(0.25) - _f(0.5)


@_compiled
def _invert(
    spectra: Waves, tables: Frames, rows: Frames, columns: Frames, regularisation: np.float32
) -> None:
    """Tikhonov's solution: the phase into the first spectrum, the amplitude into the second."""
    lefts = columns.astype(np.uint32)
    shares = columns - lefts.astype(np.float32)
    transfer = np.empty((3, len(columns)), np.float32)
    for row, place in enumerate(rows):
        first, second, total = spectra[0, row], spectra[1, row], spectra[2, row]
        top = math.floor(place)
        count = len(columns) if 0 <= top < tables.shape[1] - 1 else 0
        for which in range(3 if count else 0):
            above, below = tables[which, top], tables[which, top + 1]
            line = above + (below - above) * _f(place - top)
            rises, target = line[1:] - line[:-1], transfer[which]
            for at in range(count):
                target[at] = line[lefts[at]] + rises[lefts[at]] * shares[at]
        for at in range(count):
            one, other, both = transfer[0, at], transfer[1, at], transfer[2, at]
            gain = _f(1) / (one * one + other * other + regularisation)
            real = (one * first[at].real + other * second[at].real) * gain
            imag = (one * first[at].imag + other * second[at].imag) * gain
            first[at] = complex(imag, -real)
            gain = both / (both * both + _f(AMPLITUDE_REGULARISATION))
            second[at] = complex(total[at].real * gain, total[at].imag * gain)
        first[count:] = 0
        second[count:] = 0
