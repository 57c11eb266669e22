"""Training the thin-film classifier."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import logit
from torch import nn

from hemolux.assays.interface import Evaluation
from hemolux.assays.labelling import is_cut_out
from hemolux.assays.malaria.cut_outs import black_ground
from hemolux.assays.malaria.fitting import (
    MAX_DESCRIBED_FIELDS,
    Task,
    appearance_of,
    fit,
    new_card,
    quality_limits_of,
)
from hemolux.assays.malaria.outset import Outset
from hemolux.assays.malaria.settings import FilmSettings
from hemolux.assays.malaria.thin_classifier import (
    GRAPH_NAME,
    UNINFECTED,
    ThinClassifier,
    ThinParameters,
    measured_diameter_px,
)
from hemolux.assays.malaria.thin_examples import ThinExamples
from hemolux.assays.malaria.thin_scores import INFECTED_CLASSES, judge_cells
from hemolux.clinical.films import INFECTED, STAGES
from hemolux.detect.appearance import Traits, describe_cells
from hemolux.detect.quality import QualityLimits
from hemolux.detect.view import View
from hemolux.errors import TrainingError, UnsuitableError
from hemolux.fields import LabelledField
from hemolux.formats.model_file import Manifest, Model
from hemolux.learning import networks
from hemolux.learning.learner import Learner, Variation
from hemolux.learning.lighting import Stack, imaging_of, stack_of
from hemolux.learning.loop import schedule_of
from hemolux.learning.splits import split_by_slide
from hemolux.optics.capture import Capture
from hemolux.optics.exposure import digital_sums
from hemolux.progress import OnProgress

MIN_CELLS = 10
# The most pixels that a cell needs, in a photograph and in an exposure.
PHOTOGRAPHED_CELL_PX = 48
EXPOSED_CELL_PX = 28
# A square is this many cells wide, which leaves room for a swollen cell.
SQUARE_CELLS = 4 / 3
VARIATION = Variation(zoom_spread=0.08, stain_spread=0.15)


def train_thin(
    fields: Sequence[LabelledField], settings: FilmSettings, outset: Outset, on_progress: OnProgress
) -> tuple[Model, Evaluation]:
    """The model, and how it does on the validation fields."""
    classes = _classes_of(fields)
    split = split_by_slide(
        fields, held_out_share=0.15, is_positive=_has_infected, seed=settings.seed
    )
    if not any(map(_has_uninfected, split.kept)):
        raise TrainingError(
            "Too few slides to split: none with uninfected cells is left to train on."
        )
    first = split.kept[0].open()
    stack = stack_of(first, settings)
    parameters = _parameters_for(split.kept, first, stack, settings)

    def body(channels: int) -> nn.Sequential:
        if settings.recipe == "paper":
            layers = networks.paper_network(channels, len(classes), padded=True)
        else:
            layers = networks.cell_classifier(channels, len(classes))
        if parameters.from_cut_outs:
            return layers
        return nn.Sequential(networks.Taper(parameters.side_px, parameters.cell_px), *layers)

    def classifier_of(learner: Learner) -> ThinClassifier:
        graph, imaging, pattern = learner.export()
        exported = parameters.model_copy(update={"imaging": imaging})
        return ThinClassifier(exported, classes, graph, pattern)

    cells = sum(len(field.labels) for field in split.kept)
    steps = int(np.clip(2 * cells, 400, 2400) if stack else np.clip(cells, 400, 4000))
    task = Task(
        classes=classes,
        imaging=parameters.imaging,
        side_px=parameters.side_px,
        has_own_background=True,
        variation=VARIATION,
        schedule=schedule_of(settings, steps=steps, batch=32 if stack else 48),
        mining_shares=(0.4,),
        body=body,
        examples=lambda bytes_: ThinExamples(parameters, classes, stack, bytes_per_field=bytes_),
        export=classifier_of,
    )
    classifier = fit(task, split, first, stack, settings, outset, on_progress)

    unlimited = classifier.parameters.model_copy(update={"quality": QualityLimits()})
    ranking = judge_cells(
        replace(classifier, parameters=unlimited),
        split.held_out,
        on_progress,
        "Choosing a threshold",
    ).ranking
    appearance = appearance_of(
        fields,
        lambda capture, noise: _traits(classifier, capture, noise),
        parameters.imaging,
        on_progress,
        # Cells that we cut from a field differ somewhat from those that others cut out.
        leeway=0.25 if parameters.from_cut_outs else 0.1,
        max_fields=MAX_DESCRIBED_FIELDS if parameters.from_cut_outs else 80,
    )
    tuned: dict[str, Any] = {
        "logit_offset": -logit(ranking.best_threshold()),
        "appearance": appearance,
    }
    if not parameters.from_cut_outs:
        tuned["quality"] = quality_limits_of(
            fields,
            lambda capture, noise: classifier.view(capture, noise=noise),
            more_blur_px=max(0.03 * parameters.cell_px, 1),
        )
    classifier = replace(classifier, parameters=classifier.parameters.model_copy(update=tuned))
    validation = judge_cells(classifier, split.held_out, on_progress, "Validating").evaluation()
    manifest = Manifest(
        assay="thin",
        classes=classes,
        threshold=0.5,
        card=new_card(
            "Thin",
            fields,
            split,
            validation,
            imaging=parameters.imaging,
            seed=settings.seed,
            outset=outset,
        ),
        pattern=classifier.pattern,
        parameters=classifier.parameters.model_dump(mode="json"),
    )
    return Model(manifest, {GRAPH_NAME: classifier.graph}), validation


def _classes_of(fields: Sequence[LabelledField]) -> list[str]:
    """Stages are learned when most infected cells have one."""
    counts = Counter(label.class_name for field in fields for label in field.labels)
    if any(map(is_cut_out, fields)):
        counts[UNINFECTED] += sum(not field.labels for field in fields)
    infected = sum(counts[name] for name in INFECTED_CLASSES)
    if min(infected, counts[UNINFECTED]) < MIN_CELLS:
        raise TrainingError(
            f"Training needs two classes, with at least {MIN_CELLS} cells of each. The labels "
            f"have {infected} infected and {counts[UNINFECTED]} uninfected."
        )
    stages = [stage for stage in STAGES if counts[stage]]
    return [UNINFECTED, *(stages if counts[INFECTED] <= infected / 2 else [INFECTED])]


def _parameters_for(
    fields: Sequence[LabelledField], first: Capture, stack: Stack | None, settings: FilmSettings
) -> ThinParameters:
    from_cut_outs = any(map(is_cut_out, fields))
    if from_cut_outs:
        some = [field.open() for field in fields[:: max(len(fields) // 9, 1)]]
        native_px = float(np.median([np.sqrt(cell.height * cell.width) for cell in some]))
    else:
        native_px = _diameter_px(fields[0], first, stack)
    # An exposed cut-out is used as it is: padding it would show light from the wrong side.
    square_cells = 1 if from_cut_outs and stack else SQUARE_CELLS
    if settings.recipe == "paper":
        scale = native_px * square_cells / networks.PAPER_WINDOW_PX
    elif stack:
        scale = max(round(native_px / EXPOSED_CELL_PX), 1)
    else:
        scale = max(native_px / PHOTOGRAPHED_CELL_PX, 1)
    imaging = imaging_of(first, stack, settings, scale=scale)
    return ThinParameters(
        imaging=imaging if stack else imaging.model_copy(update={"pixel_size_um": None}),
        side_px=max(2 * round(native_px / scale * square_cells / 2), 8),
        cell_px=native_px / scale,
        from_cut_outs=from_cut_outs,
        is_masked=from_cut_outs and not stack and black_ground(first.read()) is not None,
    )


def _diameter_px(field: LabelledField, capture: Capture, stack: Stack | None) -> float:
    """Measured if the cells show, since people draw their boxes with a margin."""
    pixels = capture.pixels
    if stack:
        weights = np.zeros((1, capture.frames), np.float32)
        weights[0, stack.usable] = 1
        pixels = digital_sums(capture, weights)
    try:
        return measured_diameter_px(View(pixels))
    except UnsuitableError as error:
        widths = [label.width for label in field.labels if label.width]
        if not widths:
            raise TrainingError(f"{field.name}: {error}") from error
        return float(np.median(widths))


def _traits(
    classifier: ThinClassifier, capture: Capture, noise: np.random.Generator | None
) -> Traits | None:
    if classifier.parameters.from_cut_outs:
        square = classifier.cut_out(capture, noise=noise)
        return describe_cells(square[None], is_colour=capture.is_colour)
    return classifier.scan(classifier.view(capture, noise=noise)).traits


def _has_infected(field: LabelledField) -> bool:
    return any(label.class_name in INFECTED_CLASSES for label in field.labels)


def _has_uninfected(field: LabelledField) -> bool:
    return any(label.class_name == UNINFECTED for label in field.labels) or not field.labels
