"""The course of training that thick and thin films share."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Generic, Protocol, TypeVar

import numpy as np
from torch import nn

from hemolux import __version__
from hemolux.assays.interface import Evaluation
from hemolux.assays.malaria.outset import Outset
from hemolux.assays.malaria.settings import FilmSettings
from hemolux.detect.appearance import Appearance, Traits
from hemolux.detect.background import survey
from hemolux.detect.imaging import Imaging
from hemolux.detect.quality import QualityLimits, measure_quality
from hemolux.detect.view import View
from hemolux.errors import TrainingError, UnsuitableError
from hemolux.fields import LabelledField
from hemolux.formats.model_file import Card
from hemolux.learning.checkpoint import Checkpoint
from hemolux.learning.descent import Schedule, training_context
from hemolux.learning.learner import Learner, Variation, lights_to_try
from hemolux.learning.lighting import Stack, require_same_light
from hemolux.learning.loop import Examples, Run, race
from hemolux.learning.patches import MEMORY_BYTES
from hemolux.learning.splits import Split
from hemolux.learning.warm_start import TUNING_RATE_FACTOR
from hemolux.optics.capture import Capture
from hemolux.progress import OnProgress, Progress

MAX_DESCRIBED_FIELDS = 500
MAX_MEASURED_FIELDS = 24
# A pattern is meant to travel, and another microscope shows it with other contrast.
PATTERN_LEEWAY = 0.35

Exported = TypeVar("Exported")
Miner = TypeVar("Miner", contravariant=True)


class FieldExamples(Examples, Protocol[Miner]):
    @property
    def fields_to_mine(self) -> int: ...

    def add(self, field: LabelledField, capture: Capture, rng: np.random.Generator) -> None: ...

    def mine(self, index: int, model: Miner, rng: np.random.Generator, /) -> None:
        """Add the hard negatives of one whole field."""


@dataclass(frozen=True)
class Task(Generic[Exported]):
    """`body` takes a channel count, and `examples` the memory allowed for one field.

    Hard negatives are mined at each of `mining_shares` of the schedule.
    """

    classes: list[str]
    imaging: Imaging
    side_px: int
    has_own_background: bool
    variation: Variation
    schedule: Schedule
    mining_shares: tuple[float, ...]
    body: Callable[[int], nn.Sequential]
    examples: Callable[[int], FieldExamples[Exported]]
    export: Callable[[Learner], Exported]


def fit(
    task: Task[Exported],
    split: Split,
    first: Capture,
    stack: Stack | None,
    settings: FilmSettings,
    outset: Outset,
    on_progress: OnProgress,
) -> Exported:
    rng = np.random.default_rng(settings.seed)

    def examples_of(fields: list[LabelledField], stage: str) -> FieldExamples[Exported]:
        examples = task.examples(MEMORY_BYTES // (len(split.kept) + len(split.held_out)))
        for done, field in enumerate(fields, 1):
            capture = field.open()
            require_same_light(capture, first)
            try:
                examples.add(field, capture, rng)
            except UnsuitableError as error:
                raise TrainingError(f"{field.name}: {error}") from error
            on_progress(Progress(stage, done, len(fields)))
        return examples

    start, schedule = outset.model.manifest if outset.model else None, task.schedule
    if start:
        if bool(start.pattern) != bool(stack):
            kind = "LED stacks" if start.pattern else "photographs"
            raise TrainingError(f"The model to start from is for {kind}, and these fields are not.")
        schedule = replace(schedule, rate_factor=TUNING_RATE_FACTOR)
    pattern = start.pattern if start else None
    lights = lights_to_try(settings, stack, rng, start=pattern) if stack else [None]
    examples = examples_of(split.kept, "Reading fields")
    validation = examples_of(split.held_out, "Reading validation fields") if stack else examples
    with training_context(settings.seed):
        learners = [
            Learner(
                task.body,
                light,
                task.imaging,
                settings,
                side_px=task.side_px,
                has_own_background=task.has_own_background,
                variation=task.variation,
            )
            for light in lights
        ]
        runs = [Run(learner, examples, schedule, settings.seed) for learner in learners]
        if start and outset.graph:
            runs[0].start_from(outset.graph, keeps_head=start.classes == task.classes)
        if outset.checkpoint:
            fields = [(field.name, field.labels) for field in (*split.kept, *split.held_out)]
            training = repr((__version__, settings, fields, outset.model and outset.model.sha256))
            on_progress = Checkpoint(outset.checkpoint, training, runs).resume(on_progress)
        run = race(runs, validation, on_progress)
        for share in task.mining_shares if examples.fields_to_mine else ():
            run.advance(share, on_progress)
            model = task.export(run.learner)
            for index in range(examples.fields_to_mine):
                with suppress(UnsuitableError):
                    examples.mine(index, model, rng)
                on_progress(Progress("Finding hard negatives", index + 1, examples.fields_to_mine))
        run.advance(1, on_progress)
        return task.export(run.learner)


def appearance_of(
    fields: Sequence[LabelledField],
    traits_of: Callable[[Capture, np.random.Generator | None], Traits | None],
    imaging: Imaging,
    on_progress: OnProgress,
    *,
    leeway: float = 0,
    is_rare: Sequence[bool] = (),
    max_fields: int = MAX_DESCRIBED_FIELDS,
) -> Appearance | None:
    sample = fields[:: -(-len(fields) // max_fields)]
    noise = np.random.default_rng(0)
    described = []
    for done, field in enumerate(sample, 1):
        with suppress(UnsuitableError):
            # Every other stack stays a digital sum, since the model must take both.
            described.append(traits_of(field.open(), noise if done % 2 else None))
        on_progress(Progress("Describing fields", done, len(sample)))
    traits = [field for field in described if field is not None]
    leeway = PATTERN_LEEWAY if imaging.budget else leeway
    if not traits:
        return None
    return Appearance.fit(traits, is_colour=imaging.is_colour, leeway=leeway, is_rare=is_rare)


def quality_limits_of(
    fields: Sequence[LabelledField],
    view_of: Callable[[Capture, np.random.Generator], View],
    *,
    more_blur_px: float,
) -> QualityLimits:
    noise, measured = np.random.default_rng(0), []
    for field in fields[:: -(-len(fields) // MAX_MEASURED_FIELDS)]:
        with suppress(UnsuitableError):
            view = view_of(field.open(), noise)
            measured.append(measure_quality(view, survey(view)))
    return QualityLimits.fit(measured, more_blur_px=more_blur_px)


def new_card(
    film: str,
    fields: Sequence[LabelledField],
    split: Split,
    validation: Evaluation,
    *,
    imaging: Imaging | str,
    seed: int,
    outset: Outset,
    limits: Sequence[str] = (),
) -> Card:
    simulated = validation.simulated or split.kept[0].open().optics.simulated
    labels = sum(len(field.labels) for field in fields)
    general = [
        "The threshold was chosen on the validation data, so its scores there are a little high.",
        *(["Trained on simulated data, and not validated on real slides."] if simulated else []),
    ]
    return Card(
        title=f"{film} film, simulated" if simulated else f"{film} film",
        data=f"{len(fields):,} {'simulated ' * simulated}images with {labels:,} labels",
        split=split.description,
        scores={name: round(s, 4) for name, s in validation.scores.items() if s is not None},
        limits=[*limits, *general],
        simulated=simulated,
        hemolux_version=__version__,
        seed=seed,
        started_from=outset.model.sha256 if outset.model else "",
        optics=str(imaging),
    )
