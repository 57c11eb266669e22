"""Bands: lights that are told apart by mode and wavelength, and not by angle."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from hemolux.errors import InputError
from hemolux.optics.capture import Light
from hemolux.optics.pattern import Pattern

Mode = Literal["transmission", "reflection", "scattering"]
MODES: tuple[Mode, ...] = get_args(Mode)

# The LEDs of the multispectral microscope of paper 002.
WAVELENGTHS_NM = (380, 405, 430, 480, 525, 600, 630, 660, 700, 760, 810, 850, 935)
PAPER_BANDS = tuple(Light(mode=mode, wavelength_nm=nm) for mode in MODES for nm in WAVELENGTHS_NM)
# Haemoglobin absorbs most here, and its absorption halves within 15 nm.
SORET_NM = 415
SAME_BAND_NM = 5


def index_of(band: Light, lights: Sequence[Light]) -> int | None:
    """The nearest of `lights` in the band's mode and role, if it is near enough."""
    errors_nm = {
        index: abs((light.wavelength_nm or 0) - (band.wavelength_nm or 0))
        for index, light in enumerate(lights)
        if (light.mode, light.role) == (band.mode, band.role)
    }
    nearest = min(errors_nm, key=errors_nm.__getitem__, default=None)
    return nearest if nearest is not None and errors_nm[nearest] <= SAME_BAND_NM else None


def band_name(band: Light) -> str:
    """Such as "scattering at 630 nm"."""
    return f"{band.mode} at {band.wavelength_nm:g} nm" if band.wavelength_nm else band.mode


def are_bands(lights: Sequence[Light]) -> bool:
    """Whether frames differ by mode or come with references, as no stack of angles does."""
    return all(light.na_x is None for light in lights) and any(
        light.mode != "transmission" or light.role != "sample" for light in lights
    )


def clearest_band(lights: Sequence[Light]) -> int:
    """The sample that shows unstained cells best: in transmission, near the Soret band."""

    def faintness(index: int) -> tuple[bool, int, float]:
        light = lights[index]
        distance_nm = abs((light.wavelength_nm or SORET_NM) - SORET_NM)
        return light.role != "sample", MODES.index(light.mode), distance_nm

    return min(range(len(lights)), key=faintness)


def exposure_modes(pattern: Pattern) -> list[Mode]:
    """A pattern of bands lights one mode at a time."""
    return [pattern.lights[int(np.argmax(levels))].mode for levels in pattern.drive]


def band_drives(
    bands: Sequence[Light], pattern: Pattern | None, lights: Sequence[Light]
) -> NDArray[np.float64]:
    """Exposures × a microscope's `lights`: the pattern's or, with none, each band alone."""
    wanted = np.array(pattern.drive) if pattern else np.eye(len(bands))
    drives = np.zeros((len(wanted), len(lights)))
    for band, levels in zip(pattern.lights if pattern else bands, wanted.T, strict=True):
        if levels.any():
            if (index := index_of(band, lights)) is None:
                raise InputError(f"This microscope has no LED for {band_name(band)}.")
            drives[:, index] += levels
    return drives
