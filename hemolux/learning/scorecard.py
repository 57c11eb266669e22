"""A model's scores with their intervals, its curve and its worst errors.

Cells of one slide are alike, so intervals come from resampling whole slides.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from hemolux.clinical.intervals import share_interval
from hemolux.fields import JudgedField
from hemolux.learning.metrics import Ranking

SCORES = ("precision", "recall", "f1")
RESAMPLES = 2000
MIN_PAIRED_SLIDES = 5


@dataclass(frozen=True)
class Score:
    value: float
    low: float
    high: float

    def __sub__(self, other: "Score") -> "Score":
        """As if the two were independent."""
        value = self.value - other.value
        below = math.hypot(self.value - self.low, other.high - other.value)
        above = math.hypot(self.high - self.value, other.value - other.low)
        return Score(value, value - below, value + above)


@dataclass(frozen=True)
class Mistake:
    """`score` is 0 for a label that the model did not even consider."""

    kind: Literal["false", "missed"]
    field: str
    score: float
    x: float | None
    y: float | None
    width: float | None
    height: float | None


def ranking_of(fields: Sequence[JudgedField]) -> Ranking:
    candidates = [candidate for field in fields for candidate in field.candidates]
    is_right = np.array([right for _, right in candidates], bool)
    positives = int(is_right.sum()) + sum(len(field.unfound) for field in fields)
    return Ranking(np.array([finding.score for finding, _ in candidates]), is_right, positives)


def by_slide(fields: Sequence[JudgedField]) -> list[list[JudgedField]]:
    """A field that names no slide stands alone."""
    slides = defaultdict(list)
    for index, field in enumerate(fields):
        slides[field.slide or index].append(field)
    return list(slides.values())


def scores(fields: Sequence[JudgedField], threshold: float) -> dict[str, Score]:
    """Those of `SCORES` that the fields define. For a site or microscope, give its fields."""
    counts = _counts(fields, threshold)
    resampled = _figures(_resampling(len(counts)) @ counts)
    right, false, missed = counts.sum(axis=0).tolist()
    # With few slides, resampling sees too little. Counting alone gives this much doubt.
    by_count = {
        "precision": share_interval(right, right + false),
        "recall": share_interval(right, right + missed),
        "f1": [2 * end / (1 + end) for end in share_interval(right, right + false + missed)],
    }
    found = {}
    for name, value, drawn in zip(SCORES, _figures(counts.sum(axis=0)), resampled, strict=True):
        if not np.isnan(value):
            low, high = np.nanquantile(drawn, [0.025, 0.975]).tolist()
            least, most = by_count[name]
            found[name] = Score(float(value), min(low, least), max(high, most))
    return found


def differences(
    candidate: Sequence[JudgedField],
    candidate_threshold: float,
    current: Sequence[JudgedField],
    current_threshold: float,
) -> dict[str, Score]:
    """Candidate less current, on the same fields in the same order, resampled in pairs."""
    first, second = _counts(candidate, candidate_threshold), _counts(current, current_threshold)
    if len(first) < MIN_PAIRED_SLIDES:  # Resampling so few would show next to no doubt.
        new, old = scores(candidate, candidate_threshold), scores(current, current_threshold)
        return {name: new[name] - old[name] for name in new if name in old}
    resampling = _resampling(len(first))
    values = _figures(first.sum(axis=0)) - _figures(second.sum(axis=0))
    resampled = _figures(resampling @ first) - _figures(resampling @ second)
    return {
        name: Score(float(value), *np.nanquantile(drawn, [0.025, 0.975]).tolist())
        for name, value, drawn in zip(SCORES, values, resampled, strict=True)
        if not np.isnan(value)
    }


def precision_recall_curve(fields: Sequence[JudgedField]) -> list[tuple[float, float, float]]:
    """Threshold, precision and recall, at every other hundredth where both are defined."""
    ranking = ranking_of(fields)
    called = [(step / 50, ranking.at(step / 50)) for step in range(1, 50)]
    return [
        (threshold, counts.precision, counts.recall)
        for threshold, counts in called
        if counts.precision is not None and counts.recall is not None
    ]


def worst_mistakes(
    fields: Sequence[JudgedField], threshold: float, *, each: int = 12
) -> list[Mistake]:
    """The most confident false findings, then the most overlooked labels."""
    mistakes = sorted(_mistakes(fields, threshold), key=lambda mistake: mistake.score)
    false = [mistake for mistake in reversed(mistakes) if mistake.kind == "false"]
    return false[:each] + [mistake for mistake in mistakes if mistake.kind == "missed"][:each]


def _mistakes(fields: Sequence[JudgedField], threshold: float) -> Iterator[Mistake]:
    for field in fields:
        for label in field.unfound:
            yield Mistake("missed", field.name, 0, label.x, label.y, label.width, label.height)
        for found, is_right in field.candidates:
            if is_right != (found.score >= threshold):
                box = found.x, found.y, found.width, found.height
                yield Mistake("missed" if is_right else "false", field.name, found.score, *box)


def _counts(fields: Sequence[JudgedField], threshold: float) -> NDArray[np.int_]:
    """Slides × right, false and missed."""
    slides = [ranking_of(slide).at(threshold) for slide in by_slide(fields)]
    counts = [(s.true_positives, s.false_positives, s.false_negatives) for s in slides]
    return np.array(counts or [(0, 0, 0)])


def _resampling(slides: int) -> NDArray[np.int_]:
    return np.random.default_rng(0).multinomial(slides, np.full(slides, 1 / slides), RESAMPLES)


def _figures(counts: NDArray[np.int_]) -> NDArray[np.float64]:
    right, false, missed = counts.T
    with np.errstate(invalid="ignore"):
        return right / np.array([right + false, right + missed, right + (false + missed) / 2])
