"""Paper 003's classifier: pixel selection, scaling, and balanced L2 logistic regression."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from hemolux.learning.mislabelling import Indices

Matrix = NDArray[np.float32]

C_GRID = tuple(np.logspace(-5, 1, 13).tolist())
_TOLERANCE = 1e-3
_NEWTON_STEPS = 25
_CONJUGATE_STEPS = 8
_PRECONDITIONED_AXES = 64
_RANKED_PIXELS = 2048


def separation(patterns: Matrix, labels: Indices) -> Matrix:
    """|2U / (nA·nB) − 1| of each pixel, with Mann and Whitney's U, for its most distinct class."""
    from scipy.stats import rankdata

    members = (labels == np.unique(labels)[:, None]).astype(float)
    inside = members.sum(axis=1, keepdims=True)
    blocks = np.split(patterns, range(_RANKED_PIXELS, patterns.shape[1], _RANKED_PIXELS), axis=1)
    u = np.hstack([members @ rankdata(block, axis=0) for block in blocks])
    u -= inside * (inside + 1) / 2
    return np.abs(2 * u / (inside * (len(labels) - inside)) - 1).max(axis=0).astype(np.float32)


def fit_linear(
    patterns: Matrix, labels: Indices, inverse_strengths: Sequence[float], max_pixels: int
) -> NDArray[np.float64]:
    """For each C, margins × (weights of the unscaled pixels, then the intercept).

    Two classes have one margin. More have one each, against the rest.
    """
    pixels = patterns.shape[1]
    kept = np.arange(pixels)
    if pixels > max_pixels:
        kept = np.sort(np.argsort(-separation(patterns, labels))[:max_pixels])
        patterns = patterns[:, kept]
    mean, spread = patterns.mean(axis=0), patterns.std(axis=0)
    spread[spread == 0] = np.inf
    inputs = np.ones((len(patterns), len(kept) + 1), np.float32)
    np.divide(patterns - mean, spread, out=inputs[:, :-1])

    counts = np.bincount(labels)
    favoured = np.arange(len(counts)) if len(counts) > 2 else np.array([1])
    signs = np.where(labels[:, None] == favoured, 1, -1).astype(np.float32)
    balance = (len(labels) / (len(counts) * counts[labels])).astype(np.float32)[:, None]
    ridges = np.repeat(np.reciprocal(inverse_strengths), len(favoured)).astype(np.float32)
    solved = _newton(inputs, np.tile(signs, len(inverse_strengths)), balance, ridges).T

    weights = np.zeros((len(solved), pixels + 1))
    weights[:, kept] = solved[:, :-1] / spread
    weights[:, -1] = solved[:, -1] - weights[:, kept] @ mean
    return weights.reshape(len(inverse_strengths), len(favoured), -1)


def logits_of(margins: NDArray[np.floating]) -> NDArray[np.floating]:
    """A column for each class."""
    return np.hstack([np.zeros_like(margins), margins]) if margins.shape[1] == 1 else margins


def linear_classes(weights: NDArray[np.float64], patterns: Matrix) -> Indices:
    margins = patterns @ weights[:, :-1].T.astype(np.float32) + weights[:, -1]
    return np.asarray(logits_of(margins).argmax(axis=1))


def principal_axes(rows: Matrix, count: int) -> tuple[Matrix, Matrix]:
    """The leading right singular vectors as columns, and their squared singular values."""
    sketch = np.random.default_rng(0).standard_normal((len(rows), count + 8), np.float32)
    for _ in range(2):
        basis = np.linalg.qr(rows.T @ sketch).Q
        sketch = rows @ basis
    energies, turn = np.linalg.eigh(sketch.T @ sketch)
    return (basis @ turn)[:, ::-1][:, :count], energies[::-1][:count].clip(min=0)


def _newton(inputs: Matrix, signs: Matrix, balance: Matrix, ridges: Matrix) -> Matrix:
    """One problem for each column of `signs`. Together they read the inputs no more than one."""
    axes, energies = principal_axes(inputs, _PRECONDITIONED_AXES)
    solved = np.zeros((inputs.shape[1], len(ridges)), np.float32)
    weights: Matrix = solved.copy()
    margins, active = np.zeros_like(signs), np.flatnonzero(ridges)
    enough = _TOLERANCE * np.linalg.norm(inputs.T @ (balance * signs) / 2, axis=0)
    for _ in range(_NEWTON_STEPS):
        doubt = expit(-signs * margins)
        descent = inputs.T @ (balance * signs * doubt) - ridges * weights
        left = np.linalg.norm(descent, axis=0) > enough[active]
        if not left.any():
            break
        active, ridges, signs = active[left], ridges[left], signs[:, left]
        doubt, descent = doubt[:, left], descent[:, left]
        weights, margins = weights[:, left], margins[:, left]
        curvature = np.asarray(balance * doubt * (1 - doubt), np.float32)
        step = _newton_step(inputs, curvature, ridges, descent, axes, energies)
        moved = inputs @ step
        before = _loss(signs * margins, weights, balance, ridges)
        for _ in range(12):
            is_worse = _loss(signs * (margins + moved), weights + step, balance, ridges) > before
            if not is_worse.any():
                break
            step[:, is_worse] /= 2
            moved[:, is_worse] /= 2
        weights, margins = weights + step, margins + moved
        solved[:, active] = weights
    return solved


def _loss(agreement: Matrix, weights: Matrix, balance: Matrix, ridges: Matrix) -> Matrix:
    misfit = np.log1p(np.exp(-np.abs(agreement))) - agreement.clip(max=0)
    return np.asarray(
        (balance * misfit).sum(axis=0, dtype=float) + ridges * (weights**2).sum(0) / 2
    )


def _newton_step(
    inputs: Matrix, curvature: Matrix, ridges: Matrix, rest: Matrix, axes: Matrix, energies: Matrix
) -> Matrix:
    """Conjugate gradients, with the few axes in which neighbouring pixels agree evened out."""
    stiffness = energies[:, None] * curvature.mean(axis=0) + ridges
    tiny = np.finfo(np.float32).tiny
    step, direction, last = np.zeros_like(rest), np.zeros_like(rest), np.ones_like(ridges)
    for _ in range(_CONJUGATE_STEPS):
        eased = rest / stiffness[-1] + axes @ (
            (axes.T @ rest) * (1 / stiffness - 1 / stiffness[-1])
        )
        size = (rest * eased).sum(axis=0)
        direction, last = eased + direction * (size / last), size + tiny
        bent = inputs.T @ (curvature * (inputs @ direction)) + ridges * direction
        length = size / ((direction * bent).sum(axis=0) + tiny)
        step, rest = step + length * direction, rest - length * bent
    return step
