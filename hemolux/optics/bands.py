"""Bands: lights that are told apart by mode and wavelength, and not by angle."""

from collections.abc import Sequence
from typing import Literal, get_args

from hemolux.optics.capture import Light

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
