"""Angular-spectrum propagation of a periodic wave, in single precision.

A positive distance follows the light, from the specimen towards the sensor. The transfer function
is exp(2πi·z/λ·(sqrt(1 − λ²f²) − 1)), so a plane wave stays as it is. Evanescent frequencies are
dropped in both directions: going back, they would amplify noise without bound.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import fft

Wave = NDArray[np.complex64]

# Light steeper than this is too faint to earn a margin, which would grow without bound.
STEEPEST_SINE = 0.7
# Rows a power of two apart fight for the same cache lines in the transform down the columns.
_SPARE_COLUMNS = 8


@dataclass(frozen=True)
class Sampling:
    """The grid that a wave lies on. `wavelength_um` is in the medium."""

    pixel_size_um: float
    wavelength_um: float

    @classmethod
    def of(
        cls, pixel_size_um: float, wavelength_nm: float, medium_index: float | None = None
    ) -> "Sampling":
        """From the wavelength in vacuum."""
        return cls(pixel_size_um, wavelength_nm / 1000 / (medium_index or 1))

    @property
    def steepest_sine(self) -> float:
        """Of the light that matters and that the grid can hold along an axis."""
        return min(self.wavelength_um / (2 * self.pixel_size_um), STEEPEST_SINE)

    @property
    def depth_of_field_um(self) -> float:
        return self.wavelength_um / self.steepest_sine**2

    def spread_px(self, distance_um: float) -> int:
        """How far a point's fringes reach each way: the margin that a crop needs."""
        slope = math.tan(math.asin(self.steepest_sine))
        return math.ceil(abs(distance_um) * slope / self.pixel_size_um)

    def sines(self, length: int) -> NDArray[np.float64]:
        """The direction of each frequency along an axis, in the order of an FFT."""
        return fft.fftfreq(length, self.pixel_size_um / self.wavelength_um)


class Workspace:
    """A wave that is propagated in place, for loops that must not allocate.

    `wave` is a view of `padded`, whose longer rows are contiguous, as compiled loops prefer.
    """

    def __init__(self, shape: tuple[int, ...], sampling: Sampling) -> None:
        height, width = shape
        self.padded: Wave = np.zeros((height, width + _SPARE_COLUMNS), np.complex64)
        self.wave: Wave = self.padded[:, :width]
        self._wavelength_um = sampling.wavelength_um
        self._squared_sines = (sampling.sines(height) ** 2, sampling.sines(width) ** 2)

    def propagate(self, distance_um: float) -> None:
        self._transform(fft.fft2)
        self.fill_from_spectrum(self.padded, distance_um)

    def fill_from_spectrum(self, spectrum: Wave, distance_um: float) -> None:
        _transfer(spectrum, self.padded, *self._squared_sines, distance_um / self._wavelength_um)
        self._transform(fft.ifft2)

    def _transform(self, transform: Any) -> None:
        transformed = transform(self.wave, overwrite_x=True)
        # SciPy is allowed to work in place, and does, but has not promised to.
        if not np.may_share_memory(transformed, self.padded):
            self.wave[:] = transformed


class Refocuser:
    """One wave at many distances, for one inverse transform each."""

    def __init__(self, wave: NDArray[Any], sampling: Sampling) -> None:
        self._spectrum = fft.fft2(np.array(wave, np.complex64, order="C"), overwrite_x=True)
        self._workspace = Workspace(wave.shape, sampling)

    def at(self, distance_um: float) -> Wave:
        """The next call overwrites the result."""
        self._workspace.fill_from_spectrum(self._spectrum, distance_um)
        return self._workspace.wave


def propagate(wave: NDArray[Any], distance_um: float, sampling: Sampling) -> Wave:
    """A wave of rows × columns, `distance_um` further on. What leaves one edge enters the other."""
    workspace = Workspace(wave.shape, sampling)
    workspace.wave[:] = wave
    workspace.propagate(distance_um)
    return workspace.wave


@njit(cache=True, fastmath=True, nogil=True, error_model="numpy")
def _transfer(
    spectrum: Wave,
    out: Wave,
    squared_sines_y: NDArray[np.float64],
    squared_sines_x: NDArray[np.float64],
    wavelengths: float,
) -> None:
    """The transfer function is worked out as it is used, which is faster than reading a table."""
    height, width = len(squared_sines_y), len(squared_sines_x)
    factors = np.empty(width, np.complex64)
    for row in range(height // 2 + 1):
        for column in range(width):
            squared_cosine = 1 - squared_sines_y[row] - squared_sines_x[column]
            # Whole turns go in double precision: there may be a hundred thousand of them.
            turns = wavelengths * (math.sqrt(max(squared_cosine, 0.0)) - 1)
            half = math.pi * (turns - np.rint(turns))
            # Series for the half angle, since calls to sin and cos would not be vectorised.
            h2 = half * half
            sine = cosine = 1.0
            for n in range(12, 0, -2):
                sine = 1 - sine * h2 * (1 / (n * (n + 1)))
                cosine = 1 - cosine * h2 * (1 / (n * (n - 1)))
            sine *= half
            passes = 1.0 if squared_cosine > 0 else 0.0
            factors[column] = complex(passes * (1 - 2 * sine * sine), passes * 2 * sine * cosine)
        for twin in range(1 if row == 0 or 2 * row == height else 2):
            line = height - row if twin else row
            source, target = spectrum[line], out[line]
            for column in range(width):
                target[column] = source[column] * factors[column]
