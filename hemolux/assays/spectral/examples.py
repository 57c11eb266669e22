"""The cells that a spectral model learns from, found as they will be in use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hemolux.assays.labelling import judge_candidates
from hemolux.assays.malaria.thin_scores import INFECTED_CLASSES
from hemolux.assays.spectral.classifier import (
    SIDE_PX,
    SpectralClassifier,
    boxes_of,
    quality_of,
    usual_cell,
)
from hemolux.assays.spectral.field import CELL_PX
from hemolux.detect.quality import Quality
from hemolux.errors import TrainingError, UnsuitableError
from hemolux.fields import Finding, LabelledField
from hemolux.learning.patches import MEMORY_BYTES
from hemolux.optics.geometry import TURNS_AND_FLIPS
from hemolux.progress import OnProgress, Progress

JITTER_PX = 1
MIN_CELLS = 10


@dataclass(frozen=True)
class Examples:
    """Squares of cells, and for each field its bright levels, its usual cell and its quality."""

    squares: list[NDArray[np.float16]]
    is_infected: NDArray[np.bool_]
    levels: NDArray[np.float64]
    usual_cells: NDArray[np.float32]
    qualities: list[Quality]
    scale: float

    def batch(self, rng: np.random.Generator, chosen: NDArray[np.intp]) -> NDArray[np.float16]:
        """Shifted, turned and flipped. The light of every mode is the same from all sides."""
        corners = rng.integers(2 * JITTER_PX + 1, size=(len(chosen), 2)).tolist()
        batch = np.stack(
            [
                self.squares[index][:, top : top + SIDE_PX, left : left + SIDE_PX]
                for index, (top, left) in zip(chosen, corners, strict=True)
            ]
        )
        is_flipped, turns = divmod(int(rng.integers(len(TURNS_AND_FLIPS))), 4)
        return np.rot90(batch[..., ::-1] if is_flipped else batch, turns, axes=(2, 3)).copy()


def read_examples(
    classifier: SpectralClassifier,
    fields: Sequence[LabelledField],
    on_progress: OnProgress,
    *,
    min_cells: int = MIN_CELLS,
) -> Examples:
    """A found cell with no infected or unsure label is healthy, as a white cell is."""
    rng, side_px = np.random.default_rng(0), SIDE_PX + 2 * JITTER_PX
    squares: list[NDArray[np.float16]] = []
    targets, traits = [], []
    for done, labelled in enumerate(fields, 1):
        try:
            field = classifier.field(labelled.open(), noise=rng)
            traits.append((field.levels, usual_cell(field), quality_of(field)))
        except UnsuitableError as error:
            raise TrainingError(f"{labelled.name}: {error}") from error
        boxes = boxes_of(field).tolist()
        places = {Finding("", x, y, w, h, 0): place for place, (x, y, w, h) in enumerate(boxes)}
        radius_px = CELL_PX * field.scale / 2
        pairs = judge_candidates(
            list(places), labelled.labels, INFECTED_CLASSES, radius_px=radius_px
        )
        room = max(MEMORY_BYTES // len(fields) // (2 * len(field.planes) * side_px**2), 2)
        infected, healthy = (
            rng.permutation([places[cell] for cell, label in pairs if bool(label) == kind])
            for kind in (True, False)
        )
        infected = infected[: max(room // 2, room - len(healthy))]
        kept = np.r_[infected, healthy[: room - len(infected)]].astype(np.intp)
        squares += list(field.squares(side_px, kept).astype(np.float16, order="C"))
        targets.append(np.arange(len(kept)) < len(infected))
        on_progress(Progress("Reading fields", done, len(fields)))
    is_infected = np.concatenate(targets)
    if min(count := int(is_infected.sum()), len(is_infected) - count) < min_cells:
        raise TrainingError(
            f"Training needs two classes, with at least {min_cells} cells of each. The cells "
            f"found have {count} infected and {len(is_infected) - count} uninfected labels."
        )
    levels, usual_cells, qualities = zip(*traits, strict=True)
    return Examples(
        squares, is_infected, np.array(levels), np.array(usual_cells), list(qualities), field.scale
    )
