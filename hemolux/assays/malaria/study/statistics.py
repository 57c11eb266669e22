"""From the calls of several trials to scores, a vote, and an error ratio with its interval."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from hemolux.assays.malaria.study.calls import Stray
from hemolux.detect.matching import UNMATCHED, match
from hemolux.fields import Finding, Label
from hemolux.learning.metrics import Confusion

RESAMPLES = 4000


@dataclass(frozen=True)
class Votes:
    """`is_called` is trials × places: the labels first, then every place with a stray call.

    `slides` numbers the slide of each place.
    """

    is_called: NDArray[np.bool_]
    is_infected: NDArray[np.bool_]
    slides: NDArray[np.intp]
    labels: int

    @property
    def majority(self) -> NDArray[np.bool_]:
        """A tie is called infected, as the less harmful mistake."""
        return 2 * self.is_called.sum(axis=0) >= len(self.is_called)

    @property
    def is_wrong(self) -> NDArray[np.bool_]:
        return self.is_called != self.is_infected

    @property
    def mean_errors(self) -> float:
        return float(self.is_wrong.sum(axis=1).mean())

    def on_labels(self, is_called: NDArray[np.bool_]) -> Confusion:
        return Confusion.of(is_called[: self.labels], self.is_infected[: self.labels])

    def with_strays(self, is_called: NDArray[np.bool_]) -> Confusion:
        return self.on_labels(is_called) + Confusion(0, int(is_called[self.labels :].sum()), 0)


def stray_places(trials: Sequence[Sequence[Stray]]) -> tuple[NDArray[np.bool_], list[int]]:
    """Which trial calls which place, and each place's field. Nearby calls are one place."""
    places: dict[int, list[Label]] = defaultdict(list)
    callers: dict[tuple[int, int], list[int]] = defaultdict(list)
    for trial, strays in enumerate(trials):
        by_field = defaultdict(list)
        for stray in strays:
            by_field[stray.field].append(stray)
        for field, own in by_field.items():
            findings = [Finding("", stray.x, stray.y, 0, 0, 1) for stray in own]
            known = match(findings, places[field], radius_px=own[0].radius_px)
            for stray, place in zip(own, known.tolist(), strict=True):
                callers[field, len(places[field]) if place == UNMATCHED else place].append(trial)
                if place == UNMATCHED:
                    places[field].append(Label("", stray.x, stray.y))
    is_called = np.zeros((len(trials), len(callers)), bool)
    for column, rows in enumerate(callers.values()):
        is_called[rows, column] = True
    return is_called, [field for field, _ in callers]


def ratio_interval(first: Votes, second: Votes) -> tuple[float, float]:
    """95% interval of first's errors ÷ second's, resampling trials, slides and places.

    Both get the same draws, as they had the same seeds and the same labels.
    """
    rng = np.random.default_rng(0)
    labels, trials = first.labels, len(first.is_called)
    wrong = np.zeros((2, trials, len(first.slides) + len(second.slides) - labels))
    wrong[0, :, : len(first.slides)] = first.is_wrong
    wrong[1, :, :labels] = second.is_wrong[:, :labels]
    wrong[1, :, len(first.slides) :] = second.is_wrong[:, labels:]
    slides = np.concatenate([first.slides, second.slides[labels:]])
    slide_count = slides.max() + 1
    ever_wrong = wrong.any(axis=(0, 1))
    wrong, slides = wrong[..., ever_wrong], slides[ever_wrong]

    def repeats(count: int) -> NDArray[np.int64]:
        return rng.multinomial(count, np.full(count, 1 / count))

    errors = np.array(
        [
            wrong @ rng.poisson(repeats(slide_count)[slides]) @ repeats(trials) / trials
            for _ in range(RESAMPLES)
        ]
    )
    # Half an error each (Jeffreys' prior), so that none seen does not mean none possible.
    errors += rng.gamma(0.5, size=errors.shape)
    low, high = np.quantile(errors[:, 0] / errors[:, 1], [0.025, 0.975])
    return float(low), float(high)


def aligned_drives(drives: NDArray[np.float64]) -> NDArray[np.float64]:
    """Trials × exposures × lights, each exposure scaled to a peak of 1 and in a common order."""
    drives = drives / drives.max(axis=2, keepdims=True)
    directions = drives / np.linalg.norm(drives, axis=2, keepdims=True)
    # Match every trial to the first, then once more to the mean that this gives.
    reference = directions[0]
    for _ in range(2):
        orders = [linear_sum_assignment(reference @ own.T, maximize=True)[1] for own in directions]
        reference = np.take_along_axis(directions, np.array(orders)[..., None], 1).mean(axis=0)
    return np.take_along_axis(drives, np.array(orders)[..., None], 1)
