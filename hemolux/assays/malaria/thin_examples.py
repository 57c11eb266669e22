"""Training examples for the thin-film classifier: labelled cells and hard negatives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from torch import Tensor
from torch.nn import functional

from hemolux.assays.malaria.thin_classifier import (
    UNINFECTED,
    ThinClassifier,
    ThinParameters,
    field_scale,
    square_of_cut_out,
)
from hemolux.errors import UnsuitableError
from hemolux.fields import UNSURE, Label, LabelledField
from hemolux.learning.augment import Warps
from hemolux.learning.learner import Batch
from hemolux.learning.lighting import Stack
from hemolux.learning.patches import FieldPatches, Patch, compact
from hemolux.optics.capture import Capture

HARD_NEGATIVE_SCORE = 0.1
NO_STAGE = -1
# The hard negatives are at most this share of the healthy cells, and this many.
RECENT_MISTAKES = 0.08
MAX_HARD = 1000
LABEL_SMOOTHING = 0.01
# How often each kind of cell is drawn. Hard negatives make up to half of the uninfected ones.
INFECTED_SHARE = 0.45


@dataclass(frozen=True, slots=True, eq=False)
class Cell:
    patch: Patch
    levels: NDArray[np.float32]
    is_infected: bool
    stage: int


class ThinExamples:
    def __init__(
        self,
        parameters: ThinParameters,
        classes: Sequence[str],
        stack: Stack | None,
        *,
        bytes_per_field: int,
    ) -> None:
        self._parameters, self._stack, self._bytes_per_field = parameters, stack, bytes_per_field
        self._stages = {name: number for number, name in enumerate(classes[1:])}
        self._jitter_px = max(round(0.08 * parameters.cell_px), 2)
        self._patch_px = parameters.side_px + 2 * self._jitter_px
        self._fields: list[tuple[LabelledField, FieldPatches]] = []
        self._infected: list[Cell] = []
        self._uninfected: list[Cell] = []
        self._hard: list[Cell] = []
        self._drawn: list[Cell] = []

    @property
    def fields_to_mine(self) -> int:
        return len(self._fields)

    def add(self, field: LabelledField, capture: Capture, rng: np.random.Generator) -> None:
        labels = [label for label in field.labels if label.class_name != UNSURE]
        if not self._parameters.from_cut_outs:
            self._add_field(field, labels, capture, rng)
        elif labels or not field.labels:
            self._keep(*self._cut_out(capture), labels[0].class_name if labels else UNINFECTED)

    def mine(self, index: int, classifier: ThinClassifier, rng: np.random.Generator) -> None:
        """Keep what the classifier takes for infected: white cells, platelets, dust, deposits."""
        field, patches = self._fields[index]
        capture = field.open()
        view = classifier.parameters.imaging.view(capture, classifier.pattern, noise=rng)
        cells = classifier.scan(replace(view, scale=patches.scale)).cells
        cells = cells[cells["score"] >= HARD_NEGATIVE_SCORE]
        places = np.column_stack([cells["x"], cells["y"]])
        others = [label for label in field.labels if label.class_name != UNINFECTED]
        distances, _ = KDTree(_places(others) / patches.scale).query(places)
        wrong = places[distances > 0.75 * self._parameters.cell_px][: patches.max_patches // 6 + 1]
        mined = [Cell(p, patches.levels, False, NO_STAGE) for p in patches.cut(capture, wrong)]
        self._uninfected += mined
        self._hard += mined

    def draw(self, rng: np.random.Generator, warps: Warps) -> Batch:
        # A handful of hard negatives would be learned by heart if they were drawn too often.
        hard_share = min(len(self._hard) / 400, 0.5) * (1 - INFECTED_SHARE)
        pools = (self._infected, self._hard, self._uninfected)
        kinds = np.digitize(rng.random(len(warps)), [INFECTED_SHARE, INFECTED_SHARE + hard_share])
        picks = rng.random(len(warps))
        cells = [pools[k][int(pick * len(pools[k]))] for k, pick in zip(kinds, picks, strict=True)]
        self._drawn = cells
        side_px = self._parameters.side_px
        corners = rng.integers(0, 2 * self._jitter_px + 1, (len(cells), 2)).tolist()
        return Batch(
            [
                cell.patch[:, top : top + side_px, left : left + side_px]
                for cell, (top, left) in zip(cells, corners, strict=True)
            ],
            np.stack([cell.levels for cell in cells]),
            np.array([(cell.is_infected, cell.stage) for cell in cells], np.float32),
        )

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        logits = outputs.flatten(1)
        if outputs.requires_grad:
            self._remember_mistakes(logits[:, 0].sigmoid().tolist())
        softened = targets[:, 0] * (1 - LABEL_SMOOTHING) + LABEL_SMOOTHING / 2
        stage_loss = functional.cross_entropy(
            logits[:, 1:], targets[:, 1].long(), ignore_index=NO_STAGE, reduction="sum"
        )
        infection_loss = functional.binary_cross_entropy_with_logits(logits[:, 0], softened)
        return infection_loss + 0.2 * stage_loss / len(targets)

    def _remember_mistakes(self, scores: list[float]) -> None:
        """Look-alikes are rare, so the healthy cells lately misjudged are drawn more often."""
        for cell, score in zip(self._drawn, scores, strict=True):
            if score >= 2 * HARD_NEGATIVE_SCORE and not cell.is_infected and cell not in self._hard:
                self._hard.append(cell)
        del self._hard[: -min(round(RECENT_MISTAKES * len(self._uninfected)) + 1, MAX_HARD)]

    def _keep(self, patch: Patch, levels: NDArray[np.float32], class_name: str) -> None:
        is_infected = class_name != UNINFECTED
        cell = Cell(patch, levels, is_infected, self._stages.get(class_name, NO_STAGE))
        (self._infected if is_infected else self._uninfected).append(cell)

    def _cut_out(self, capture: Capture) -> tuple[Patch, NDArray[np.float32]]:
        imaging = self._parameters.imaging
        if self._stack:
            patches = FieldPatches(capture, imaging, self._stack, side_px=self._patch_px, bytes_=0)
            (patch,) = patches.cut(capture, np.array([[patches.width / 2, patches.height / 2]]))
            return patch, patches.levels
        view = imaging.view(capture, None)
        square = square_of_cut_out(view, self._parameters, side_px=self._patch_px)
        levels = square.mean(axis=(1, 2))
        return compact(square, levels), levels

    def _add_field(
        self, field: LabelledField, labels: list[Label], capture: Capture, rng: np.random.Generator
    ) -> None:
        imaging = self._parameters.imaging
        if not self._stack:
            try:
                scale = field_scale(imaging.view(capture, None), self._parameters.cell_px)
            except UnsuitableError:
                # Too few cells to measure: the field is like the others, and its labels count.
                scale = imaging.scale
            imaging = imaging.model_copy(update={"scale": scale})
        patches = FieldPatches(
            capture, imaging, self._stack, side_px=self._patch_px, bytes_=self._bytes_per_field
        )
        self._fields.append((field, patches))
        if not patches.is_whole:
            labels = _balanced(labels, patches.max_patches * 2 // 3, rng)
        cut = patches.cut(capture, _places(labels) / patches.scale)
        for patch, label in zip(cut, labels, strict=True):
            self._keep(patch, patches.levels, label.class_name)


def _places(labels: Sequence[Label]) -> NDArray[np.float64]:
    return np.array([(label.x, label.y) for label in labels], float).reshape(-1, 2)


def _balanced(labels: list[Label], count: int, rng: np.random.Generator) -> list[Label]:
    """A random `count` of the labels, with up to half of the room kept for infected cells."""
    shuffled = [labels[index] for index in rng.permutation(len(labels))]
    infected = [label for label in shuffled if label.class_name != UNINFECTED][: count // 2]
    uninfected = [label for label in shuffled if label.class_name == UNINFECTED]
    return infected + uninfected[: count - len(infected)]
