"""The `platelets` assay."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hemolux.assays.interface import (
    Analysis,
    Assay,
    Evaluation,
    ReferencePair,
    SimulationSettings,
    StudySettings,
    TrainingSettings,
)
from hemolux.assays.labelling import is_cut_out, require_usable_labels
from hemolux.assays.platelets.detector import PlateletDetector, picture_of
from hemolux.assays.platelets.scores import judge_holograms
from hemolux.assays.platelets.settings import (
    FluorescenceSettings,
    PlateletSettings,
    PlateletSimulation,
)
from hemolux.clinical.platelets import PLATELET, NoMeasurements, PlateletRules, platelet_result
from hemolux.clinical.result import SlideResult, Tally
from hemolux.errors import InputError, UnsuitableError
from hemolux.fields import LabelledField
from hemolux.formats.model_file import Model
from hemolux.optics.capture import Capture, Optics
from hemolux.optics.plan import CapturePlan
from hemolux.progress import OnProgress, ignore_progress
from hemolux.study import Study

TEST_FIELDS = 16


class PlateletAssay(Assay):
    name = "platelets"
    title = "Platelets, lens-free"
    classes = (PLATELET,)
    healthy_classes = ()
    is_quantitative = True
    asked_optics = ("pixel_size_um", "wavelength_nm", "dilution", "channel_depth_um")
    needs_labels = False
    reconstructs = True
    settings = PlateletSettings
    simulation_settings = PlateletSimulation
    validation_settings = FluorescenceSettings
    rules = PlateletRules
    measurements = NoMeasurements
    report_loinc = "777-3"
    starter_path = Path(__file__).parent / "models" / "platelets.hemolux"

    def capture_plan(self, model: Model | None) -> CapturePlan:
        return CapturePlan(light="point")

    def simulate(
        self, out: Path, settings: SimulationSettings, *, on_progress: OnProgress = ignore_progress
    ) -> None:
        from hemolux.assays.platelets.simulation import write_holograms

        write_holograms(out, PlateletSimulation(**settings.model_dump()), on_progress)

    def train(
        self,
        fields: Sequence[LabelledField],
        settings: TrainingSettings,
        *,
        start_from: Model | None = None,
        checkpoint: Path | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> Model:
        from hemolux.assays.platelets.training import train_platelets

        self.require_own(start_from)
        return train_platelets(
            PlateletSettings(**settings.model_dump()), start_from, checkpoint, on_progress
        )

    def analyse(
        self,
        model: Model,
        capture: Capture,
        *,
        min_score: float | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> Analysis:
        min_score = model.manifest.threshold if min_score is None else min_score
        try:
            return PlateletDetector.of(model).analyse(
                capture, min_score=min_score, on_progress=on_progress
            )
        except UnsuitableError as error:
            return Analysis.unsuitable(error)

    def reconstruct(self, model: Model, capture: Capture) -> Capture | None:
        try:
            wave = PlateletDetector.of(model).focused(capture).waves[0]
        except UnsuitableError:
            return None
        return Capture(picture_of(wave)[None], capture.optics, name=capture.name)

    def simulated_tests(self, model: Model) -> Sequence[LabelledField]:
        from hemolux.assays.platelets.examples import ordinary_fields

        settings = PlateletDetector.of(model).parameters.settings
        return ordinary_fields(settings, TEST_FIELDS, seed=[*b"tests"])

    def analyse_cell(self, model: Model, capture: Capture) -> Analysis:
        raise InputError("A platelet's fringes spread over the hologram, so it cannot be cut out.")

    def evaluate(
        self,
        model: Model,
        fields: Sequence[LabelledField],
        *,
        on_progress: OnProgress = ignore_progress,
    ) -> Evaluation:
        require_usable_labels(fields, self.classes)
        if placeless := next(filter(is_cut_out, fields), None):
            raise InputError(f"{placeless.name}: each platelet's label needs its x and y.")
        outcome = judge_holograms(PlateletDetector.of(model), fields, on_progress, "Evaluating")
        return outcome.evaluation(model.manifest.threshold)

    def validate(
        self,
        model: Model,
        pairs: Sequence[ReferencePair],
        settings: StudySettings,
        *,
        on_progress: OnProgress = ignore_progress,
    ) -> tuple[Study, Model]:
        from hemolux.assays.platelets.validation.study import validate

        return validate(model, pairs, FluorescenceSettings(**settings.model_dump()), on_progress)

    def summarise(self, tally: Tally, rules: Mapping[str, Any] | None = None) -> SlideResult:
        return platelet_result(tally, PlateletRules(**rules or {}))

    def misfit(self, model: Model, optics: Optics) -> str:
        return PlateletDetector.of(model).misfit(optics)
