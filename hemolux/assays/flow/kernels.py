"""The work done on every frame, compiled. Frames keep the camera's own type.

A `table` has a row of pixel weights for each margin, followed by its intercept and by the gate's
threshold. Each further argument would cost a call as much as a small frame does.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

REJECTED = -1
# Single precision is twice as quick, and far closer to the exact sum than this.
_SURELY_BELOW = 0.99

Pixels = NDArray[Any]
Table = NDArray[np.float64]

_compiled = njit(cache=True, fastmath={"reassoc", "contract"})
_inlined = njit(inline="always")


@_inlined
def _perturbation(frame: Pixels, previous: Pixels) -> float:
    total = 0.0
    for pixel in range(frame.size):
        change = np.float64(frame[pixel]) - np.float64(previous[pixel])
        total += change * change
    return total


@_inlined
def _passes(frame: Pixels, previous: Pixels, threshold: float) -> bool:
    rough = np.float32(0)
    for pixel in range(frame.size):
        change = np.float32(frame[pixel]) - np.float32(previous[pixel])
        rough += change * change
    if rough < _SURELY_BELOW * threshold:
        return False
    return _perturbation(frame, previous) > threshold


@_inlined
def _margin(frame: Pixels, previous: Pixels, row: Table) -> float:
    total = row[frame.size]
    for pixel in range(frame.size):
        total += row[pixel] * (np.float64(frame[pixel]) - np.float64(previous[pixel]))
    return float(total)


@_compiled
def decide(frame: Pixels, previous: Pixels, table: Table) -> int:
    """The class of one frame, or `REJECTED`. A single margin is the second class's."""
    if frame.size != previous.size or frame.size != table.shape[1] - 2:
        raise ValueError("the frame is not of the model's size")
    now, before = frame.ravel(), previous.ravel()
    if not _passes(now, before, table[0, -1]):
        return REJECTED
    best, most = 0, _margin(now, before, table[0])
    if len(table) == 1:
        return 1 if most > 0 else 0
    for row in range(1, len(table)):
        margin = _margin(now, before, table[row])
        if margin > most:
            best, most = row, margin
    return best


@_compiled
def sift(frames: Pixels, first: int, table: Table) -> tuple[NDArray[np.intp], Table]:
    """The accepted rows of frames × pixels from `first` on, and their margins."""
    accepted = np.empty(len(frames) // 2 + 1, np.intp)
    margins = np.empty((len(accepted), len(table)))
    count, index, threshold = 0, first, table[0, -1]
    while index < len(frames):
        if _passes(frames[index], frames[index - 1], threshold):
            accepted[count] = index
            for row in range(len(table)):
                margins[count, row] = _margin(frames[index], frames[index - 1], table[row])
            count += 1
            index += 1  # The next difference holds the same particle, inverted.
        index += 1
    return accepted[:count], margins[:count]


@_compiled
def perturbations(frames: Pixels) -> NDArray[np.float64]:
    """The summed squared change of each row of frames × pixels, from the second on."""
    found = np.empty(len(frames) - 1)
    for index in range(len(found)):
        found[index] = _perturbation(frames[index + 1], frames[index])
    return found


@_compiled
def gate(perturbation: NDArray[np.float64], threshold: float) -> NDArray[np.bool_]:
    accepted = perturbation > threshold
    for index in range(1, len(accepted)):
        accepted[index] &= not accepted[index - 1]
    return accepted


@_compiled
def block_means(frames: Pixels, side: int) -> NDArray[np.float32]:
    """Sizes round up, as if the frames were padded with zeros."""
    count, height, width = frames.shape
    means = np.empty((count, -(-height // side), -(-width // side)), np.float32)
    sums = np.empty(width, np.float32)
    for index in range(count):
        for row in range(means.shape[1]):
            sums[:] = 0
            for line in frames[index, row * side : (row + 1) * side]:
                for x in range(width):
                    sums[x] += np.float32(line[x])
            for column in range(means.shape[2]):
                total = 0.0
                for x in range(column * side, min((column + 1) * side, width)):
                    total += sums[x]
                means[index, row, column] = total / side**2
    return means
