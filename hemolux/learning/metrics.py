"""Scores. One that the data cannot define, such as recall with no positives, is `None`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


def ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


@dataclass(frozen=True)
class Confusion:
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int = 0

    @classmethod
    def of(cls, called: NDArray[np.bool_], actual: NDArray[np.bool_]) -> "Confusion":
        cells = (called & actual, called & ~actual, ~called & actual, ~called & ~actual)
        return cls(*(int(np.count_nonzero(cell)) for cell in cells))

    def __add__(self, other: "Confusion") -> "Confusion":
        return Confusion(**{name: count + vars(other)[name] for name, count in vars(self).items()})

    @property
    def errors(self) -> int:
        return self.false_positives + self.false_negatives

    @property
    def precision(self) -> float | None:
        return ratio(self.true_positives, self.true_positives + self.false_positives)

    @property
    def recall(self) -> float | None:
        return ratio(self.true_positives, self.true_positives + self.false_negatives)

    @property
    def f1(self) -> float | None:
        return ratio(2 * self.true_positives, 2 * self.true_positives + self.errors)

    @property
    def accuracy(self) -> float | None:
        correct = self.true_positives + self.true_negatives
        return ratio(correct, correct + self.errors)

    @property
    def iou(self) -> float | None:
        return ratio(self.true_positives, self.true_positives + self.errors)


@dataclass(frozen=True)
class Ranking:
    """Scored candidates and whether each is right. `positives` counts the unfound ones too."""

    scores: NDArray[np.float64]
    is_right: NDArray[np.bool_]
    positives: int

    def at(self, threshold: float) -> Confusion:
        seen = Confusion.of(self.scores >= threshold, self.is_right)
        missed = self.positives - seen.true_positives
        return Confusion(seen.true_positives, seen.false_positives, missed, seen.true_negatives)

    def average_precision(self) -> float | None:
        """The area under the precision-recall steps, without interpolation."""
        right, wrong = self._counts_by_score()
        precision = right.cumsum() / (right + wrong).cumsum()
        return ratio(precision @ right, self.positives)

    def auc(self) -> float | None:
        """The area under the ROC curve: how often a positive outscores a negative."""
        right, wrong = self._counts_by_score()
        return ratio(wrong @ (right.cumsum() - right / 2), self.positives * wrong.sum())

    def best_threshold(self) -> float:
        """The middle of the range where F1 is near its best, which is steadier than the peak."""
        thresholds = np.linspace(0.1, 0.9, 81)
        f1 = np.array([self.at(threshold).f1 or 0 for threshold in thresholds])
        weights = np.exp((f1 - f1.max()) / 0.01)
        return round(float(thresholds @ weights / weights.sum()), 2)

    def _counts_by_score(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Right and wrong candidates at each distinct score, from the highest down."""
        _, rank = np.unique(-self.scores, return_inverse=True)
        return np.bincount(rank, self.is_right), np.bincount(rank, ~self.is_right)
