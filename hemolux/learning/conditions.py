"""What a field shows of how it was taken: its light, colour, sharpness and noise."""

import numpy as np
from numpy.typing import NDArray

from hemolux.optics.capture import Capture
from hemolux.optics.overview import block_means, middle_window, overview

RIDGE = 0.3


def conditions_of(capture: Capture) -> NDArray[np.float64]:
    """Medians, on which a few parasites have no effect."""
    planes, _ = overview(capture, longest_px=64)
    colours = np.resize(np.median(planes, axis=(1, 2)), 3)
    grey = planes.mean(axis=0)
    halves = [np.median(half) for axis in (0, 1) for half in np.array_split(grey, 2, axis)]
    window = middle_window(capture, side_px=256).mean(axis=0)
    detail = [np.abs(np.diff(block_means(window, size))).mean() for size in (1, 2, 4)]
    return np.log(np.maximum(np.nan_to_num([*colours, *halves, *detail]), 1e-9))


def linear_guesses(
    examples: NDArray[np.float64], labels: NDArray[np.intp], unseen: NDArray[np.float64]
) -> NDArray[np.intp]:
    """Fisher's discriminant with a ridge, which weighs both labels equally."""
    spread = examples.std(axis=0) + 1e-9
    means = np.array([examples[labels == label].mean(axis=0) for label in (0, 1)])
    within = (examples - means[labels]) / spread
    scatter = within.T @ within / len(within) + RIDGE * np.eye(len(spread))
    direction = np.linalg.solve(scatter, (means[1] - means[0]) / spread)
    return ((unseen - means.mean(axis=0)) / spread @ direction > 0).astype(np.intp)
