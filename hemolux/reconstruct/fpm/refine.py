"""Gauss–Newton steps for the pupil and the LEDs, from sums that a sweep gathers on its way."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from hemolux.reconstruct.fpm.instrument import Grid, Instrument
from hemolux.reconstruct.result import Waves

# The most that one frequency counts for, as a share of the light spread over the whole spectrum.
LARGEST_VOTE = 0.2
# An amplitude shows only half of a wave's error, so the steps are doubled.
PUPIL_STEP = 2.0
POSITION_STEP = 2.0
GAIN_STEP = 0.3
PUPIL_BLUR_PX = 1.5
# Of the pupil's log amplitude. The upper one keeps a full step of the spectrum stable.
TRANSMISSION_BOUNDS = (-1.0, 0.3)
# How firmly an LED is held to its place in the array, in units of its frame's noise.
STIFFNESS = 5.0


class Evidence(NamedTuple):
    """See `kernels.add_evidence`."""

    pupil_pull: Waves
    pupil_weight: NDArray[np.float32]
    rims: NDArray[np.float64]

    @classmethod
    def empty(cls, leds: int, window: int) -> "Evidence":
        shape = (window, window)
        return cls(np.zeros(shape, "c8"), np.zeros(shape, "f4"), np.zeros((leds, 3, 4)))


def better_pupil(instrument: Instrument, evidence: Evidence, grid: Grid) -> Instrument:
    inside = np.hypot(*grid.offsets) < instrument.radius
    pull = ndimage.gaussian_filter(evidence.pupil_pull, PUPIL_BLUR_PX)
    weight = ndimage.gaussian_filter(evidence.pupil_weight, PUPIL_BLUR_PX)
    change = PUPIL_STEP * pull / (weight + np.median(weight[inside]) / 10 + 1e-20)
    aberration = instrument.aberration + change / np.maximum(np.abs(change), 1)
    # A tilt of the pupil is a shift of the picture, which neighbouring tiles would not share.
    for offsets in grid.offsets:
        tilt = np.mean((aberration.imag * offsets)[inside]) / np.mean(offsets[inside] ** 2)
        aberration.imag -= tilt * offsets
    aberration -= aberration[inside].mean()
    aberration.real = np.clip(aberration.real, *TRANSMISSION_BOUNDS)
    return replace(instrument, aberration=aberration)


def better_leds(
    instrument: Instrument, start: Instrument, evidence: Evidence, noise: NDArray[np.float64]
) -> Instrument:
    """The array moves as one, and each LED leaves its place in it as far as its frame insists."""
    rims = evidence.rims / noise[:, None, None]
    curvature, pull = rims[:, :2, :2], POSITION_STEP * rims[:, :2, 3:]
    moved = (instrument.positions - start.positions)[..., None]
    wanted = pull + curvature @ moved

    # Each LED's motion under a shift, a scaling and a turn of the array.
    y, x = start.positions.T / start.radius
    one, zero = np.ones_like(x), np.zeros_like(x)
    modes = np.array([[one, zero, y, x], [zero, one, x, -y]]).transpose(2, 0, 1)
    yielding = np.linalg.inv(curvature + STIFFNESS * np.eye(2))
    felt = modes.transpose(0, 2, 1) @ yielding
    array = modes @ np.linalg.solve(
        (felt @ curvature @ modes).sum(axis=0) + np.eye(4), (felt @ wanted).sum(axis=0)
    )
    change = (yielding @ (wanted + STIFFNESS * array) - moved)[..., 0]
    growth = rims[:, 2, 3].sum() / (rims[:, 2, 2].sum() + STIFFNESS)
    return replace(
        instrument,
        positions=instrument.positions + np.clip(change, -1, 1),
        radius=float(np.clip(instrument.radius + growth, 0.9 * start.radius, 1.1 * start.radius)),
    )
