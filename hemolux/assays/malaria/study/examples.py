"""The same few test cells, as each scheme's exposures show them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from hemolux.assays.malaria.study.calls import exposures_of, scored_labels
from hemolux.assays.malaria.study.design import Design
from hemolux.assays.malaria.study.results import Result
from hemolux.clinical.films import STAGES
from hemolux.detect.view import Planes, View
from hemolux.fields import Label
from hemolux.formats.pictures import as_png, stretched
from hemolux.study import Figure, Picture

OF_EACH_KIND = 3
# A picture is this many match radii wide, which is one and a half cells.
SIDE_RADII = 3
THICK_SIDE_RADII = 6
EMPTY_PLACES_TRIED = 50


@dataclass(frozen=True)
class Example:
    field: int
    label: Label


def examples_figure(results: Sequence[Result]) -> Figure:
    design = results[0].design
    side_px = _side_px(results[0])
    examples = _choose(design, side_px)
    names = [_name(design, example.label.class_name) for example in examples]
    rows: dict[str, list[Picture]] = {}
    for result in results:
        squares = _squares(result, examples, side_px)
        shown = np.stack([stretched(exposure) for exposure in squares.swapaxes(0, 1)], axis=1)
        rows[result.arm.scheme] = [
            Picture(as_png(_side_by_side(exposures)), f"{name}, {result.arm.scheme} light")
            for name, exposures in zip(names, shown, strict=True)
        ]
    caption = (
        "Test examples drawn at random, in each scheme's median trial, with camera noise. The "
        "exposures lie side by side, and each has one grey scale along its row."
    )
    return Figure("Examples under each light", caption, names, rows)


def _name(design: Design, class_name: str) -> str:
    is_infected = class_name in design.assay.infected_classes
    if design.assay.name == "thick":
        return "Parasite" if is_infected else "No parasite"
    stage = f" ({class_name})" if class_name in STAGES else ""
    return f"Infected{stage}" if is_infected else "Uninfected"


def _side_px(result: Result) -> int:
    design = result.design
    capture = design.test[0].open()
    if design.are_cut_outs:
        return max(capture.height, capture.width)
    radius_px = design.assay.match_radius_px(result.trials[0].model, capture, design.test[0].labels)
    return round(radius_px * (THICK_SIDE_RADII if design.is_detection else SIDE_RADII))


def _choose(design: Design, side_px: int) -> list[Example]:
    """Field by field, since every field that is shown must be exposed under every scheme."""
    rng = np.random.default_rng(design.settings.seed)
    infected: list[Example] = []
    healthy: list[Example] = []
    for index in rng.permutation(len(design.test)).tolist():
        labels = scored_labels(design, design.test[index])
        if design.is_detection and len(healthy) < OF_EACH_KIND:
            labels += _empty_places(design, index, side_px, rng)
        for place in rng.permutation(len(labels)):
            kind = (
                infected if labels[place].class_name in design.assay.infected_classes else healthy
            )
            if len(kind) < OF_EACH_KIND:
                kind.append(Example(index, labels[place]))
    return infected + healthy


def _empty_places(
    design: Design, index: int, side_px: int, rng: np.random.Generator
) -> list[Label]:
    field = design.test[index]
    capture = field.open()
    places = rng.random((EMPTY_PLACES_TRIED, 2)) * (capture.width, capture.height)
    labelled = np.array([(label.x, label.y) for label in field.labels]).reshape(-1, 2)
    is_clear = KDTree(labelled).query(places)[0] > 0.75 * side_px
    return [Label("", x, y) for x, y in islice(places[is_clear].tolist(), OF_EACH_KIND)]


def _squares(result: Result, examples: Sequence[Example], side_px: int) -> Planes:
    """Examples × exposures × rows × columns."""
    trial = result.typical_trial
    squares = {}
    for field in {example.field for example in examples}:
        view = View(exposures_of(result.design, trial.model, field, trial.number).pixels)
        for example in (example for example in examples if example.field == field):
            x = view.width / 2 if example.label.x is None else example.label.x
            y = view.height / 2 if example.label.y is None else example.label.y
            top, left = round(y - side_px / 2), round(x - side_px / 2)
            squares[example] = view.read(top, left, side_px, side_px)
    return np.stack([squares[example] for example in examples])


def _side_by_side(exposures: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Grey and alpha, with a transparent gap between the exposures."""
    gap_px = max(exposures.shape[2] // 24, 1)
    opaque = np.stack([exposures, np.full_like(exposures, 255)], axis=-1)
    return np.hstack(list(np.pad(opaque, ((0, 0), (0, 0), (0, gap_px), (0, 0)))))[:, :-gap_px]
