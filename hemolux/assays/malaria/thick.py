"""The `thick` assay: parasites and white cells in a thick film."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hemolux.assays.interface import Analysis, Evaluation, PixelMap, TrainingSettings
from hemolux.assays.labelling import require_usable_labels
from hemolux.assays.malaria.film import FilmAssay
from hemolux.assays.malaria.outset import Outset
from hemolux.assays.malaria.settings import ThickSettings
from hemolux.assays.malaria.thick_detector import ThickDetector
from hemolux.assays.malaria.thick_map import judge_pixels, map_parasites
from hemolux.assays.malaria.thick_scores import CLASSES, judge_fields
from hemolux.clinical.films import (
    PARASITE,
    WHITE_CELL,
    ThickMeasurements,
    ThickRules,
    thick_film,
    thick_result,
)
from hemolux.clinical.malaria import Reading
from hemolux.clinical.result import SlideResult, Tally
from hemolux.detect.imaging import Imaging
from hemolux.errors import UnsuitableError
from hemolux.fields import Finding, Label, LabelledField
from hemolux.formats.model_file import Model
from hemolux.optics.capture import Capture
from hemolux.progress import OnProgress, ignore_progress


class ThickAssay(FilmAssay):
    name = "thick"
    title = "Malaria, thick film"
    classes = CLASSES
    healthy_classes = (WHITE_CELL,)
    settings = ThickSettings
    rules = ThickRules
    measurements = ThickMeasurements
    starter_path = Path(__file__).parent / "models" / "thick.hemolux"

    def _fit(
        self,
        fields: Sequence[LabelledField],
        settings: TrainingSettings,
        outset: Outset,
        on_progress: OnProgress,
    ) -> tuple[Model, Evaluation]:
        from hemolux.assays.malaria.thick_training import train_thick

        return train_thick(fields, ThickSettings(**settings.model_dump()), outset, on_progress)

    def analyse(
        self,
        model: Model,
        capture: Capture,
        *,
        min_score: float | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> Analysis:
        detector = ThickDetector.of(model)
        min_score = model.manifest.threshold if min_score is None else min_score
        try:
            view = detector.view(capture)
            return detector.analyse(view, min_score=min_score, on_progress=on_progress)
        except UnsuitableError as error:
            return Analysis.unsuitable(error)

    def analyse_cell(self, model: Model, capture: Capture) -> Analysis:
        detector = ThickDetector.of(model)
        try:
            score = detector.cut_out_score(detector.view(capture))
        except UnsuitableError as error:
            return Analysis.unsuitable(error)
        name, score = (PARASITE, score) if score >= model.manifest.threshold else ("", 1 - score)
        return Analysis((Finding.covering(capture, name, score),), {"cells": 1})

    def _judge(
        self, model: Model, fields: Sequence[LabelledField], on_progress: OnProgress
    ) -> Evaluation:
        outcome = judge_fields(ThickDetector.of(model), fields, on_progress, "Evaluating")
        return outcome.evaluation(model.manifest.threshold)

    def _with_threshold(self, model: Model, threshold: float) -> Model:
        return Model(model.manifest.model_copy(update={"threshold": threshold}), model.graphs)

    def _read(self, tally: Tally) -> Reading:
        return Reading(tally, thick_film(tally, ThickRules()), ThickRules())

    def map_pixels(
        self, model: Model, capture: Capture, *, on_progress: OnProgress = ignore_progress
    ) -> PixelMap:
        return map_parasites(ThickDetector.of(model), capture, on_progress)

    def evaluate_pixels(
        self,
        model: Model,
        fields: Sequence[LabelledField],
        *,
        on_progress: OnProgress = ignore_progress,
    ) -> Evaluation:
        require_usable_labels(fields, self.classes)
        return judge_pixels(ThickDetector.of(model), fields, on_progress)

    def imaging(self, model: Model) -> Imaging:
        return ThickDetector.of(model).parameters.imaging

    def match_radius_px(self, model: Model, capture: Capture, labels: Sequence[Label]) -> float:
        return ThickDetector.of(model).match_radius_px(capture)

    def summarise(self, tally: Tally, rules: Mapping[str, Any] | None = None) -> SlideResult:
        return thick_result(tally, ThickRules(**rules or {}))
