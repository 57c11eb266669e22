"""From labelled recordings to the events that pass the gate at a particle ratio."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from hemolux.assays.flow import kernels
from hemolux.assays.flow.logistic import Matrix
from hemolux.assays.flow.stream import background_of, batches, binned_shape, is_excerpt
from hemolux.errors import InputError, TrainingError
from hemolux.fields import UNSURE, LabelledField
from hemolux.learning.mislabelling import Indices
from hemolux.progress import OnProgress, Progress

USUAL_WIDTH_PX = 32
MIN_EVENTS = 10
# The rarest class's accepted share of frames, over the commonest's.
MIN_BALANCE = 0.25
_SURELY_A_PARTICLE = 30
MAX_PATTERN_VALUES = 150_000_000


def class_of(field: LabelledField) -> str | None:
    """`None` for a recording of nothing."""
    names = {label.class_name for label in field.labels}
    if len(names) > 1:
        raise InputError(
            f"{field.name}: a recording takes one class, and this has {', '.join(sorted(names))}."
        )
    return names.pop() if names else None


@dataclass(frozen=True)
class Events:
    """Differences between frames, as events × pixels, in order of time within each recording."""

    patterns: Matrix
    labels: Indices
    rounds: Indices
    recordings: Indices
    shape: tuple[int, int]

    def where(self, chosen: NDArray[np.bool_] | Indices) -> "Events":
        labels, rounds, recordings = (
            self.labels[chosen],
            self.rounds[chosen],
            self.recordings[chosen],
        )
        return Events(self.patterns[chosen], labels, rounds, recordings, self.shape)

    @property
    def whole_rounds(self) -> list[int]:
        """Those with every class. Only in these does the class not follow the time."""
        classes = len(np.unique(self.labels))
        return [
            number
            for number in np.unique(self.rounds).tolist()
            if len(np.unique(self.labels[self.rounds == number])) == classes
        ]

    def in_stretches(self, count: int) -> "Events":
        """With equal stretches of each class in place of rounds, which flatters any score."""
        stretches = np.empty_like(self.rounds)
        for label in np.unique(self.labels):
            own = np.flatnonzero(self.labels == label)
            stretches[own] = np.arange(len(own)) * count // len(own)
        return replace(self, rounds=stretches)


def _noise_ceiling(perturbations: NDArray[np.float64]) -> float:
    """From the quieter half of the frames. Flicker skews them, and reaches much further up."""
    quiet = perturbations[perturbations <= _SURELY_A_PARTICLE * np.quantile(perturbations, 0.1)]
    least, lower, median = np.quantile(quiet, [0.05, 0.25, 0.5]).tolist()
    skew = max((median - lower) - 0.7 * (lower - least), 0)
    return float(median + 10 * (median - lower) + 50 * skew)


class Survey:
    """The perturbation of every frame of some recordings, at one resolution."""

    def __init__(
        self, fields: Sequence[LabelledField], binning: int | None, on_progress: OnProgress
    ) -> None:
        self.fields = [field for field in fields if class_of(field) not in (None, UNSURE)]
        names = [str(class_of(field)) for field in self.fields]
        self.classes = sorted(set(names))
        if len(self.classes) < 2:
            raise TrainingError(
                f"Training needs recordings of two classes or more, not {len(self.classes)}."
            )
        self.labels = np.array([self.classes.index(name) for name in names])
        self.round_names = list(dict.fromkeys(field.slide for field in self.fields))
        self.rounds = np.array([self.round_names.index(field.slide) for field in self.fields])
        first = self.fields[0].open()
        self.height, self.width = first.height, first.width
        self.binning = binning or max(round(max(self.height, self.width) / USUAL_WIDTH_PX), 1)
        self.shape = binned_shape(self.height, self.width, self.binning)
        self.simulated = False
        self.perturbations: list[NDArray[np.float64]] = []
        self.backgrounds: list[Matrix] = []
        self._on_progress = on_progress
        for done, field in enumerate(self.fields):
            on_progress(Progress("Reading recordings", done, len(self.fields)))
            self._add(field)
        self.frames = sum(len(each) + 1 for each in self.perturbations)

    def counts_at(self, threshold: float) -> Indices:
        """Of accepted frames, in each recording."""
        return np.array([kernels.gate(each, threshold).sum() for each in self.perturbations])

    def threshold_for(self, ratio: float) -> float:
        """The one for all classes that accepts this share of frames, or the lowest above noise."""
        ordered = np.sort(np.concatenate(self.perturbations))
        floor = _noise_ceiling(ordered)
        low, high = int(np.searchsorted(ordered, floor, "right")) - 1, len(ordered) - 1
        while low < high:
            middle = (low + high) // 2
            if self.counts_at(ordered[middle]).sum() > ratio * self.frames:
                low = middle + 1
            else:
                high = middle
        return max(float(ordered[low]), floor)

    def balanced_threshold(self, ratio: float) -> float:
        """Raise the ratio while the gate passes little but the class that scatters most."""
        frames = np.bincount(self.labels, [len(each) for each in self.perturbations])
        while True:
            threshold = self.threshold_for(ratio)
            shares = np.bincount(self.labels, self.counts_at(threshold)) / frames
            if shares.min() >= MIN_BALANCE * shares.max() or ratio >= 0.3:
                return threshold
            ratio *= 1.25

    def events_at(self, threshold: float) -> Events:
        counts = self.counts_at(threshold)
        for name, count in zip(self.classes, np.bincount(self.labels, counts), strict=True):
            if count < MIN_EVENTS:
                raise TrainingError(
                    f"The recordings of {name} show {f'only {count:.0f}' if count else 'no'} "
                    f"particles, and training needs {MIN_EVENTS}. Check that the sample flows "
                    "through the beam, record for longer, or raise the particle ratio."
                )
        thinning = math.ceil(counts.sum() * math.prod(self.shape) / MAX_PATTERN_VALUES)
        parts, sources = [], []
        for number, field in enumerate(self.fields):
            self._on_progress(Progress("Collecting events", number, len(self.fields)))
            before = np.flatnonzero(kernels.gate(self.perturbations[number], threshold))[::thinning]
            for start, frames in batches(field.open(), self.binning):
                own = before[(before >= start) & (before < start + len(frames) - 1)] - start
                parts.append(np.subtract(frames[own + 1], frames[own], dtype=np.float32))
            sources += [number] * len(before)
        recordings = np.array(sources)
        labels, rounds = self.labels[recordings], self.rounds[recordings]
        return Events(np.concatenate(parts), labels, rounds, recordings, self.shape)

    def _add(self, field: LabelledField) -> None:
        capture = field.open()
        if capture.frames < 2 or capture.is_colour:
            raise TrainingError(
                f"{field.name}: it is one picture, and a recording has many frames."
            )
        if is_excerpt(capture):
            raise TrainingError(
                f"{field.name}: it holds only a model's events, and training needs every frame."
            )
        if (capture.height, capture.width) != (self.height, self.width):
            raise TrainingError(
                f"{field.name}: its frames are {capture.width} × {capture.height} pixels, but "
                f"those of {self.fields[0].name} are {self.width} × {self.height}."
            )
        self.simulated |= capture.optics.simulated
        found = [kernels.perturbations(frames) for _, frames in batches(capture, self.binning)]
        self.perturbations.append(np.concatenate(found))
        self.backgrounds.append(background_of(capture, self.binning))
