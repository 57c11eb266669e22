"""Paper 003's uniform-mislabelling test.

With the classes' names exchanged in every other round, the specimens say nothing about the label.
A classifier that still beats a coin has learned the conditions of measurement.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

MIN_ROUNDS = 4
SIGNIFICANCE = 0.01
MAX_BIASED_ERROR = 0.42

Indices = NDArray[np.intp]
# Trains on the first examples with the given labels, and returns its labels for the last.
Classify = Callable[[Indices, Indices, Indices], Indices]


@dataclass(frozen=True)
class Mislabelling:
    """`errors` has one share for each slide or recording."""

    errors: tuple[float, ...]

    @property
    def error(self) -> float:
        return float(np.mean(self.errors))

    @property
    def is_biased(self) -> bool:
        doubt = np.std(self.errors, ddof=1) / np.sqrt(len(self.errors))
        most = self.error + stdtrit(len(self.errors) - 1, 1 - SIGNIFICANCE) * doubt
        return bool(most < 0.5 and self.error < MAX_BIASED_ERROR)

    def __str__(self) -> str:
        verdict = (
            "That beats a coin, so the conditions of measurement can be learned."
            if self.is_biased
            else "That is no better than a coin, as it should be."
        )
        return f"With every other round mislabelled, the error is {self.error:.0%}. {verdict}"


def mislabelling_test(
    rounds: Indices, labels: Indices, specimens: Indices, classify: Classify
) -> Mislabelling:
    """`rounds` count from 0 in order of time, and `labels` are 0 or 1.

    `specimens` says which slide or recording each example is from, since those of one err together.

    Holding out one round would tilt training against it. So a swapped and an unswapped round are
    held out together, and an odd last round is left out.
    """
    pairs = (rounds.max() + 1) // 2
    swapped = labels ^ (rounds % 2)
    errors = []
    for pair in range(pairs):
        held_out = np.flatnonzero(rounds // 2 == pair)
        kept = np.flatnonzero((rounds // 2 != pair) & (rounds < 2 * pairs))
        is_wrong = classify(kept, swapped[kept], held_out) != swapped[held_out]
        group = specimens[held_out]
        errors += [float(is_wrong[group == name].mean()) for name in np.unique(group)]
    return Mislabelling(tuple(errors))
