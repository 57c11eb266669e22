"""A camera's noise and saturation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Camera:
    """The defaults are those of a small CMOS pixel."""

    full_well_electrons: float = 10_000.0
    read_noise_electrons: float = 3.0

    def read(
        self, expected_electrons: NDArray[np.floating], rng: np.random.Generator
    ) -> NDArray[np.float32]:
        """One exposure in electrons, offset removed, so a dark pixel may read below zero.

        Shot and read noise are drawn together as one Gaussian of their combined variance. That
        is several times faster than Poisson draws, whose skew the read noise hides.
        """
        reading = rng.standard_normal(expected_electrons.shape, dtype=np.float32)
        reading *= np.sqrt(expected_electrons + self.read_noise_electrons**2)
        reading += expected_electrons
        return np.minimum(reading, self.full_well_electrons, out=reading)
