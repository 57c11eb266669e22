"""Chromatic shift: a lens puts each colour's image in a slightly different place."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage.registration import phase_cross_correlation

from hemolux.optics.capture import Capture, Light
from hemolux.optics.exposure import linear_frames
from hemolux.optics.geometry import angles_of, wavelengths_of

WINDOW_PX = 512
MAX_SHIFT_PX = 12


def colour_shifts_px(
    capture: Capture, lights: Sequence[Light], objective_na: float | None
) -> NDArray[np.float64]:
    """Frames × (x, y): how far each frame's colour lies from the middle wavelength.

    Each colour is seen through its bright-field frames, whose oblique shifts cancel in the sum.
    """
    shifts = np.zeros((len(lights), 2))
    angles, wavelengths = angles_of(lights), wavelengths_of(lights)
    if angles is None or objective_na is None or min(capture.height, capture.width) < 96:
        return shifts
    is_sample = np.array([light.role == "sample" for light in lights])
    is_bright_field = is_sample & (np.hypot(*angles.T) < objective_na)
    colours = np.unique(wavelengths[is_bright_field])
    if len(colours) < 2:
        return shifts
    middle = tuple(
        slice(max((size - WINDOW_PX) // 2, 0), (size + WINDOW_PX) // 2)
        for size in (capture.height, capture.width)
    )
    edges = []
    for colour in colours:
        frames = linear_frames(capture, np.flatnonzero(is_bright_field & (wavelengths == colour)))
        # Edges lie in the same place whether a colour shows a cell as dark or as bright.
        strength = ndimage.gaussian_gradient_magnitude(sum(frame[middle] for frame in frames), 1.5)
        edges.append(strength - strength.mean())
    for colour, moved in zip(colours, edges, strict=True):
        if moved.any():
            rows_columns, _, _ = phase_cross_correlation(
                moved, edges[len(colours) // 2], upsample_factor=10, normalization=None
            )
            if np.abs(rows_columns).max() <= MAX_SHIFT_PX:
                shifts[wavelengths == colour] = rows_columns[::-1]
    return shifts


def register(
    exposures: NDArray[np.float32], shifts_px: Sequence[tuple[int, int]]
) -> NDArray[np.float32]:
    """Move each exposure back by its (x, y) shift, in place."""
    for exposure, (x, y) in zip(exposures, shifts_px, strict=True):
        if x or y:
            beyond = (max(-y, 0), max(y, 0)), (max(-x, 0), max(x, 0))
            moved = np.pad(exposure, beyond, mode="edge")[max(y, 0) :, max(x, 0) :]
            exposure[:] = moved[: exposure.shape[0], : exposure.shape[1]]
    return exposures
