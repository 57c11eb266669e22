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
    `bright_level` is the intensity that stands for an amplitude of 1.
    """

    radius: float
    positions: NDArray[np.float64]
    gains: NDArray[np.float32]
    defocus_um: float
    aberration: Waves
    bright_level: float

    def pupil(self, grid: Grid) -> Waves:
        squared_na = (grid.offsets**2).sum(axis=0) / grid.px_per_na**2
        defocus_rad = self.defocus_um * grid.stack.defocus_rad_per_um(squared_na)
        return np.exp(self.aberration + 1j * defocus_rad).astype(np.complex64)

    def moved_by(self, offset_px: NDArray[np.float64], per_mm: float, grid: Grid) -> "Instrument":
        """As seen from (rows, columns) further on, with the LEDs in a plane 1 / `per_mm` away."""
        sines = self.positions / grid.px_per_na
        cosines = np.sqrt(np.maximum(1 - (sines**2).sum(axis=1, keepdims=True), 0))
        offset = offset_px * grid.stack.pixel_size_um / 1000 * per_mm
        change = cosines * (sines * (sines @ offset)[:, None] - offset)
        return replace(self, positions=(sines + change) * grid.px_per_na)
