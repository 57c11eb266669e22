"""The fixed illumination schemes of paper 000, laid out on any LED geometry."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from hemolux.errors import TrainingError
from hemolux.optics.capture import Light
from hemolux.optics.geometry import SAME_ANGLE_NA, angles_of, colour_of, wavelengths_of

Scheme = Literal["ring", "off-axis", "pair", "all", "random", "learned"]
SCHEMES: tuple[Scheme, ...] = get_args(Scheme)
NEEDS_ANGLES = ("ring", "off-axis", "pair")

Drive = NDArray[np.float64]


def fixed_drives(
    scheme: Scheme,
    lights: Sequence[Light],
    *,
    objective_na: float | None,
    exposures: int,
    rng: np.random.Generator,
) -> list[Drive]:
    """The scheme's variants, each as exposures × lights, for validation to choose from.

    The paper leaves the colour open, so each scheme comes in white and in every single colour.
    A scheme with fewer exposures than asked repeats them, and so gets the same photons.
    """
    if scheme == "random":
        layout = rng.random((exposures, len(lights)))
    elif scheme == "all":
        layout = np.ones((1, len(lights)))
    else:
        layout = _angled_layout(scheme, lights, objective_na)
    colours = np.array([colour_of(light) or "" for light in lights])
    in_colour = [layout * (colours == colour) for colour in np.unique(colours)]
    variants = [layout, *in_colour] if len(in_colour) > 1 else [layout]
    return [_repeated(drive, exposures) for drive in variants if drive.any(axis=1).all()]


def starting_drives(
    lights: Sequence[Light],
    *,
    objective_na: float | None,
    exposures: int,
    rng: np.random.Generator,
) -> list[Drive]:
    """Where learning starts. Random starts alone are a lottery, so fixed schemes run too."""
    drives = [rng.random((exposures, len(lights))) ** 4]
    for scheme in ("ring", "pair"):
        try:
            drives.append(_repeated(_angled_layout(scheme, lights, objective_na), exposures))
        except TrainingError:
            drives.append(rng.random((exposures, len(lights))) ** 4)
    wavelengths = wavelengths_of(lights)
    if exposures > 1 and np.ptp(wavelengths):
        # Stains differ in colour, which only shows if the exposures do.
        is_longest = wavelengths > wavelengths.max() - 0.2 * np.ptp(wavelengths)
        drives.append(_repeated(np.array([is_longest, ~is_longest], float), exposures))
    # Exposures that start equal would stay equal.
    return [drive * rng.uniform(0.7, 1, drive.shape) for drive in drives]


def _repeated(layout: Drive, exposures: int) -> Drive:
    return layout[np.arange(exposures) % len(layout)]


def _angled_layout(scheme: str, lights: Sequence[Light], objective_na: float | None) -> Drive:
    angles = angles_of(lights)
    if angles is None or objective_na is None:
        raise TrainingError(
            f"The {scheme} scheme needs na_x and na_y in frames.csv and objective_na in setup.toml."
        )
    radii = np.hypot(*angles.T)
    is_bright_field = radii < objective_na
    if scheme == "ring":
        if is_bright_field.all() or not is_bright_field.any():
            raise TrainingError("The ring scheme needs both bright-field and dark-field LEDs.")
        return np.array([~is_bright_field, is_bright_field], dtype=float)

    oblique = np.flatnonzero(is_bright_field & (radii > SAME_ANGLE_NA))
    if not len(oblique):
        raise TrainingError(f"The {scheme} scheme needs a bright-field LED off the axis.")
    # The most oblique bright-field LED gives the most phase contrast.
    first = angles[oblique[radii[oblique].argmax()]]
    opposite = angles[oblique[np.hypot(*(angles[oblique] + first).T).argmin()]]
    places = [first] if scheme == "off-axis" else [first, opposite]
    return np.array([np.hypot(*(angles - place).T) <= SAME_ANGLE_NA for place in places], float)
