"""The one interface through which servers, agents and the command line use any assay."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from hemolux.assays.exploration import Exploration
from hemolux.clinical.result import SlideResult, Tally
from hemolux.errors import InputError, UnsuitableError
from hemolux.fields import Finding, JudgedField, LabelledField
from hemolux.formats.model_file import Model
from hemolux.optics.capture import Capture, Optics
from hemolux.optics.plan import CapturePlan
from hemolux.progress import OnProgress, ignore_progress
from hemolux.study import Study


class _Seeded(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seed: int = Field(0, ge=0, lt=2**32, description="Seed of every random choice")


class TrainingSettings(_Seeded):
    """An assay's own subclass adds the rest."""


class SimulationSettings(_Seeded):
    """An assay's own subclass adds the rest."""


class StudySettings(BaseModel):
    """What a study varies and repeats. An assay's own subclass adds the rest."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True)
class ReferencePair:
    """A field, and an image of it by a method that shows the truth."""

    name: str
    open: Callable[[], Capture]
    open_reference: Callable[[], Capture]


@dataclass(frozen=True)
class Fault:
    """Why a field cannot be trusted: a stable `code`, and a message that says what to do."""

    code: str
    message: str


@dataclass(frozen=True)
class Analysis:
    """What a model made of one field.

    A field with a fault is unsuitable: it has no findings, and that is not a negative.
    `examined` gives amounts by unit, such as `megapixels` or `cells`. `quality` has the measures
    behind the checks, such as `focus` and `brightness`, whether or not the field passed them.
    """

    findings: tuple[Finding, ...] = ()
    examined: Mapping[str, float] = field(default_factory=dict)
    faults: tuple[Fault, ...] = ()
    quality: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def unsuitable(cls, error: UnsuitableError) -> "Analysis":
        return cls(faults=(Fault(error.code, str(error)),), quality=error.quality)

    @property
    def suitable(self) -> bool:
        return not self.faults


@dataclass(frozen=True)
class Evaluation:
    """Scores of a model on labelled fields. What lies in an unsuitable field counts as missed."""

    scores: Mapping[str, float | None]
    counts: Mapping[str, int]
    unsuitable: Mapping[str, str]
    simulated: bool = False
    # What the model was scored against, where that is not simply the labels.
    truth: str = ""
    # In the order of the fields, for `hemolux.learning.scorecard`.
    judged: tuple[JudgedField, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class PixelMap:
    """For each pixel of a field, the probability that it lies in what the assay looks for.

    `picture` is the field as rows × columns × RGB, to lay the map over.
    """

    probabilities: NDArray[np.float32]
    is_marked: NDArray[np.bool_]
    picture: NDArray[np.uint8]
    simulated: bool


# Takes a camera's frames in turn, and gives the class of each that is an event. It keeps the
# last frame, which the caller must therefore leave as it is.
Watch = Callable[[NDArray[Any]], str | None]


class Assay(ABC):
    """A kind of test. Only `train` and `compare` may import torch."""

    name: ClassVar[str]
    title: ClassVar[str]
    # With none, each model has the classes of its own labels.
    classes: ClassVar[tuple[str, ...]]
    # Findings of these classes are counted, but are no sign of disease.
    healthy_classes: ClassVar[tuple[str, ...]]
    # What a label may say besides its class.
    species: ClassVar[tuple[str, ...]] = ()
    stages: ClassVar[tuple[str, ...]] = ()
    # If not, it trains on its own simulator, for the optics among its settings.
    needs_labels: ClassVar[bool] = True
    # Whether people are shown what `reconstruct` gives.
    reconstructs: ClassVar[bool] = False
    # Its result is a concentration against a range, so no one finding is a sign of disease.
    is_quantitative: ClassVar[bool] = False
    # Optics that change its result, which an upload form therefore offers.
    asked_optics: ClassVar[tuple[str, ...]] = ("pixel_size_um",)
    # Its cells have spectra, which `explore` gives.
    explores: ClassVar[bool] = False
    # Its fields are recordings, each labelled as a whole, and its findings are events in them.
    reads_recordings: ClassVar[bool] = False
    settings: ClassVar[type[TrainingSettings]]
    simulation_settings: ClassVar[type[SimulationSettings]]
    study_settings: ClassVar[type[StudySettings]] = StudySettings
    validation_settings: ClassVar[type[StudySettings]] = StudySettings
    starter_path: ClassVar[Path]
    # What a site may set for its results, and what people may measure of a slide's blood.
    rules: ClassVar[type[BaseModel]]
    measurements: ClassVar[type[BaseModel]]
    # LOINC codes of the report, and of its call.
    report_loinc: ClassVar[str] = ""
    call_loinc: ClassVar[str] = ""

    @abstractmethod
    def capture_plan(self, model: Model | None) -> CapturePlan:
        """The light that `model` needs or, with none, the light for fields to train on."""

    @abstractmethod
    def simulate(
        self, out: Path, settings: SimulationSettings, *, on_progress: OnProgress = ignore_progress
    ) -> None:
        """Write a labelled folder of simulated fields."""

    @abstractmethod
    def train(
        self,
        fields: Sequence[LabelledField],
        settings: TrainingSettings,
        *,
        start_from: Model | None = None,
        checkpoint: Path | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> Model:
        """Fit a model, choosing its threshold on fields kept apart. Raises `TrainingError`.

        `start_from` is a model to fine-tune. Progress is saved in the file `checkpoint`, and the
        same training takes up from there.
        """

    @abstractmethod
    def analyse(
        self,
        model: Model,
        capture: Capture,
        *,
        min_score: float | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> Analysis:
        """Findings of `min_score` (the model's threshold) or more, the most suspect first."""

    @abstractmethod
    def analyse_cell(self, model: Model, capture: Capture) -> Analysis:
        """Judge one cut-out cell, giving exactly one finding unless it is unsuitable."""

    @abstractmethod
    def evaluate(
        self,
        model: Model,
        fields: Sequence[LabelledField],
        *,
        on_progress: OnProgress = ignore_progress,
    ) -> Evaluation:
        """Score a model against labels."""

    @abstractmethod
    def summarise(self, tally: Tally, rules: Mapping[str, Any] | None = None) -> SlideResult:
        """The result for a slide. `rules` are a site's departures from the assay's defaults."""

    def reconstruct(self, model: Model, capture: Capture) -> Capture | None:
        """One grey frame on the same grid, where people cannot read the raw pixels.

        It is what viewers, crops and reports show. `None` leaves them the raw pixels.
        """
        return None

    def simulated_tests(self, model: Model) -> Sequence[LabelledField]:
        """Unless it `needs_labels`: fields for the model's optics that no training draws."""
        raise InputError(f"A {self.name} model is scored on a dataset. Choose one.")

    def explore(
        self, capture: Capture, *, on_progress: OnProgress = ignore_progress
    ) -> Exploration:
        """A field's spectra and clusters, which need no model. Raises `UnsuitableError`."""
        raise InputError(f"The {self.name} assay has no spectra to explore.")

    def watch(self, model: Model, height: int, width: int) -> Watch:
        """If it `reads_recordings`: classify frames as they come, just as `analyse` would."""
        raise InputError(f"The {self.name} assay takes still fields, and no stream of frames.")

    def tallied_class(self, class_name: str, stage: str) -> str:
        """The class under which a label with this stage counts."""
        return class_name

    def calibrate(
        self,
        model: Model,
        fields: Sequence[LabelledField],
        *,
        on_progress: OnProgress = ignore_progress,
    ) -> Model:
        """The model with its errors measured on whole slides that it was not trained on."""
        raise InputError(f"The {self.name} assay has no calibration.")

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
        """Train under each kind of light, and score on `test_fields` or on slides kept apart.

        Finished trials are kept in `trials_folder`, and found there again.
        """
        raise InputError(f"The {self.name} assay has no illumination study.")

    def validate(
        self,
        model: Model,
        pairs: Sequence[ReferencePair],
        settings: StudySettings,
        *,
        on_progress: OnProgress = ignore_progress,
    ) -> tuple[Study, Model]:
        """Score against a reference method. The new model has the result on its card."""
        raise InputError(f"The {self.name} assay has no reference method to validate against.")

    def map_pixels(
        self, model: Model, capture: Capture, *, on_progress: OnProgress = ignore_progress
    ) -> PixelMap:
        """Judge every pixel of a field. Raises `UnsuitableError` where `analyse` finds a fault."""
        raise self._no_pixel_map()

    def evaluate_pixels(
        self,
        model: Model,
        fields: Sequence[LabelledField],
        *,
        on_progress: OnProgress = ignore_progress,
    ) -> Evaluation:
        """Score the pixel map against the fields' outlines."""
        raise self._no_pixel_map()

    def objective_na(self, model: Model) -> float | None:
        """The aperture that a model's pattern was made for, if its training data stated one."""
        return None

    @abstractmethod
    def misfit(self, model: Model, optics: Optics) -> str:
        """Why a model does not suit these optics, or nothing if it does as far as they say."""

    def require_own(self, model: Model | None) -> None:
        if model and model.manifest.assay != self.name:
            raise InputError(f"This model is for {model.manifest.assay}, not {self.name}.")

    def _no_pixel_map(self) -> InputError:
        return InputError(f"A {self.name} model gives no pixel map. Use a thick one.")
