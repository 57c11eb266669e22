"""A model's errors by slide: its calibration, and how well it then calls and counts."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hemolux.assays.interface import Evaluation
from hemolux.clinical.calibration import ExpectedFindings, SlideCount, calibrate
from hemolux.clinical.malaria import MalariaRules, Reading
from hemolux.clinical.result import Call, Tally
from hemolux.errors import InputError
from hemolux.fields import JudgedField, LabelledField
from hemolux.formats.model_file import SlideCalibration
from hemolux.learning.metrics import ratio
from hemolux.learning.scorecard import by_slide, ranking_of

THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.99)


@dataclass(frozen=True)
class JudgedSlides:
    """`read` applies a film's default rules to a tally."""

    evaluation: Evaluation
    fields: Sequence[LabelledField]
    classes: Sequence[str]
    read: Callable[[Tally], Reading]

    def calibration(self, threshold: float) -> SlideCalibration:
        counts = [count for count, _ in self._slides(threshold, None) if count.volume_ul]
        return calibrate(counts, simulated=self.evaluation.simulated)

    def best_threshold(self) -> float:
        """The one with the lowest limit of detection, at the amount that a negative needs."""
        limits, refusal = {}, InputError("There are no slides to calibrate on.")
        for threshold in THRESHOLDS:
            try:
                limits[threshold] = self._detection_limit_per_ul(self.calibration(threshold))
            except InputError as error:
                refusal = error
        if not limits:
            raise refusal
        return min(limits, key=limits.__getitem__)

    def scored(self, threshold: float, calibration: SlideCalibration | None) -> Evaluation:
        """With scores by slide. A slide that gets no call counts as a wrong one."""
        slides = self._slides(threshold, calibration)
        if not slides:
            return self.evaluation
        false_per_ul = [s.false / s.volume_ul for s, _ in slides if s.volume_ul and not s.labelled]
        scores: dict[str, float | None] = {}
        counts = {"slides": len(slides)}
        if len(false_per_ul) > 1:
            scores["false_per_ul"] = float(np.mean(false_per_ul))
            scores["false_per_ul_sd"] = float(np.std(false_per_ul, ddof=1))
        if calibration:
            calls = Counter((bool(slide.labelled), reading.call()[0]) for slide, reading in slides)
            positives = sum(bool(slide.labelled) for slide, _ in slides)
            close = sum(
                abs(found.count.value / slide.labelled - 1) <= 0.25
                for slide, reading in slides
                if slide.labelled and (found := reading.parasites())
            )
            scores |= {
                "slide_sensitivity": ratio(calls[True, Call.POSITIVE], positives),
                "slide_specificity": ratio(calls[False, Call.NEGATIVE], len(slides) - positives),
                "counts_within_25_percent": ratio(close, positives),
                "detection_limit_per_ul": self._detection_limit_per_ul(calibration),
            }
            insufficient = calls[True, Call.INSUFFICIENT] + calls[False, Call.INSUFFICIENT]
            counts["insufficient_slides"] = insufficient
        return replace(
            self.evaluation,
            scores={**self.evaluation.scores, **scores},
            counts={**self.evaluation.counts, **counts},
        )

    def _detection_limit_per_ul(self, calibration: SlideCalibration) -> float:
        film = self.read(Tally({})).film
        expected = ExpectedFindings(calibration, film.cells_for_negative / film.cells_per_ul)
        return expected.detection_limit_per_ul(MalariaRules().specificity)

    def _slides(
        self, threshold: float, calibration: SlideCalibration | None
    ) -> list[tuple[SlideCount, Reading]]:
        measured = {field.slide: field.measured for field in self.fields}
        parasite = self.read(Tally({})).film.parasite_classes[0]
        slides = []
        # As on a report, unsuitable fields don't count.
        counted = [field for field in self.evaluation.judged if field.slide and field.examined]
        for fields in by_slide(counted):
            counts = ranking_of(fields).at(threshold)
            found, false = counts.true_positives, counts.false_positives
            tally = Tally(
                sum((Counter(field.examined) for field in fields), Counter()),
                unreviewed={parasite: found + false, **_other_counts(fields, threshold)},
                measured=measured[fields[0].slide],
                model_classes=frozenset(self.classes),
                calibration=calibration,
            )
            reading = self.read(tally)
            count = SlideCount(reading.film.volume_ul, found + counts.false_negatives, found, false)
            slides.append((count, reading))
        return slides


def _other_counts(fields: Sequence[JudgedField], threshold: float) -> Counter[str]:
    return Counter(f.class_name for field in fields for f in field.others if f.score >= threshold)
