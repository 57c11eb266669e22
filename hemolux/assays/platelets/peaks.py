"""From a network's map to the cells in it."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.special import expit

STRIDE_PX = 2
LOWEST_LOGIT = -3.5

CELL = np.dtype([("place", np.complex128), ("score", np.float64)])
Cells = NDArray[np.void]


def components(probabilities: NDArray[np.float32]) -> Cells:
    """As in the paper: each connected patch over one half is a platelet."""
    numbers, count = ndimage.label(probabilities > 0.5)
    rows, columns = np.nonzero(numbers)
    number = numbers[rows, columns] - 1
    cells = np.zeros(count, CELL)
    x, y = (np.bincount(number, steps + 0.5, count) for steps in (columns, rows))
    cells["place"] = (x + 1j * y) / np.bincount(number, minlength=count)
    np.maximum.at(cells["score"], number, probabilities[rows, columns])
    return cells


def peaks(logits: NDArray[np.float32]) -> Cells:
    """Local maxima, each at the centroid of its neighbourhood."""
    padded = np.pad(logits, 1, constant_values=-30)
    rows, columns = np.nonzero(logits > LOWEST_LOGIT)
    down, right = np.indices((3, 3)).reshape(2, -1)
    around = padded[rows[:, None] + down, columns[:, None] + right]
    is_peak = around.argmax(axis=1) == 4
    weights = expit(around[is_peak].astype(np.float64))
    shifts = weights @ (right + 1j * down - 1 - 1j) / weights.sum(axis=1)
    cells = np.empty(len(weights), CELL)
    cells["place"] = (columns[is_peak] + 1j * rows[is_peak] + 0.5 + 0.5j + shifts) * STRIDE_PX
    cells["score"] = weights[:, 4]
    return cells
