"""What a tile is solved on, and what is believed of the microscope there."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hemolux.reconstruct.led_stack import LedStack
from hemolux.reconstruct.result import Waves


@dataclass(frozen=True)
class Grid:
    """A tile of height × width, in a transform of size × size whose pupil fits `window`."""

    stack: LedStack
    height: int
    width: int
    size: int
    window: int

    @property
    def px_per_na(self) -> float:
        return self.size * self.stack.cycles_per_px

    @cached_property
    def offsets(self) -> NDArray[np.int_]:
        """2 × window × window: rows and columns from the middle of the pupil."""
        return np.indices((self.window, self.window)) - self.window // 2


@dataclass(frozen=True)
class Instrument:
    """The pupil's radius and the LEDs' (row, column) positions are in pixels of the spectrum.

    `aberration` is the logarithm of the pupil, less the defocus. `gains` multiply amplitudes.
    `bright_level` is the intensity that stands for an amplitude of 1. `per_mm` is the
    reciprocal of the LEDs' distance, or 0 for the same angles all over the field.
    """

    radius: float
    positions: NDArray[np.float64]
    gains: NDArray[np.float32]
    defocus_um: float
    aberration: Waves
    bright_level: float
    per_mm: float

    def pupil(self, grid: Grid) -> Waves:
        squared_na = (grid.offsets**2).sum(axis=0) / grid.px_per_na**2
        defocus_rad = self.defocus_um * grid.stack.defocus_rad_per_um(squared_na)
        return np.exp(self.aberration + 1j * defocus_rad).astype(np.complex64)

    def curvature(self, grid: Grid, upsampling: int) -> Waves:
        """The spherical wave of an LED across the transform, less its tilt at the tile's centre."""
        stack, places = grid.stack, (np.arange(grid.size * upsampling) + 0.5) / upsampling
        rad_per_px2 = np.pi * self.per_mm * stack.pixel_size_um**2 / stack.wavelength_nm
        down, across = (
            ((places - length / 2 + grid.size / 2) % grid.size - grid.size / 2) ** 2 * rad_per_px2
            for length in (grid.height, grid.width)
        )
        return np.outer(np.exp(1j * down).astype("c8"), np.exp(1j * across).astype("c8"))

    def moved_by(self, offset_px: NDArray[np.float64], grid: Grid) -> "Instrument":
        """As seen from (rows, columns) further on, if the LEDs lie in a plane."""
        sines = self.positions / grid.px_per_na
        cosines = np.sqrt(np.maximum(1 - (sines**2).sum(axis=1, keepdims=True), 0))
        offset = offset_px * grid.stack.pixel_size_um / 1000 * self.per_mm
        change = cosines * (sines * (sines @ offset)[:, None] - offset)
        return replace(self, positions=(sines + change) * grid.px_per_na)
