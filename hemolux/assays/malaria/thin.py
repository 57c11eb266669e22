"""The `thin` assay: red cells in a thin film, and which of them are infected."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from hemolux.assays.interface import Analysis, Evaluation, TrainingSettings
from hemolux.assays.malaria.calling import with_moved_scores
from hemolux.assays.malaria.film import FilmAssay
from hemolux.assays.malaria.outset import Outset
from hemolux.assays.malaria.settings import FilmSettings
from hemolux.assays.malaria.thin_classifier import UNINFECTED, ThinClassifier
from hemolux.assays.malaria.thin_scores import CLASSES, judge_cells
from hemolux.clinical.films import ThinMeasurements, ThinRules, thin_film, thin_result
from hemolux.clinical.malaria import Reading
from hemolux.clinical.result import SlideResult, Tally
from hemolux.detect.imaging import Imaging
from hemolux.detect.scan import PEAK
from hemolux.errors import UnsuitableError
from hemolux.fields import Label, LabelledField
from hemolux.formats.model_file import Model
from hemolux.optics.capture import Capture
from hemolux.progress import OnProgress, ignore_progress


class ThinAssay(FilmAssay):
    """Every cell is a finding, whose score is the confidence that it is, or is not, infected."""

    name = "thin"
    title = "Malaria, thin film"
    classes = CLASSES
    healthy_classes = (UNINFECTED,)
    settings = FilmSettings
    rules = ThinRules
    measurements = ThinMeasurements
    starter_path = Path(__file__).parent / "models" / "thin.hemolux"

    def _fit(
        self,
        fields: Sequence[LabelledField],
        settings: TrainingSettings,
        outset: Outset,
        on_progress: OnProgress,
    ) -> tuple[Model, Evaluation]:
        from hemolux.assays.malaria.thin_training import train_thin

        return train_thin(fields, FilmSettings(**settings.model_dump()), outset, on_progress)

    def analyse(
        self,
        model: Model,
        capture: Capture,
        *,
        min_score: float | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> Analysis:
        classifier = ThinClassifier.of(model)
        try:
            view = classifier.view(capture)
            cells, quality = classifier.checked_cells(view, on_progress)
        except UnsuitableError as error:
            return Analysis.unsuitable(error)
        findings = classifier.findings(cells, view.scale)
        kept = tuple(finding for finding in findings if finding.score >= (min_score or 0))
        return Analysis(kept, {"cells": len(cells)}, quality=quality.as_dict())

    def analyse_cell(self, model: Model, capture: Capture) -> Analysis:
        classifier = ThinClassifier.of(model)
        try:
            (score,), (class_index,) = classifier.classify(classifier.cut_out(capture)[None])
        except UnsuitableError as error:
            return Analysis.unsuitable(error)
        width, height = capture.width, capture.height
        cell = np.array([(class_index, width / 2, height / 2, width, height, score)], PEAK)
        return Analysis(tuple(classifier.findings(cell, scale=1)), {"cells": 1})

    def _judge(
        self, model: Model, fields: Sequence[LabelledField], on_progress: OnProgress
    ) -> Evaluation:
        return judge_cells(ThinClassifier.of(model), fields, on_progress, "Evaluating").evaluation()

    def _with_threshold(self, model: Model, threshold: float) -> Model:
        return with_moved_scores(model, threshold)

    def _read(self, tally: Tally) -> Reading:
        return Reading(tally, thin_film(tally, ThinRules()), ThinRules())

    def imaging(self, model: Model) -> Imaging:
        return ThinClassifier.of(model).parameters.imaging

    def match_radius_px(self, model: Model, capture: Capture, labels: Sequence[Label]) -> float:
        parameters = ThinClassifier.of(model).parameters
        scale = parameters.imaging.scale * parameters.imaging.enlargement(capture)
        widths = [label.width for label in labels if label.width]
        return (median(widths) if widths else parameters.cell_px * scale) / 2

    def summarise(self, tally: Tally, rules: Mapping[str, Any] | None = None) -> SlideResult:
        return thin_result(tally, ThinRules(**rules or {}))
