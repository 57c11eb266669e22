"""What every malaria assay shares: scoring by slide, and the calibration that calls one."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from scipy.special import logit

from hemolux.assays.interface import (
    Assay,
    Evaluation,
    TrainingSettings,
)
from hemolux.assays.labelling import require_usable_labels
from hemolux.assays.malaria.outset import Outset
from hemolux.assays.malaria.slide_scores import JudgedSlides
from hemolux.clinical.films import STAGES
from hemolux.clinical.malaria import GAMETOCYTE, Reading
from hemolux.clinical.result import Tally
from hemolux.errors import InputError
from hemolux.fields import LabelledField
from hemolux.formats.model_file import Model
from hemolux.progress import OnProgress, ignore_progress


class MalariaAssay(Assay):
    species = ("falciparum", "vivax", "ovale", "malariae", "knowlesi")
    stages = STAGES
    report_loinc = "32700-7"
    call_loinc = "51587-4"

    @property
    def infected_classes(self) -> tuple[str, ...]:
        return tuple(name for name in self.classes if name not in self.healthy_classes)

    @abstractmethod
    def _fit(
        self,
        fields: Sequence[LabelledField],
        settings: TrainingSettings,
        outset: Outset,
        on_progress: OnProgress,
    ) -> tuple[Model, Evaluation]:
        """A new model, and how it does on the validation fields."""

    @abstractmethod
    def _judge(
        self, model: Model, fields: Sequence[LabelledField], on_progress: OnProgress
    ) -> Evaluation:
        """The scores by cell."""

    @abstractmethod
    def _with_threshold(self, model: Model, threshold: float) -> Model: ...

    @abstractmethod
    def _read(self, tally: Tally) -> Reading:
        """By the default rules."""

    def train(
        self,
        fields: Sequence[LabelledField],
        settings: TrainingSettings,
        *,
        start_from: Model | None = None,
        checkpoint: Path | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> Model:
        require_usable_labels(fields, self.classes)
        self.require_own(start_from)
        model, validation = self._fit(fields, settings, Outset(start_from, checkpoint), on_progress)
        slides = JudgedSlides(validation, fields, model.manifest.classes, self._read)
        with suppress(InputError):  # Few datasets have enough negative slides to spare.
            model = model.with_card(calibration=slides.calibration(model.manifest.threshold))
        return model

    def evaluate(
        self,
        model: Model,
        fields: Sequence[LabelledField],
        *,
        on_progress: OnProgress = ignore_progress,
    ) -> Evaluation:
        slides = self._judged_slides(model, fields, on_progress)
        calibration = model.manifest.card.calibration_for(
            simulated_slide=slides.evaluation.simulated
        )
        return slides.scored(model.manifest.threshold, calibration)

    def calibrate(
        self,
        model: Model,
        fields: Sequence[LabelledField],
        *,
        on_progress: OnProgress = ignore_progress,
    ) -> Model:
        slides = self._judged_slides(model, fields, on_progress)
        threshold = slides.best_threshold()
        limit = "Calibration moved the threshold. The validation scores are at the one before."
        return self._with_threshold(model, threshold).with_card(
            calibration=slides.calibration(threshold),
            test=None,
            limits=list(dict.fromkeys([*model.manifest.card.limits, limit])),
        )

    def _judged_slides(
        self, model: Model, fields: Sequence[LabelledField], on_progress: OnProgress
    ) -> JudgedSlides:
        require_usable_labels(fields, self.classes)
        evaluation = self._judge(model, fields, on_progress)
        return JudgedSlides(evaluation, fields, model.manifest.classes, self._read)

    def tallied_class(self, class_name: str, stage: str) -> str:
        is_gametocyte = stage == GAMETOCYTE and class_name in self.infected_classes
        return GAMETOCYTE if is_gametocyte else class_name


def with_moved_scores(model: Model, threshold: float) -> Model:
    """A red cell is always called infected from a score of one half, so the scores are moved."""
    parameters = model.manifest.parameters
    offset = parameters.get("logit_offset", 0) - float(logit(threshold))
    moved = model.manifest.model_copy(update={"parameters": parameters | {"logit_offset": offset}})
    return Model(moved, model.graphs)
