"""Finds the red cells of a thin film from their round edges, under any light, untrained."""

from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hemolux.detect.cell_edges import (
    WORKING_DIAMETER_PX,
    WORKING_RADIUS_PX,
    Floats,
    Vectors,
    find_edges,
    reduce_image,
    ring_votes,
    vote_peaks,
)
from hemolux.detect.cell_examples import find_examples, likeness, orient_normals, prominence
from hemolux.detect.cell_outlines import RAY_COUNT, RAYS, Outlines, fit_outlines, separate_cells
from hemolux.detect.graphs import in_parallel

__all__ = ["WORKING_DIAMETER_PX", "Cells", "cell_masks", "estimate_cell_diameter_px", "find_cells"]

_RING_RADII_PX = (0.95 * WORKING_RADIUS_PX, 1.28 * WORKING_RADIUS_PX)
_MIN_VOTE = 0.08
_SIGNED_VOTE_SHARE = 0.7
# More than a straight edge, such as an eyepiece's, gives to an outline that touches it.
_MIN_SCORE = 0.28
# A clear outline is enough by itself; a partial one must also look like the other cells.
_MIN_SCORE_PLUS_LIKENESS = 0.6

_TRIAL_DIAMETERS_PX = np.geomspace(15, 140, 8)
_TRIAL_SIDE_CELLS = 32
# A thick film's white cells are round too, but neither cover this much nor are this many.
_MIN_COVER = 0.09
_MIN_COUNT = 3
_MIN_SPARSE_COUNT = 16
_SPARSE_PROMINENCE = 6


@dataclass(frozen=True)
class Cells:
    """One row per cell, in pixels from the image's top-left corner.

    The box is that of the part of the cell inside the image, and (x, y) is its middle.
    `radii_px` is the outline: its distance from (x, y) at equal angles from +x towards +y.
    `score`, up to 1, is the share of the outline that lies on a clear edge.
    """

    x: Floats
    y: Floats
    width: Floats
    height: Floats
    radii_px: Floats
    score: Floats

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, which: slice | NDArray[np.bool_] | NDArray[np.intp]) -> "Cells":
        return Cells(**{name: values[which] for name, values in vars(self).items()})


def find_cells(image: NDArray[Any], *, diameter_px: float) -> Cells:
    """Find each red cell of a channels × rows × columns image once.

    Pass an image reduced to `WORKING_DIAMETER_PX` to skip the resampling. On tiles, overlap by
    three diameters. White cells are found too; the classifier must tell them apart.
    """
    reduced = reduce_image(image, diameter_px / WORKING_DIAMETER_PX)
    outlines = _outline_cells(reduced)
    rows, columns = reduced.shape[1:]
    height, width = image.shape[1:]
    points = outlines.points
    points = points.real * (width / columns) + 1j * points.imag * (height / rows)
    left, right = points.real.min(axis=1).clip(0, width), points.real.max(axis=1).clip(0, width)
    top, bottom = points.imag.min(axis=1).clip(0, height), points.imag.max(axis=1).clip(0, height)
    x, y = (left + right) / 2, (top + bottom) / 2
    radii_px = _radii(points - (x + 1j * y)[:, None])
    return Cells(x, y, right - left, bottom - top, radii_px, outlines.score)


def estimate_cell_diameter_px(image: NDArray[Any]) -> float | None:
    """The usual red cell's diameter, from 14 to 150 px, or None if the image shows no cells."""
    surveys = in_parallel(partial(_survey, image), _TRIAL_DIAMETERS_PX.tolist())
    best = max(surveys, key=attrgetter("merit"))
    if not _survey(image, best.diameter_px).shows_cells:
        return None
    # The survey is drawn towards its trial diameter, as it cannot tell a rim's two sides apart.
    diameter_px = best.diameter_px
    for _ in range(2):
        cells = find_cells(_middle(image, diameter_px), diameter_px=diameter_px)
        if not len(cells):
            return None
        clearest = cells[cells.score >= np.median(cells.score)]
        diameter_px = float(2 * np.median(clearest.radii_px.mean(axis=1)))
    return diameter_px


