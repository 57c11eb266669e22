"""The pupil's radius and the LEDs' angles, read from the frames before anything is solved.

The spectrum of a bright-field frame shows the pupil twice, centred at plus and minus the LED's
angle. Positions here are complex numbers, x + iy, in pixels of that spectrum.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from hemolux.optics.capture import EVERYTHING
from hemolux.reconstruct.fpm.spectra import contrast_spectra
from hemolux.reconstruct.led_stack import Frames

Points = NDArray[np.complex128]

RADIUS_RANGE = (0.6, 1.6)
FRAMES_FOR_RADIUS = 8
EDGE_PX = 1.5
FEWEST_LEDS = 4
# A rim lies where it is expected if within this many pixels, plus a share of the radius.
NEAR_PX, NEAR_SHARE = 1.5, 0.03


@dataclass(frozen=True)
class Placement:
    """How the real array lies: the stated one, perhaps mirrored, times `turn`, plus `shift`."""

    turn: complex = 1
    shift: complex = 0
    is_mirrored: bool = False

    def of(self, stated: Points) -> Points:
        return self.turn * (stated.conj() if self.is_mirrored else stated) + self.shift


class Rims:
    """How well a circle fits each bright-field frame's spectrum, wherever it is centred."""

    def __init__(self, frames: Frames, size: int) -> None:
        power = np.abs(contrast_spectra(frames, size)) ** 2
        power = ndimage.uniform_filter(power, (1, 3, 3), mode="wrap")
        levels = np.log(power + 0.3 * np.median(power[:, ::3, ::3]) + 1e-20)
        # What all frames share is the specimen's own spectrum.
        self._levels = fft.rfft2(levels - levels.mean(axis=0))
        self._axis = fft.fftfreq(size, 1 / size).astype(np.float32)

    def measure(self, stated: Points, stated_radius: float) -> tuple[float, Placement] | None:
        """The radius and the array's placement, or `None` if the rims don't show clearly."""
        size = len(self._axis)
        low, high = stated_radius * RADIUS_RANGE[0], min(stated_radius * RADIUS_RANGE[1], size / 2)
        outermost = np.argsort(np.abs(stated))[-FRAMES_FOR_RADIUS:]

        @cache
        def score(radius: float) -> float:
            return self._fits(radius, outermost).max(axis=(1, 2)).sum()

        step = max(2.0, stated_radius / 16)
        radius = max(np.arange(low, high + step / 2, step).tolist(), key=score)
        radius = max(radius - step / 3, radius, radius + step / 3, key=score)
        fits = self._fits(radius)
        rows, columns = np.divmod(fits.reshape(len(fits), -1).argmax(axis=1), size)
        rough = _fit_centres(stated, self._axis[columns] + 1j * self._axis[rows], radius)
        if rough is None:
            return None
        # All frames together place the array better than their separate peaks do.
        stretches = np.exp(np.linspace(-0.04, 0.04, 9)[:, None] + np.linspace(-0.03j, 0.03j, 7))
        turns, shifts = rough.turn * stretches.reshape(-1, 1), rough.shift + _square(2, 0.67)
        points = stated.conj() if rough.is_mirrored else stated
        scores = _total(fits, turns[..., None] * points + shifts[:, None])
        turn, shift = np.unravel_index(scores.argmax(), scores.shape)
        return radius, Placement(turns[turn, 0], shifts[shift], rough.is_mirrored)

    def common_shift(self, expected: Points, radius: float) -> complex:
        """How far all the centres have moved together."""
        shifts = _square(0.7 * radius, 0.5 + radius / 100)
        return shifts[_total(self._fits(radius), expected + shifts[:, None]).argmax()]

    def _fits(self, radius: float, frames: NDArray[np.intp] | slice = EVERYTHING) -> Frames:
        inward = (radius - np.hypot(self._axis[:, None], self._axis)) / EDGE_PX
        edge = inward * np.exp(-(inward**2) / 2) / radius**0.5
        return fft.irfft2(self._levels[frames] * fft.rfft2(edge - edge.mean()), edge.shape)


def points_of(positions: NDArray[np.float64]) -> Points:
    """From LEDs × (row, column)."""
    return positions[:, 1] + 1j * positions[:, 0]


def _square(reach: float, step: float) -> Points:
    axis = np.arange(-round(reach / step), round(reach / step) + 1) * step
    return (axis + 1j * axis[:, None]).ravel()


def _total(fits: Frames, centres: Points) -> Frames:
    """The last axis of `centres` runs over the frames, and is summed."""
    values = [
        ndimage.map_coordinates(fit, [its.imag, its.real], order=1, mode="grid-wrap")
        for fit, its in zip(fits, np.moveaxis(centres, -1, 0), strict=True)
    ]
    return np.sum(values, axis=0)


def _fit_centres(stated: Points, found: Points, radius: float) -> Placement | None:
    """The placement that explains most of the centres, if it explains over half of them."""
    tolerance = NEAR_PX + NEAR_SHARE * radius
    best, most = None, max(len(stated) // 2, FEWEST_LEDS - 1)
    for is_mirrored in (False, True):
        points = stated.conj() if is_mirrored else stated
        terms = np.stack([points, np.ones_like(points)], axis=1)
        for start in np.exp(1j * np.radians([0, 45, -45, 90])):
            expected, weights = start * points, np.ones(len(points))
            for _ in range(6):
                signed = _signed(found, expected)
                turn, shift = np.linalg.lstsq(terms * weights[:, None], signed * weights)[0]
                expected = turn * points + shift
                errors = np.abs(_signed(found, expected) - expected)
                weights = 1 / (1 + (errors / max(np.median(errors), 1)) ** 2)
            # Rims that are all alike would be explained by shrinking the array to a point.
            if (count := (errors < tolerance).sum()) > most and 0.4 < abs(turn) < 2.5:
                sign = 1 if turn.real + 0.3 * turn.imag > 0 else -1
                best, most = Placement(sign * turn, sign * shift, is_mirrored), count
    return best


def _signed(found: Points, expected: Points) -> Points:
    return np.where((found * expected.conj()).real < 0, -found, found)
