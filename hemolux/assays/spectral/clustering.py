"""The paper's analysis: each cell's spectrum, their SVD, and a tree that is cut into clusters."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.cluster import hierarchy

from hemolux.assays.spectral.field import SpectralField
from hemolux.errors import UnsuitableError
from hemolux.optics.bands import Mode

COMPONENTS = 3
MEDIAN_PX = 3
# The tree's memory grows with the square of this.
MAX_CELLS = 6000
TRUE_COLOUR_NM = (630, 525, 480)


@dataclass(frozen=True)
class Clustering:
    """`tree` is SciPy's linkage. Clusters count from 0, the smallest first, as in the paper."""

    singular_values: NDArray[np.float64]
    noise_floor: NDArray[np.float64]
    base_spectra: NDArray[np.float64]
    tree: NDArray[np.float64]
    clusters: NDArray[np.intp]


def cell_spectra(field: SpectralField) -> NDArray[np.float64]:
    """Cells × bands: the median-filtered mean within three of the paper's pixels of the centre.

    That radius is one working pixel, so only those five pixels need be filtered.
    """
    squares = field.squares(MEDIAN_PX + 2, slice(None))
    medians = [
        np.median(squares[..., top : top + MEDIAN_PX, left : left + MEDIAN_PX], axis=(2, 3))
        for top, left in ((0, 1), (1, 0), (1, 1), (1, 2), (2, 1))
    ]
    return np.mean(medians, axis=0, dtype=np.float64)


def cluster(spectra: NDArray[np.float64]) -> Clustering:
    """The spectra are not centred, so the first base spectrum resembles their mean."""
    if len(spectra) > MAX_CELLS:
        raise UnsuitableError("size", "The field is too large. Cut it into smaller fields.")
    scores, singular_values, base_spectra = np.linalg.svd(spectra, full_matrices=False)
    base_spectra = base_spectra[:COMPONENTS]
    # A sign is arbitrary, so each base spectrum's largest value is made positive.
    largest = np.take_along_axis(base_spectra, np.abs(base_spectra).argmax(axis=1)[:, None], 1)
    tree = hierarchy.linkage(scores[:, :COMPONENTS], "ward")
    cut = hierarchy.fcluster(tree, COMPONENTS, "maxclust") - 1
    rank = np.argsort(np.argsort(np.bincount(cut), kind="stable"))
    floor = _noise_floor(singular_values)
    return Clustering(singular_values, floor, base_spectra * np.sign(largest), tree, rank[cut])


def true_colour(field: SpectralField, mode: Mode) -> NDArray[np.uint8]:
    """Rows × columns × RGB, from the mode's bands nearest red, green and blue."""
    own = [index for index, light in enumerate(field.lights) if light.mode == mode]
    chosen = [
        min(own, key=lambda index: abs((field.lights[index].wavelength_nm or 0) - wanted_nm))
        for wanted_nm in TRUE_COLOUR_NM
    ]
    colours = ndimage.median_filter(field.planes[chosen], MEDIAN_PX, axes=(1, 2))
    # Unstained cells are faint, so all three colours are stretched, by the same amount.
    darkest, brightest = np.quantile(colours[:, ::2, ::2], [0.001, 0.999])
    black = max(2 * darkest - brightest, 0)
    shares = (colours - black) / max(brightest - black, 1e-6)
    return np.moveaxis(np.rint(255 * shares.clip(0, 1)).astype(np.uint8), 0, 2)


def _noise_floor(singular_values: NDArray[np.float64]) -> NDArray[np.float64]:
    """A line through the plateau on a logarithmic scale, which is the later two thirds."""
    places, logarithms = np.arange(len(singular_values)), np.log(singular_values + 1e-12)
    start = max(len(places) // 3, COMPONENTS)
    if len(places) - start < 2:
        return np.zeros(0)
    return np.exp(np.polyval(np.polyfit(places[start:], logarithms[start:], 1), places))
