"""Paper 001's detectors that need no training: thresholding, and template matching.

Both work on the magnitude of the scattered wave, since cells in focus hardly dim the whole wave.
"""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from hemolux.assays.platelets.validation.alignment import Places
from hemolux.optics.propagation import Wave

LEVELS = (0.12, 0.18, 0.25, 0.35, 0.5, 0.7)
AREAS_PX = (1, 3, 6, 9, 12, 15, 18, 24)
TEMPLATE_SIGMAS_PX = (0.8, 1.2, 1.8)
TEMPLATE_PX = 9
LIKENESSES = (0.6, 0.7, 0.8, 0.85, 0.9, 0.95)

THRESHOLDINGS = [(level, *areas) for level, areas in product(LEVELS, combinations(AREAS_PX, 2))]
TEMPLATES = list(product(TEMPLATE_SIGMAS_PX, LIKENESSES))

Sized = tuple[Places, NDArray[np.floating]]


@dataclass(frozen=True)
class Candidates:
    """Patches with their areas at each level, and peaks with their likeness to each template."""

    patches: dict[float, Sized]
    peaks: dict[float, Sized]

    @classmethod
    def of(cls, wave: Wave) -> "Candidates":
        image = np.abs(wave - 1)
        return cls(
            {level: _patches(image > level) for level in LEVELS},
            {sigma_px: _peaks(image, sigma_px) for sigma_px in TEMPLATE_SIGMAS_PX},
        )

    def by_threshold(self, level: float, least_px: float, most_px: float) -> Places:
        places, areas = self.patches[level]
        return places[(areas >= least_px) & (areas <= most_px)]

    def by_template(self, sigma_px: float, likeness: float) -> Places:
        places, likenesses = self.peaks[sigma_px]
        return places[likenesses >= likeness]


def _patches(is_bright: NDArray[np.bool_]) -> Sized:
    numbers, _ = ndimage.label(is_bright)
    rows, columns = np.nonzero(numbers)
    number = numbers[rows, columns] - 1
    areas = np.bincount(number).astype(float)
    return (
        np.bincount(number, columns + 0.5) + 1j * np.bincount(number, rows + 0.5)
    ) / areas, areas


def _peaks(image: NDArray[np.float32], sigma_px: float) -> Sized:
    """The normalised correlation with a Gaussian."""
    profile = np.exp(-((np.arange(TEMPLATE_PX) - TEMPLATE_PX // 2) ** 2) / (2 * sigma_px**2))
    mean, square = (ndimage.uniform_filter(values, TEMPLATE_PX) for values in (image, image**2))
    weighted = ndimage.correlate1d(ndimage.correlate1d(image, profile, 0), profile, 1)
    template = np.outer(profile, profile)
    spread = np.sqrt(np.maximum(square - mean**2, 1e-9)) * template.std()
    likeness = (weighted / template.size - mean * template.mean()) / spread
    is_peak = (likeness == ndimage.maximum_filter(likeness, 5)) & (likeness >= min(LIKENESSES))
    rows, columns = np.nonzero(is_peak)
    return np.asarray(columns + 1j * rows + 0.5 + 0.5j, np.complex128), likeness[is_peak]
