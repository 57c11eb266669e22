"""What the thick and thin assays share."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Literal

from hemolux.assays.interface import (
    SimulationSettings,
    StudySettings,
    TrainingSettings,
)
from hemolux.assays.labelling import require_usable_labels
from hemolux.assays.malaria.calling import MalariaAssay
from hemolux.assays.malaria.settings import FilmSettings, FilmSimulation
from hemolux.assays.malaria.study.settings import IlluminationStudy
from hemolux.detect.imaging import Imaging
from hemolux.errors import InputError
from hemolux.fields import Label, LabelledField
from hemolux.formats.model_file import Model
from hemolux.optics.capture import Capture, Optics
from hemolux.optics.led_array import parse_led_array
from hemolux.optics.plan import CapturePlan
from hemolux.progress import OnProgress, ignore_progress
from hemolux.study import Study


class FilmAssay(MalariaAssay):
    name: ClassVar[Literal["thick", "thin"]]
    settings: ClassVar[type[FilmSettings]]
    simulation_settings = FilmSimulation
    study_settings = IlluminationStudy

    @abstractmethod
    def imaging(self, model: Model) -> Imaging:
        """The light and the scale that a model expects."""

    @abstractmethod
    def match_radius_px(self, model: Model, capture: Capture, labels: Sequence[Label]) -> float:
        """How near a finding must lie to a label to mean the same object."""

    def objective_na(self, model: Model) -> float | None:
        return self.imaging(model).objective_na

    def misfit(self, model: Model, optics: Optics) -> str:
        return self.imaging(model).misfit(optics)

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
