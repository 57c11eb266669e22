"""What cells look like under this light, learned from the clearest ones in the image itself."""

import numpy as np

from hemolux.detect.cell_edges import (
    TINY,
    WORKING_RADIUS_PX,
    Edges,
    Floats,
    Vectors,
    ring_votes,
    sample,
    vote_peaks,
)
from hemolux.detect.cell_outlines import RAYS, Outlines, fit_outlines

_MIN_VOTE = 0.2
_MIN_SCORE = 0.6
_MAX_EXAMPLES = 1000
# A mottled background has round patches too, but their edges are like those all around them.
_MIN_PROMINENCE = 3.5
_FAINT_SHARE = 0.15
_ACROSS_PX = np.arange(-3, 4, dtype=np.float32)
_PORTRAIT_RADII = np.array([0.3, 0.6, 0.85, 1.1, 1.3], np.float32)


def find_examples(edges: Edges) -> Outlines:
    """Cells that are beyond doubt whatever their polarity. Noise gives none."""
    (votes,) = ring_votes(edges.normals**2, (0.95 * WORKING_RADIUS_PX,), order=2)
    centres, heights = vote_peaks(votes, at_least=_MIN_VOTE)
    centres = centres[np.argsort(-heights)[:_MAX_EXAMPLES]]
    outlines = fit_outlines(edges.normals, centres, polarity=0)
    outlines = outlines.select(outlines.score > _MIN_SCORE)
    return outlines.select(prominence(edges, outlines) > _MIN_PROMINENCE)


def prominence(edges: Edges, outlines: Outlines) -> Floats:
    """How many times stronger each rim is than the quiet places in and around it."""
    rim = np.median(sample(edges.strength, outlines.points), axis=1)
    offsets = np.outer(RAYS, np.arange(2, 18, 2, dtype=np.float32)).ravel()
    around = np.sort(sample(edges.strength, outlines.centres[:, None] + offsets))
    return rim / (around[:, len(offsets) // 5] + 1e-3 * rim + TINY)


def orient_normals(edges: Edges, examples: Outlines) -> tuple[Vectors, float]:
    """Turn normals out of cells, and fade those far fainter than the examples' rims.

    Also returns the polarity: 1 if a cell's edge is one step, alike on every side, and 0 for a
    relief or a bright rim, whose normals may point either way.
    """
    outward = (sample(edges.gradients, examples.points) * RAYS.conj()).real
    signature = np.median(outward.mean(axis=2), axis=1)
    agreement = np.median(np.sign(np.tensordot(signature, outward, 1)).mean(axis=1))
    across = sample(edges.pixels, examples.points[..., None] + RAYS[:, None] * _ACROSS_PX)
    profile = np.median(np.tensordot(signature, across - across[..., :1], 1), axis=(0, 1))
    step_share = abs(profile[-1]) / (np.ptp(profile) + TINY)
    polarity = np.interp(agreement, (0.3, 0.7), (0, 1)) * np.interp(
        step_share, (0.45, 0.65), (0, 1)
    )
    gradient = sum(weight * plane for weight, plane in zip(signature, edges.gradients, strict=True))
    faint = _FAINT_SHARE * np.median(sample(edges.strength, examples.points))
    weights = edges.strength**2
    weights /= weights + faint**2
    normals = edges.normals * np.copysign(weights, (edges.normals.conj() * gradient).real)
    return normals, float(polarity)


def likeness(reduced: Floats, outlines: Outlines, examples: Outlines) -> Floats:
    """Each outline's correlation with the average example. A gap between cells has none."""
    average = _portraits(reduced, examples).mean(axis=1)
    return np.einsum("cnp,cp->n", _portraits(reduced, outlines), average) / np.linalg.norm(average)


def _portraits(reduced: Floats, outlines: Outlines) -> Floats:
    """Channels × outlines × places in and around each, free of brightness and contrast."""
    offsets = np.hstack([outlines.radii * share * RAYS for share in _PORTRAIT_RADII])
    values = sample(reduced, outlines.centres[:, None] + offsets)
    values -= values.mean(axis=2, keepdims=True)
    return values / (np.linalg.norm(values, axis=(0, 2), keepdims=True) + TINY)