def cell_masks(cells: Cells, *, side_px: float, size: int) -> NDArray[np.bool_]:
    """Each cell's own pixels, cells × size × size, in a square of `side_px` centred on it."""
    steps = (np.arange(size) + 0.5 - size / 2) * (side_px / size)
    offsets = (steps + 1j * steps[:, None]).ravel()
    rays_apart = np.abs(np.angle(offsets * RAYS.conj()[:, None])) * (RAY_COUNT / (2 * np.pi))
    reach = cells.radii_px @ (1 - rays_apart).clip(min=0).astype(np.float32)
    return (reach >= np.abs(offsets).astype(np.float32)).reshape(len(cells), size, size)


def _outline_cells(reduced: Floats) -> Outlines:
    edges = find_edges(reduced)
    examples = find_examples(edges)
    if not len(examples):
        return examples
    examples = examples.select(examples.score >= np.median(examples.score))
    normals, polarity = orient_normals(edges, examples)
    votes = ring_votes(normals**2, _RING_RADII_PX, order=2)
    votes += polarity * _SIGNED_VOTE_SHARE * (ring_votes(normals, _RING_RADII_PX, order=1) - votes)
    centres = np.concatenate([vote_peaks(plane, at_least=_MIN_VOTE)[0] for plane in votes])
    candidates = fit_outlines(normals, centres, polarity=polarity)
    cells = separate_cells(candidates, normals.shape, polarity=polarity)
    evidence = cells.score / cells.visible_share(normals.shape)
    evidence += likeness(reduced, cells, examples).clip(min=0)
    return cells.select((cells.score > _MIN_SCORE) & (evidence > _MIN_SCORE_PLUS_LIKENESS))


def _radii(points: Vectors) -> Floats:
    """Outlines around the origin, resampled along the rays."""
    following = np.roll(points, -1, axis=1)
    # Each ray leaves through the side whose ends lie before and after it.
    turned = np.angle(points).astype(np.float32)[:, None] - np.angle(RAYS)[:, None]
    side = (turned % np.float32(2 * np.pi)).argmax(axis=2)
    start, end = (np.take_along_axis(ends, side, 1) * RAYS.conj() for ends in (points, following))
    share = (-start.imag / np.maximum(end.imag - start.imag, 1e-6)).clip(0, 1)
    return np.abs(start + share * (end - start))


class _Survey(NamedTuple):
    diameter_px: float
    merit: float
    shows_cells: bool


def _survey(image: NDArray[Any], trial_px: float) -> _Survey:
    """Measure the clear cells of about this diameter in the middle of the image."""
    scale = float(trial_px) / WORKING_DIAMETER_PX
    edges = find_edges(reduce_image(_middle(image, trial_px), scale))
    cells = separate_cells(find_examples(edges), edges.strength.shape, polarity=1)
    if len(cells) < _MIN_COUNT:
        return _Survey(trial_px, 0, shows_cells=False)
    radius_px = float(np.median(cells.radii.mean(axis=1)))
    cover = len(cells) * np.pi * radius_px**2 / edges.strength.size
    merit = float(cover * np.mean(cells.score**4))  # Clumps pass for large cells, but poor ones.
    many = np.count_nonzero(prominence(edges, cells) > _SPARSE_PROMINENCE) >= _MIN_SPARSE_COUNT
    return _Survey(2 * radius_px * scale, merit, shows_cells=bool(cover >= _MIN_COVER or many))


def _middle(image: NDArray[Any], diameter_px: float) -> NDArray[Any]:
    side = round(_TRIAL_SIDE_CELLS * diameter_px)
    top, left = (max(0, (length - side) // 2) for length in image.shape[1:])
    return image[:, top : top + side, left : left + side]
