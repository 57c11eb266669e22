"""What one model calls in the test fields, label by label, so that trials can be compared."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import BaseModel

from hemolux.assays.labelling import judge_candidates
from hemolux.assays.malaria.study.design import Design
from hemolux.assays.malaria.thick_map import confusion_of
from hemolux.assays.malaria.thin_classifier import UNINFECTED
from hemolux.detect.matching import UNMATCHED, match
from hemolux.fields import UNSURE, Label, LabelledField
from hemolux.formats.model_file import Model
from hemolux.learning.metrics import Confusion
from hemolux.optics.capture import Capture
from hemolux.optics.exposure import real_exposures
from hemolux.progress import OnProgress, Progress


@dataclass(frozen=True)
class Stray:
    """A call of "infected" where no cell or parasite is labelled, in test field `field`."""

    field: int
    x: float
    y: float
    radius_px: float


class Calls(BaseModel):
    """`is_called` runs over the `scored_labels` of every test field."""

    is_called: list[bool] = []
    strays: list[Stray] = []
    found: int = 0
    pixels: Confusion = Confusion(0, 0, 0)
    unsuitable: dict[str, str] = {}


def scored_labels(design: Design, field: LabelledField) -> list[Label]:
    if design.are_cut_outs:
        labels = field.labels or (Label(UNINFECTED),)
        return [label for label in labels if label.class_name != UNSURE]
    scored = (*design.assay.infected_classes, UNINFECTED)
    return [label for label in field.labels if label.class_name in scored]


def exposures_of(design: Design, model: Model, index: int, trial: int) -> Capture:
    """A test field as the camera would record it. Every scheme gets the same random draws."""
    stack = design.test[index].open()
    pattern, budget = model.manifest.pattern, design.assay.imaging(model).budget
    assert pattern is not None
    assert budget is not None
    weights = pattern.frame_weights(stack.lights)
    noise = np.random.default_rng([design.seed_of(trial), index])
    exposures = real_exposures(stack, weights, budget, noise)
    optics = stack.optics.model_copy(update={"values": "intensity"})
    return replace(stack, pixels=exposures, optics=optics, lights=())


def call_test_fields(design: Design, model: Model, trial: int, on_progress: OnProgress) -> Calls:
    calls = Calls()
    for index in range(len(design.test)):
        capture = exposures_of(design, model, index, trial)
        call = _call_cut_out if design.are_cut_outs else _call_field
        call(calls, design, model, capture, index)
        on_progress(Progress("Scoring", index + 1, len(design.test)))
    return calls


def _call_cut_out(calls: Calls, design: Design, model: Model, cell: Capture, index: int) -> None:
    field = design.test[index]
    analysis = design.assay.analyse_cell(model, cell)
    if analysis.faults:
        calls.unsuitable[field.name] = analysis.faults[0].message
    is_called = any(f.class_name in design.assay.infected_classes for f in analysis.findings)
    calls.is_called += [is_called] * len(scored_labels(design, field))


def _call_field(calls: Calls, design: Design, model: Model, capture: Capture, index: int) -> None:
    assay, field = design.assay, design.test[index]
    analysis = assay.analyse(model, capture)
    if analysis.faults:
        calls.unsuitable[field.name] = analysis.faults[0].message
    labels = scored_labels(design, field)
    radius_px = assay.match_radius_px(model, capture, field.labels)
    calls.found += int((match(analysis.findings, labels, radius_px=radius_px) != UNMATCHED).sum())

    called = [f for f in analysis.findings if f.class_name in assay.infected_classes]
    judged = judge_candidates(called, field.labels, assay.infected_classes, radius_px=radius_px)
    hit = {id(label) for _, label in judged if label}
    wrong = [finding for finding, label in judged if label is None]
    healthy = [label for label in labels if label.class_name == UNINFECTED]
    for finding, place in zip(wrong, match(wrong, healthy, radius_px=radius_px), strict=True):
        if place == UNMATCHED:
            calls.strays.append(Stray(index, finding.x, finding.y, radius_px))
        else:
            hit.add(id(healthy[place]))
    calls.is_called += [id(label) in hit for label in labels]

    if design.is_detection:
        is_marked = (
            assay.map_pixels(model, capture).is_marked
            if analysis.suitable
            else np.zeros((capture.height, capture.width), bool)
        )
        calls.pixels += confusion_of(is_marked, field, capture, size_px=2 * radius_px)
