"""Outlines around candidate centres, and which of them are separate cells."""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from hemolux.detect.cell_edges import WORKING_RADIUS_PX, Floats, Vectors, sample

RAY_COUNT = 24
RAYS: Vectors = np.exp(2j * np.pi * np.arange(RAY_COUNT) / RAY_COUNT).astype(np.complex64)
_STEPS_PX = np.arange(3, 14, dtype=np.float32)

# Shapes to try, with sizes relative to the usual cell. P. vivax swells its host by half.
_SIZES = (0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.32, 1.45, 1.6)
_ELONGATIONS = (1.22, 1.5)
# Costs, in units of support, keep a pallor or a pair of cells from passing for one cell.
_SMALL_COST = 0.8
_LARGE_COST = 0.2
_ELONGATION_COST = 0.15
_SLACK_COST = 0.25

_MIN_OWN_SUPPORT = 0.2
# As a share of the better cell's radius.
_MIN_SEPARATION = 0.9
# A cell accounts for edges this far beyond its outline. A bright rim has a second edge there.
_RIM_MARGIN_PX, _STEP_MARGIN_PX = 3.0, 0.5
_BATCH = 512


@dataclass(frozen=True)
class Outlines:
    """Star-shaped outlines in working pixels. `support` is the evidence on each ray, up to 1."""

    centres: Vectors
    radii: Floats  # outlines × rays
    support: Floats  # outlines × rays
    score: Floats

    def __len__(self) -> int:
        return len(self.centres)

    @property
    def points(self) -> Vectors:
        return self.centres[:, None] + self.radii * RAYS

    def visible_share(self, shape: tuple[int, ...]) -> Floats:
        """How much of each outline is in the image. A sliver still needs half a cell's evidence."""
        points = self.points
        inside = (points.real > 1) & (points.real < shape[1] - 1)
        inside &= (points.imag > 1) & (points.imag < shape[0] - 1)
        return inside.mean(axis=1, dtype=np.float32).clip(min=0.5)

    def select(self, which: NDArray[np.bool_] | NDArray[np.intp]) -> "Outlines":
        return Outlines(
            self.centres[which], self.radii[which], self.support[which], self.score[which]
        )


