"""What the thick and thin assays share."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import ClassVar, Literal

from hemolux.assays.interface import (
    Assay,
    Evaluation,
    SimulationSettings,
    StudySettings,
    TrainingSettings,
)
from hemolux.assays.labelling import require_usable_labels
from hemolux.assays.malaria.outset import Outset
from hemolux.assays.malaria.settings import FilmSettings, FilmSimulation
from hemolux.assays.malaria.slide_scores import JudgedSlides
from hemolux.assays.malaria.study.settings import IlluminationStudy
from hemolux.clinical.films import STAGES
from hemolux.clinical.malaria import GAMETOCYTE, Reading
from hemolux.clinical.result import Tally
from hemolux.detect.imaging import Imaging
from hemolux.errors import InputError
from hemolux.fields import Label, LabelledField
from hemolux.formats.model_file import Model
from hemolux.optics.capture import Capture, Optics
from hemolux.optics.led_array import parse_led_array
from hemolux.optics.plan import CapturePlan
from hemolux.progress import OnProgress, ignore_progress
from hemolux.study import Study


class FilmAssay(Assay):
    name: ClassVar[Literal["thick", "thin"]]
    settings: ClassVar[type[FilmSettings]]
    simulation_settings = FilmSimulation
    study_settings = IlluminationStudy
    species = ("falciparum", "vivax", "ovale", "malariae", "knowlesi")
    stages = STAGES
    report_loinc = "32700-7"
    call_loinc = "51587-4"

    @property
    def infected_classes(self) -> tuple[str, ...]:
        return tuple(name for name in self.classes if name not in self.healthy_classes)

    @abstractmethod
    def imaging(self, model: Model) -> Imaging:
        """The light and the scale that a model expects."""

    @abstractmethod
    def match_radius_px(self, model: Model, capture: Capture, labels: Sequence[Label]) -> float:
        """How near a finding must lie to a label to mean the same object."""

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
            limits=list(dict.fromkeys([*model.manifest.card.limits, limit])),
        )

    def _judged_slides(
        self, model: Model, fields: Sequence[LabelledField], on_progress: OnProgress
    ) -> JudgedSlides:
        require_usable_labels(fields, self.classes)
        evaluation = self._judge(model, fields, on_progress)
        return JudgedSlides(evaluation, fields, model.manifest.classes, self._read)

    def objective_na(self, model: Model) -> float | None:
        return self.imaging(model).objective_na

    def misfit(self, model: Model, optics: Optics) -> str:
        return self.imaging(model).misfit(optics)

    def tallied_class(self, class_name: str, stage: str) -> str:
        is_gametocyte = stage == GAMETOCYTE and class_name in self.infected_classes
        return GAMETOCYTE if is_gametocyte else class_name

    def capture_plan(self, model: Model | None) -> CapturePlan:
        if model is None:
            return CapturePlan(light="each_led")
        imaging, pattern = self.imaging(model), model.manifest.pattern
        if pattern:
            return CapturePlan(light="pattern", pattern=pattern, objective_na=imaging.objective_na)
        if not imaging.is_photograph:
            raise InputError("This model does not say which light its frames were taken in.")
        return CapturePlan(light="bright_field", is_colour=imaging.is_colour)

    def compare(
        self,
        fields: Sequence[LabelledField],
        settings: TrainingSettings,
        study: StudySettings,
        *,
        test_fields: Sequence[LabelledField] | None = None,
        trials_folder: Path | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> Study:
        from hemolux.assays.malaria.study.design import design_study
        from hemolux.assays.malaria.study.report import report
        from hemolux.assays.malaria.study.trials import run_trials

        require_usable_labels(fields, self.classes)
        require_usable_labels(test_fields or (), self.classes)
        design = design_study(
            self,
            fields,
            test_fields,
            self.settings(**settings.model_dump()),
            IlluminationStudy(**study.model_dump()),
            on_progress,
        )
        return report(design, run_trials(design, trials_folder, on_progress))

    def simulate(
        self, out: Path, settings: SimulationSettings, *, on_progress: OnProgress = ignore_progress
    ) -> None:
        from hemolux.simulate import write_folder

        chosen = FilmSimulation(**settings.model_dump())
        write_folder(
            self.name,
            out,
            **chosen.model_dump(exclude={"leds", "noise_free"}, exclude_none=True),
            leds=parse_led_array(chosen.leds) if chosen.leds else None,
            noisy=not chosen.noise_free,
            on_progress=on_progress,
        )
