"""Where the LEDs of a stack lie, what colour they are, and which turns leave them in place."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hemolux.optics.capture import Light

# Two LEDs closer than this, in NA, are at the same place.
SAME_ANGLE_NA = 0.02
SAME_WAVELENGTH_NM = 15

_TURNS = [np.linalg.matrix_power(np.array([[0, -1], [1, 0]]), turns) for turns in range(4)]
TURNS_AND_FLIPS = np.array(_TURNS + [turn @ np.diag([-1, 1]) for turn in _TURNS], dtype=float)


@dataclass(frozen=True)
class Symmetry:
    """A turn or flip of the specimen, under which LED `n` sees what `frames[n]` saw before."""

    matrix: NDArray[np.float64]
    frames: NDArray[np.intp]


def angles_of(lights: Sequence[Light]) -> NDArray[np.float64] | None:
    """LEDs × (na_x, na_y), or `None` unless every angle is stated."""
    angles = np.array([(light.na_x, light.na_y) for light in lights], dtype=float)
    return None if not lights or np.isnan(angles).any() else angles


def wavelengths_of(lights: Sequence[Light]) -> NDArray[np.float64]:
    """In nm, with 0 where none is stated."""
    return np.array([light.wavelength_nm or 0 for light in lights], dtype=float)


def colour_of(light: Light) -> str | None:
    if light.wavelength_nm is None:
        return None
    return "blue" if light.wavelength_nm < 495 else "green" if light.wavelength_nm < 585 else "red"


def symmetries_of(lights: Sequence[Light]) -> list[Symmetry]:
    """The identity, and each quarter turn or flip that maps the LEDs onto each other."""
    symmetries = [Symmetry(TURNS_AND_FLIPS[0], np.arange(len(lights)))]
    angles = angles_of(lights)
    if angles is None:
        return symmetries
    wavelengths = wavelengths_of(lights)
    other_colour = np.abs(wavelengths[:, None] - wavelengths) > SAME_WAVELENGTH_NM
    for matrix in TURNS_AND_FLIPS[1:]:
        distances = np.linalg.norm((angles @ matrix.T)[:, None] - angles, axis=2) + other_colour
        if distances.min(axis=1).max() <= SAME_ANGLE_NA:
            symmetries.append(Symmetry(matrix, distances.argmin(axis=1)))
    return symmetries


def same_lights(first: Sequence[Light], second: Sequence[Light]) -> bool:
    """Whether two stacks agree frame by frame, in all that both of them state."""

    def close(one: float | None, other: float | None, tolerance: float) -> bool:
        return one is None or other is None or abs(one - other) <= tolerance

    if tuple(first) == tuple(second):
        return True
    return len(first) == len(second) and all(
        (one.role, one.mode) == (other.role, other.mode)
        and close(one.na_x, other.na_x, SAME_ANGLE_NA)
        and close(one.na_y, other.na_y, SAME_ANGLE_NA)
        and close(one.wavelength_nm, other.wavelength_nm, SAME_WAVELENGTH_NM)
        for one, other in zip(first, second, strict=True)
    )
