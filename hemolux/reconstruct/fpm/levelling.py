"""What the frames leave open: a tile's brightness and broadest phase, and each colour's place."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage.registration import phase_cross_correlation

from hemolux.reconstruct.result import Waves

# The share of a tile that is taken to be clear, or nearly so.
CLEAR_SHARE = 0.3
NEARLY_CLEAR = 0.9
LARGEST_COLOUR_SHIFT_PX = 12
SAMPLES_EACH_WAY = 96


def clear_level(wave: Waves) -> float:
    return max(float(np.quantile(np.abs(wave[::2, ::2]), 1 - CLEAR_SHARE / 2)), 1e-12)


def levelled(wave: Waves, level: float, *, flatten: bool) -> Waves:
    """Divided by `level`, with a phase of 0 where the most light passes.

    Frames can't tell a tilt or bowl of phase as wide as the tile from the light's own. `flatten`
    takes those out as well, since every tile would have a different one.
    """
    stride = len(wave) // SAMPLES_EACH_WAY + 1
    sample = wave[::stride, ::stride]
    rows, columns = np.nonzero(np.abs(sample) >= NEARLY_CLEAR * clear_level(sample))
    clear = sample[rows, columns]
    turn = np.exp(-1j * np.angle(clear.sum()))
    if not flatten:
        return wave * np.complex64(turn / level)
    down, across = (np.linspace(-1, 1, length)[:, None] ** (0, 1, 2) for length in wave.shape)
    terms = np.hstack([down[rows * stride], across[columns * stride, 1:]])
    # Where little is clear, the fit must not swing far.
    caution = np.diag([0, 1, 1, 1, 1]) * sample.size / 500 + 1e-9 * np.eye(5)
    fit = np.linalg.solve(terms.T @ terms + caution, terms.T @ np.angle(clear * turn))
    by_row = np.exp(-1j * down @ fit[:3]) * turn / level
    return wave * by_row.astype("c8")[:, None] * np.exp(-1j * across[:, 1:] @ fit[3:]).astype("c8")


def colour_shift_px(wave: Waves, reference: Waves, upsampling: int) -> tuple[float, float]:
    """In raw rows and columns. A lens puts each colour's picture in a slightly different place."""
    moved, fixed = _edges(wave, upsampling / 2), _edges(reference, upsampling / 2)
    shift = phase_cross_correlation(moved, fixed, upsample_factor=8, normalization=None)[0]
    rows, columns = shift / upsampling
    return (rows, columns) if math.hypot(rows, columns) < LARGEST_COLOUR_SHIFT_PX else (0, 0)


def _edges(wave: Waves, blur_px: float) -> NDArray[np.float32]:
    """They lie in the same place whether a colour shows a cell as dark or only as delayed."""
    parts = (ndimage.gaussian_gradient_magnitude(part, blur_px) for part in (wave.real, wave.imag))
    strength = np.hypot(*parts)
    return strength - strength.mean()
