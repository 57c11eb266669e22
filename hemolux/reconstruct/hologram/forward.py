"""The forward model: what a sensor records behind a thin specimen."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hemolux.optics.propagation import Sampling, propagate


def record_hologram(
    wave: NDArray[Any], distance_um: float, sampling: Sampling, *, binning: int = 1
) -> NDArray[np.float32]:
    """Noise-free intensity, 1 behind a clear specimen. `sampling` is that of the wave.

    A sensor pixel averages `binning` × `binning` samples. The wave is periodic, so crop
    `sampling.spread_px(distance_um)` from each side for what a real sensor would see.
    """
    intensity = np.abs(propagate(wave, distance_um, sampling)) ** 2
    height, width = (side // binning for side in intensity.shape)
    blocks = intensity[: height * binning, : width * binning]
    return blocks.reshape(height, binning, width, binning).mean(axis=(1, 3))
