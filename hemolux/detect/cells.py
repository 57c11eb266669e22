"""Finds the red cells of a thin film from their round edges, under any light, untrained."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hemolux.detect.cell_edges import (
    WORKING_DIAMETER_PX,
    WORKING_RADIUS_PX,
    Edges,
    Floats,
    Vectors,
    find_edges,
    reduce_image,
    ring_votes,
    sample,
    vote_peaks,
)
from hemolux.detect.cell_outlines import RAY_COUNT, RAYS, Outlines, fit_outlines, separate_cells

__all__ = ["WORKING_DIAMETER_PX", "Cells", "cell_masks", "estimate_cell_diameter_px", "find_cells"]

_CLEAR_VOTE = 0.38
_CANDIDATE_VOTE = 0.13
_CLEAR_SCORE = 0.65
_MIN_CONTRAST_SHARE = 0.2
_RINGS = (0.9, 1.3)

_TRIAL_DIAMETERS_PX = np.geomspace(14, 150, 8)
_TRIAL_SIDE_CELLS = 32
_MIN_CLEAR_CELLS = 3
_MIN_CLEAR_COVER = 0.02


@dataclass(frozen=True)
class Cells:
    """One row per cell, in pixels from the image's top-left corner.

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
    """Find each red cell of a channels × rows × columns image once."""
    edges = find_edges(reduce_image(image, diameter_px / WORKING_DIAMETER_PX))
    outlines = _outline_cells(edges)
    rows, columns = edges.strength.shape
    points = outlines.points
    points = points.real * (image.shape[2] / columns) + 1j * points.imag * (image.shape[1] / rows)
    left, right = points.real.min(axis=1), points.real.max(axis=1)
    top, bottom = points.imag.min(axis=1), points.imag.max(axis=1)
    x = ((left + right) / 2).clip(0.5, image.shape[2] - 0.5)
    y = ((top + bottom) / 2).clip(0.5, image.shape[1] - 0.5)
    radii_px = _radii(points - (x + 1j * y)[:, None])
    return Cells(x, y, right - left, bottom - top, radii_px, outlines.score)


def estimate_cell_diameter_px(image: NDArray[Any]) -> float | None:
    """The usual red cell's diameter, from 14 to 150 px, or None if the image shows no cells."""
    diameter_px = max(_ring_cover(image, trial) for trial in _TRIAL_DIAMETERS_PX)[1]
    for _ in range(2):
        middle = _middle(image, diameter_px)
        cells = find_cells(middle, diameter_px=diameter_px)
        clear = cells[cells.score > _CLEAR_SCORE]
        cover = np.pi / 4 * (clear.width * clear.height).sum() / middle[0].size
        if len(clear) < _MIN_CLEAR_CELLS or cover < _MIN_CLEAR_COVER:
            return None
        diameter_px = float(np.median(np.sqrt(clear.width * clear.height)))
    return diameter_px


def cell_masks(cells: Cells, *, side_px: float, size: int) -> NDArray[np.bool_]:
    """Each cell's own pixels, cells × size × size, in a square of `side_px` centred on it."""
    steps = (np.arange(size) + 0.5 - size / 2) * (side_px / size)
    offsets = (steps + 1j * steps[:, None]).ravel()
    rays_apart = np.abs(np.angle(offsets * RAYS.conj()[:, None])) * (RAY_COUNT / (2 * np.pi))
    reach = cells.radii_px @ (1 - rays_apart).clip(min=0).astype(np.float32)
    return (reach >= np.abs(offsets).astype(np.float32)).reshape(len(cells), size, size)


def _outline_cells(edges: Edges) -> Outlines:
    radii = tuple(WORKING_RADIUS_PX * ring for ring in _RINGS)
    votes = ring_votes(edges.normals**2, radii, order=2)
    clear, heights = vote_peaks(votes[0], at_least=_CLEAR_VOTE)
    normals, polarity, contrast = edges.normals, 0.0, np.inf
    if len(clear):
        clear = clear[np.argsort(-heights)[: len(clear) // 2 + 1][:500]]
        normals, polarity, contrast = _orient(edges, clear)
        votes += polarity * 0.7 * (ring_votes(normals, radii, order=1) - votes)
    centres = np.concatenate([vote_peaks(plane, at_least=_CANDIDATE_VOTE)[0] for plane in votes])
    outlines = fit_outlines(normals, centres, polarity=polarity)
    strength = sample(edges.strength, outlines.points).mean(axis=1)
    outlines = outlines.select(strength > _MIN_CONTRAST_SHARE * contrast)
    return separate_cells(outlines, edges.strength.shape)


def _orient(edges: Edges, clear: Vectors) -> tuple[Vectors, float, float]:
    """Learn from the clearest cells which way is out, how surely, and their edges' strength."""
    points = fit_outlines(edges.normals, clear, polarity=0).points
    outward = (sample(edges.gradients, points) * RAYS.conj()).real
    signature = np.median(outward.mean(axis=2), axis=1)
    agreement = np.sign(np.tensordot(signature, outward, 1)).mean()
    gradient = sum(weight * plane for weight, plane in zip(signature, edges.gradients, strict=True))
    normals = edges.normals * np.sign((edges.normals.conj() * gradient).real)
    polarity = float(np.interp(agreement, (0.3, 0.7), (0, 1)))
    return normals, polarity, float(np.median(sample(edges.strength, points).mean(axis=1)))


def _radii(points: Vectors) -> Floats:
    """Outlines around the origin, resampled along the rays."""
    angles = np.angle(points) % (2 * np.pi)
    angles, distances = (
        np.concatenate([angles - 2 * np.pi, angles, angles + 2 * np.pi], axis=1),
        np.tile(np.abs(points), 3),
    )
    # Far apart on one axis, all the outlines can be interpolated in one call.
    starts = 20.0 * np.arange(len(points))[:, None]
    wanted = starts + np.angle(RAYS) % (2 * np.pi)
    if not len(points):
        return wanted.astype(np.float32)
    order = np.argsort(angles, axis=1)
    known = starts + np.take_along_axis(angles, order, 1)
    return np.interp(wanted, known.ravel(), np.take_along_axis(distances, order, 1).ravel()).astype(
        np.float32
    )


def _middle(image: NDArray[Any], diameter_px: float) -> NDArray[Any]:
    side = round(_TRIAL_SIDE_CELLS * diameter_px)
    top, left = (max(0, (length - side) // 2) for length in image.shape[1:])
    return image[:, top : top + side, left : left + side]


def _ring_cover(image: NDArray[Any], trial_px: float) -> tuple[float, float]:
    """The largest share of the image in clear rings of about this diameter, and their diameter."""
    edges = find_edges(reduce_image(_middle(image, trial_px), trial_px / WORKING_DIAMETER_PX))
    sizes = (0.92, 1.08)
    votes = ring_votes(edges.normals**2, tuple(WORKING_RADIUS_PX * s for s in sizes), order=2)
    return max(
        (
            float((vote_peaks(plane, at_least=0.3)[1] - 0.3).sum()) * size**2 / plane.size,
            float(trial_px * size),
        )
        for size, plane in zip(sizes, votes, strict=True)
    )
