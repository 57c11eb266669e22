"""Two checks that a classifier learns the particles, and not when they were recorded."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hemolux.assays.flow.events import Events, Survey
from hemolux.assays.flow.logistic import Matrix, fit_linear, linear_classes
from hemolux.learning.conditions import linear_guesses
from hemolux.learning.mislabelling import MIN_ROUNDS, Indices, Mislabelling, mislabelling_test

# In the beam's brightness or width, or in its place as a share of the frame.
NEGLIGIBLE_CHANGE = 0.005


def mislabelled(events: Events, c: float, max_pixels: int) -> Mislabelling | None:
    """The uniform-mislabelling test on each class and the next. This gives the worst of them."""
    rounds = events.whole_rounds
    if len(rounds) < MIN_ROUNDS:
        return None

    def test(first: int, second: int) -> Mislabelling:
        two = events.where(np.isin(events.rounds, rounds) & np.isin(events.labels, (first, second)))

        def classify(kept: Indices, labels: Indices, held_out: Indices) -> Indices:
            [weights] = fit_linear(two.patterns[kept], labels, [c], max_pixels)
            return linear_classes(weights, two.patterns[held_out])

        labels = (two.labels == second).astype(np.intp)
        return mislabelling_test(
            np.searchsorted(rounds, two.rounds), labels, two.recordings, classify
        )

    outcomes = [test(*pair) for pair in pairwise(np.unique(events.labels).tolist())]
    return min(outcomes, key=lambda outcome: (not outcome.is_biased, outcome.error))


@dataclass(frozen=True)
class TellingBeam:
    first: str
    second: str

    def __str__(self) -> str:
        return (
            f"The beam alone, with no particle in it, tells {self.first} from {self.second}. "
            "Record every class under the same conditions."
        )


def telling_beam(survey: Survey, rounds: list[int]) -> TellingBeam | None:
    """A condition that follows the class in every round cancels out of the mislabelling test."""
    if len(rounds) < MIN_ROUNDS:
        return None
    beams = np.array([_described(each.reshape(survey.shape)) for each in survey.backgrounds])
    for first, second in pairwise(range(len(survey.classes))):
        used = np.isin(survey.rounds, rounds) & np.isin(survey.labels, (first, second))
        own, labels = beams[used], (survey.labels[used] == second).astype(np.intp)
        errors = []
        for number in rounds:
            out = survey.rounds[used] == number
            errors += (linear_guesses(own[~out], labels[~out], own[out]) != labels[out]).tolist()
        change = np.abs(own[labels == 0].mean(axis=0) - own[labels == 1].mean(axis=0)).max()
        if change > NEGLIGIBLE_CHANGE and Mislabelling(tuple(map(float, errors))).is_biased:
            return TellingBeam(survey.classes[first], survey.classes[second])
    return None


def _described(beam: Matrix) -> NDArray[np.float64]:
    light = np.abs(beam) + 1e-9
    places = np.indices(beam.shape) / np.reshape(beam.shape, (2, 1, 1))
    middle = (places * light).sum(axis=(1, 2)) / light.sum()
    width = np.sqrt(((places - middle[:, None, None]) ** 2 * light).sum() / light.sum())
    return np.array([np.log(light.sum()), *middle, width])
