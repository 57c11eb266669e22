"""Pictures are transformed a band of rows at a time, which keeps the work in the cache."""

from collections.abc import Iterator

import numpy as np
from numba import njit
from scipy import fft

from hemolux.reconstruct.led_stack import Frames, thinned
from hemolux.reconstruct.result import Region, Waves

BAND_ROWS = 16


def transform_shape(area: Region) -> tuple[int, int]:
    return fft.next_fast_len(area.height, real=True), fft.next_fast_len(area.width, real=True)


def bands(height: int) -> Iterator[slice]:
    return (slice(top, min(top + BAND_ROWS, height)) for top in range(0, height, BAND_ROWS))


def fill(wave: Waves, phase: Frames, row_spectra: Waves, area: Region, region: Region) -> None:
    """`row_spectra` are those of the phase and of the amplitude less 1, over all of `area`."""
    (rows, columns), (_, width) = region.within(area), transform_shape(area)
    some_rows = row_spectra[0, : area.height : area.height // 64 + 1]
    background = np.median(thinned(fft.irfft(some_rows, width)[:, : area.width]))
    for band in bands(region.height):
        solved, departure = fft.irfft(row_spectra[:, rows][:, band], width)[..., columns]
        np.subtract(solved, background, out=phase[band])
        _combine(departure, np.cos(phase[band]), np.sin(phase[band]), wave[band])


@njit(cache=True, fastmath=True, nogil=True)
def _combine(departure: Frames, cosines: Frames, sines: Frames, wave: Waves) -> None:
    for row in range(len(wave)):
        for at in range(wave.shape[1]):
            # The solve is linear in intensity, which this undoes for dark features.
            amplitude = np.sqrt(
                max(np.float32(1) + np.float32(2) * departure[row, at], np.float32(0))
            )
            wave[row, at] = complex(amplitude * cosines[row, at], amplitude * sines[row, at])
