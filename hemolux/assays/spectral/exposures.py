"""A few exposures, each of several LEDs of one mode, in place of all the bands."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hemolux.assays.spectral.frames import Band, FrameError, Signal
from hemolux.optics.bands import exposure_modes
from hemolux.optics.capture import Capture, Light
from hemolux.optics.exposure import WELL_FILL, PhotonBudget, real_exposures
from hemolux.optics.pattern import Pattern, exposure_factors


def are_exposures(bands: Sequence[Band]) -> bool:
    return not any(band.light.wavelength_nm for band in bands)


def pick_exposures(bands: Sequence[Band], pattern: Pattern) -> list[Band]:
    """A microscope's own exposures under the pattern, in its order."""
    remaining, picked = list(bands), []
    for number, mode in enumerate(exposure_modes(pattern), 1):
        if not (band := next((each for each in remaining if each.light.mode == mode), None)):
            raise FrameError("missing_band", f"exposure {number} of {pattern.exposures} ({mode})")
        remaining.remove(band)
        picked.append(band)
    return picked


def lit_bands(pattern: Pattern) -> tuple[list[Light], NDArray[np.float64]]:
    """The bands that some exposure uses, and the drive of each exposure on them."""
    drive = np.array(pattern.drive)
    lit = np.flatnonzero(drive.any(axis=0))
    return [pattern.lights[index] for index in lit], drive[:, lit]


def mixed(
    signals: Sequence[Signal],
    drive: NDArray[np.float64],
    budget: PhotonBudget,
    scale: float,
    noise: np.random.Generator | None,
) -> list[Signal]:
    """As on a microscope, bands are added before they can be registered.

    With `noise`, each sum is as noisy as one real exposure, timed on its bright reference.
    """
    weights = (drive * exposure_factors([signal.light for signal in signals])).astype(np.float32)
    exposures = []
    for row in weights:
        lit, shares = [signals[index] for index in np.flatnonzero(row).tolist()], row[row > 0]
        samples = np.stack([signal.sample for signal in lit])
        brights = [signal.bright for signal in lit if signal.bright is not None]
        exposure = Signal(
            Light(mode=lit[0].light.mode),
            np.tensordot(shares, samples, 1),
            np.tensordot(shares, brights, 1) if len(brights) == len(lit) else None,
        )
        if noise:
            timed = _timed_on(exposure, budget, pixels=scale**2)
            (sample,) = real_exposures(Capture(samples), shares[None], timed, noise)
            exposure = replace(exposure, sample=sample)
        exposures.append(exposure)
    return exposures


def _timed_on(exposure: Signal, budget: PhotonBudget, *, pixels: float) -> PhotonBudget:
    """For a working pixel that gathers the light of `pixels` of the camera's."""
    bright = exposure.sample if exposure.bright is None else exposure.bright
    electrons = float(np.quantile(bright[::4, ::4], 0.995)) * budget.electrons_per_count
    filling_ratio = WELL_FILL * budget.full_well_electrons / max(electrons, 1e-9)
    return PhotonBudget(
        electrons_per_count=budget.electrons_per_count * pixels,
        full_well_electrons=budget.full_well_electrons * pixels,
        read_noise_electrons=budget.read_noise_electrons * pixels**0.5,
        max_exposure_ratio=min(budget.max_exposure_ratio, filling_ratio),
    )