def fit_outlines(normals: Vectors, centres: Vectors, *, polarity: float) -> Outlines:
    """Fit an ellipse near each centre, then let each ray settle on the edge beside it.

    `polarity`, 0 to 1, is how far `normals` can be trusted to point out of cells.
    """
    batches = np.array_split(centres, len(centres) // _BATCH + 1)
    fits = [_fit_batch(normals, batch, polarity) for batch in batches]
    return Outlines(centres, *(np.concatenate(part) for part in zip(*fits, strict=True)))


def _fit_batch(
    normals: Vectors, centres: Vectors, polarity: float
) -> tuple[Floats, Floats, Floats]:
    crossing = sample(normals, centres[:, None, None] + RAYS[:, None] * _STEPS_PX)
    crossing *= RAYS.conj()[:, None]
    outward, sideways = crossing.real, crossing.imag
    evidence = np.abs(outward) - 0.6 * np.abs(sideways)
    evidence = np.where(outward > 0, evidence, evidence - 1.3 * polarity * np.abs(outward))
    shapes, weights, costs = _ellipses()
    fits = evidence.reshape(len(centres), len(weights)) @ weights - costs
    best = fits.argmax(axis=1)
    ellipse = shapes[best]

    nearest = np.rint(ellipse - _STEPS_PX[0]).astype(np.intp).clip(1, len(_STEPS_PX) - 2)
    nearest += np.arange(ellipse.size).reshape(ellipse.shape) * len(_STEPS_PX)
    beside = nearest + np.arange(-1, 2)[:, None, None]
    found = evidence.take(beside)
    shifts = _STEPS_PX[beside % len(_STEPS_PX)] - ellipse
    support = (found - _SLACK_COST * (np.abs(shifts) - 0.5).clip(min=0)).max(axis=0)
    pull = found.clip(min=0) ** 2
    shift = (pull * shifts).sum(axis=0) / (pull.sum(axis=0) + 0.1)
    radii = ellipse + (2 * shift + np.roll(shift, 1, axis=1) + np.roll(shift, -1, axis=1)) / 4
    return radii, support, support.mean(axis=1) - costs[best]


def separate_cells(outlines: Outlines, shape: tuple[int, ...], *, polarity: float) -> Outlines:
    """Keep, best first, each outline with enough edge that no better cell accounts for."""
    outlines = outlines.select(np.argsort(-outlines.score, kind="stable"))
    points = outlines.points
    middles = points.mean(axis=1) * 2 - outlines.centres
    tree = KDTree(np.column_stack([middles.real, middles.imag]))
    better, worse = tree.query_pairs(2.6 * WORKING_RADIUS_PX, output_type="ndarray").T
    needed = _MIN_OWN_SUPPORT * outlines.visible_share(shape)
    margin_px = _RIM_MARGIN_PX + polarity * (_STEP_MARGIN_PX - _RIM_MARGIN_PX)
    cost = outlines.support.mean(axis=1) - outlines.score
    own = outlines.support.clip(min=0)
    kept = np.zeros(len(points), bool)
    undecided = np.ones(len(points), bool)
    # Each round settles every outline that no undecided better one could touch.
    while (undecided := undecided & (own.mean(axis=1) - cost > needed)).any():
        live = undecided[better] & undecided[worse]
        better, worse = better[live], worse[live]
        winners = undecided.copy()
        winners[worse] = False
        kept |= winners
        undecided &= ~winners
        winner, rival = better[winners[better]], worse[winners[better]]
        distance, reach = _distance_and_reach(outlines, winner, middles[rival, None])
        undecided[rival[(distance < _MIN_SEPARATION * reach)[:, 0]]] = False
        winner, rival = winner[undecided[rival]], rival[undecided[rival]]
        distance, reach = _distance_and_reach(outlines, winner, points[rival])
        pair, ray = np.nonzero(distance < reach + margin_px)
        own[rival[pair], ray] = 0
    return outlines.select(kept)


def _distance_and_reach(
    outlines: Outlines, which: NDArray[np.intp], points: Vectors
) -> tuple[Floats, Floats]:
    """How far each row of points is from its outline's centre, and the outline that way."""
    offsets = points - outlines.centres[which, None]
    ray = np.rint(np.angle(offsets) * (RAY_COUNT / (2 * np.pi))).astype(np.intp)
    return np.abs(offsets), outlines.radii[which[:, None], ray]


@cache
def _ellipses() -> tuple[Floats, Floats, Floats]:
    """Each shape's radii, the weights that average evidence along it, and its oddness."""
    forms = [(1.0, 0.0), *product(_ELONGATIONS, np.arange(6) * np.pi / 6)]
    shifts = [0, *RAYS[::4] * 1.1]
    shapes, costs = [], []
    for size, (elongation, tilt), shift in product(_SIZES, forms, shifts):
        turned = RAYS * np.exp(-1j * tilt)
        squeeze = np.sqrt(turned.real**2 / elongation + turned.imag**2 * elongation)
        shapes.append(WORKING_RADIUS_PX * size / squeeze + (RAYS * np.conj(shift)).real)
        costs.append(
            _SMALL_COST * max(0.9 - size, 0)
            + _LARGE_COST * max(size - 1.1, 0)
            + _ELONGATION_COST * (elongation - 1)
        )
    radii = np.array(shapes, np.float32).clip(_STEPS_PX[0], _STEPS_PX[-1])
    weights = np.exp(-0.5 * ((radii[..., None] - _STEPS_PX) / 0.6) ** 2)
    weights /= weights.sum(axis=2, keepdims=True) * RAY_COUNT
    weights[weights < 1e-6] = 0  # Denormal numbers would slow the product down.
    return radii, weights.reshape(len(radii), -1).T.copy(), np.array(costs, np.float32)
