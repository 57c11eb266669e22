"""The `flow` assay. Numba loads only once there are frames to work on."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hemolux.assays.flow.settings import FlowSettings, FlowSimulation, FlowStudy
from hemolux.assays.interface import (
    Analysis,
    Assay,
    Evaluation,
    SimulationSettings,
    StudySettings,
    TrainingSettings,
    Watch,
)
from hemolux.clinical.particles import ParticleRules, particle_result
from hemolux.clinical.platelets import NoMeasurements
from hemolux.clinical.result import SlideResult, Tally
from hemolux.errors import InputError, UnsuitableError
from hemolux.fields import LabelledField
from hemolux.formats.model_file import Model
from hemolux.optics.capture import Capture, Optics
from hemolux.optics.plan import CapturePlan
from hemolux.progress import OnProgress, ignore_progress
from hemolux.study import Study

if TYPE_CHECKING:
    from hemolux.assays.flow.sorter import Sorter


class FlowAssay(Assay):
    name = "flow"
    title = "Flow cytometry"
    classes = ()
    healthy_classes = ()
    is_quantitative = True
    reads_recordings = True
    asked_optics = ()
    settings = FlowSettings
    simulation_settings = FlowSimulation
    study_settings = FlowStudy
    rules = ParticleRules
    measurements = NoMeasurements
    starter_path = Path(__file__).parent / "models" / "flow.hemolux"

    def capture_plan(self, model: Model | None) -> CapturePlan:
        return CapturePlan(light="point", is_recording=True)

    def simulate(
        self, out: Path, settings: SimulationSettings, *, on_progress: OnProgress = ignore_progress
    ) -> None:
        from hemolux.assays.flow.simulation import write_recordings

        write_recordings(out, FlowSimulation(**settings.model_dump()), on_progress)

    def train(
        self,
        fields: Sequence[LabelledField],
        settings: TrainingSettings,
        *,
        start_from: Model | None = None,
        checkpoint: Path | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> Model:
        from hemolux.assays.flow.training import train_flow

        if start_from:
            raise InputError("A flow model is not fine-tuned. Train it afresh on all the rounds.")
        return train_flow(fields, FlowSettings(**settings.model_dump()), on_progress)

    def analyse(
        self,
        model: Model,
        capture: Capture,
        *,
        min_score: float | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> Analysis:
        """Findings come in order of time."""
        try:
            return self._sorter(model).analyse(capture, min_score or 0, on_progress)
        except UnsuitableError as error:
            return Analysis.unsuitable(error)

    def watch(self, model: Model, height: int, width: int) -> Watch:
        sorter = self._sorter(model)
        sorter.require_size(height, width)
        return sorter.watch()

    def analyse_cell(self, model: Model, capture: Capture) -> Analysis:
        raise InputError("A flow model takes whole recordings, and no cut-out cells.")

    def evaluate(
        self,
        model: Model,
        fields: Sequence[LabelledField],
        *,
        on_progress: OnProgress = ignore_progress,
    ) -> Evaluation:
        from hemolux.assays.flow.scores import judge_recordings

        return judge_recordings(self._sorter(model), fields, on_progress)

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
        """`test_fields` are recordings made with a grating, which are validated on their own."""
        from hemolux.assays.flow.study import run_study

        own = FlowSettings(**settings.model_dump())
        return run_study(fields, test_fields, own, FlowStudy(**study.model_dump()), on_progress)

    def summarise(self, tally: Tally, rules: Mapping[str, Any] | None = None) -> SlideResult:
        return particle_result(tally, ParticleRules(**rules or {}))

    def misfit(self, model: Model, optics: Optics) -> str:
        """Only frames show whether a model suits an instrument."""
        return ""

    def _sorter(self, model: Model) -> "Sorter":
        from hemolux.assays.flow.sorter import Sorter

        self.require_own(model)
        return Sorter.of(model)
