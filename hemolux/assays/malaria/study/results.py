"""One arm's trials, reduced to the figures of the paper's Tables 1 and 2."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hemolux.assays.malaria.study.calls import scored_labels
from hemolux.assays.malaria.study.design import Arm, Design
from hemolux.assays.malaria.study.statistics import Votes, aligned_drives, stray_places
from hemolux.assays.malaria.study.trials import Trial
from hemolux.learning.metrics import ratio
from hemolux.study import Value

Row = dict[str, Value]


@dataclass(frozen=True)
class Result:
    design: Design
    arm: Arm
    trials: Sequence[Trial]

    @cached_property
    def votes(self) -> Votes:
        design = self.design
        # Cut-outs with no slide are resampled one by one, and so need no group of their own.
        names = [f.slide or ("" if design.are_cut_outs else f.name) for f in design.test]
        slide_of_field = np.unique(names, return_inverse=True)[1]
        labels = [
            (index, label.class_name in design.assay.infected_classes)
            for index, field in enumerate(design.test)
            for label in scored_labels(design, field)
        ]
        label_fields, is_infected = zip(*labels, strict=True)
        strays, stray_fields = stray_places([trial.calls.strays for trial in self.trials])
        return Votes(
            is_called=np.hstack([[trial.calls.is_called for trial in self.trials], strays]),
            is_infected=np.array([*is_infected, *[False] * len(stray_fields)]),
            slides=slide_of_field[[*label_fields, *stray_fields]],
            labels=len(labels),
        )

    @property
    def errors(self) -> list[int]:
        return self.votes.is_wrong.sum(axis=1).tolist()

    @property
    def typical_trial(self) -> Trial:
        """The one with the median number of errors."""
        return self.trials[np.argsort(self.errors, kind="stable")[len(self.trials) // 2]]

    @cached_property
    def drives(self) -> NDArray[np.float64]:
        return aligned_drives(np.array([trial.pattern.drive for trial in self.trials]))

    def trial_rows(self) -> list[Row]:
        return [
            {
                **vars(self.arm),
                "trial": trial.number,
                "seed": self.design.seed_of(trial.number),
                "metric": self._metric,
                "score": self._score(is_called),
                **self._figures(trial, is_called),
                "model": trial.model_name,
            }
            for trial, is_called in zip(self.trials, self.votes.is_called, strict=True)
        ]

    def summary_row(self) -> Row:
        """Scores are means over the trials, and counts are their sums."""
        scores = [self._score(is_called) for is_called in self.votes.is_called]
        figures = list(map(self._figures, self.trials, self.votes.is_called))
        return {
            **vars(self.arm),
            "metric": self._metric,
            "trials": len(self.trials),
            "average": float(np.mean(scores)),
            "majority": self._score(self.votes.majority),
            "std": float(np.std(scores, ddof=1)) if len(scores) > 1 else None,
            **{key: _combined(trial[key] for trial in figures) for key in figures[0]},
        }

    @property
    def _metric(self) -> str:
        return "f1" if self.design.is_detection else "accuracy"

    def _score(self, is_called: NDArray[np.bool_]) -> float:
        if self.design.is_detection:
            return self.votes.with_strays(is_called).f1 or 0.0
        return self.votes.on_labels(is_called).accuracy or 0.0

    def _figures(self, trial: Trial, is_called: NDArray[np.bool_]) -> dict[str, float | None]:
        confusion, calls = self.votes.with_strays(is_called), trial.calls
        figures = {
            "precision": confusion.precision,
            "recall": confusion.recall,
            "errors": confusion.errors,
            "missed": confusion.false_negatives,
            "false_alarms": confusion.false_positives,
            "unsuitable_fields": len(calls.unsuitable),
        }
        if self.design.is_detection:
            figures |= {"iou": calls.pixels.iou, "pixel_accuracy": calls.pixels.accuracy}
        elif not self.design.are_cut_outs:
            figures["unlabelled_false_alarms"] = len(calls.strays)
            figures["cells_found"] = ratio(calls.found, self.votes.labels)
        return figures


def _combined(values: Iterable[float | None]) -> float | None:
    """The sum of counts, or the mean of the scores that are defined."""
    defined = [value for value in values if value is not None]
    if not defined:
        return None
    return sum(defined) if isinstance(defined[0], int) else float(np.mean(defined))
