"""How far two readers agree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

_NORMAL_95 = 1.959964


@dataclass(frozen=True)
class Agreement:
    """`table[i][j]` counts what the first reader put in category i and the second in j.

    `kappa` is Cohen's. It is undefined where both gave one and the same answer throughout.
    """

    categories: tuple[str, ...]
    table: tuple[tuple[int, ...], ...]
    count: int
    observed: float | None = None
    kappa: float | None = None
    kappa_interval: tuple[float, float] | None = None


def agreement(pairs: Iterable[tuple[str, str]], categories: Sequence[str]) -> Agreement:
    """A pair with an answer outside `categories`, such as unsure, is left out."""
    index = {name: number for number, name in enumerate(categories)}
    counts = np.zeros((len(index), len(index)), int)
    for first, second in pairs:
        if first in index and second in index:
            counts[index[first], index[second]] += 1
    total = int(counts.sum())
    counted = (tuple(categories), tuple(map(tuple, counts.tolist())), total)
    if not total:
        return Agreement(*counted)
    observed = float(counts.trace() / total)
    if counts.diagonal().max() == total:
        return Agreement(*counted, observed)
    shares = counts / total
    rows, columns = shares.sum(axis=1), shares.sum(axis=0)
    chance = float(rows @ columns)
    kappa = (observed - chance) / (1 - chance)
    # The delta method: the spread, over the pairs, of kappa's slope with respect to each cell.
    slopes = (np.eye(len(index)) - np.add.outer(columns, rows) * (1 - kappa)) / (1 - chance)
    variance = float((shares * (slopes - (shares * slopes).sum()) ** 2).sum()) / total
    margin = _NORMAL_95 * variance**0.5
    # With no disagreement, or a reader who never varied, the method claims false certainty.
    interval = (max(kappa - margin, -1), min(kappa + margin, 1)) if margin > 1e-9 else None
    return Agreement(*counted, observed, kappa, interval)
