"""Moving a pattern onto another LED array, by angle and wavelength."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from hemolux.errors import InputError
from hemolux.optics.led_array import LedArray
from hemolux.optics.pattern import Pattern

Verdict = Literal["good", "fair", "poor"]

# Light with no source this near is left out, since it would show something else. Angles are in
# units of the objective's NA.
MAX_ANGLE_ERROR = 0.5
MAX_PARTNER_ANGLE_ERROR = 0.25
MAX_WAVELENGTH_ERROR_NM = 40.0
# An LED this near the cut-off, in NA, may fall on either side of it once the array is mounted.
RIM_NA = 0.01
# Roughly what a blood film scatters into the objective from a dark-field LED.
DARK_FIELD_YIELD = 0.01
# The least share placed, and the greatest errors of angle and wavelength, for each verdict.
VERDICT_LIMITS: dict[Verdict, tuple[float, float, float]] = {
    "good": (0.95, 0.1, 10.0),
    "fair": (0.8, 0.25, 25.0),
}
ADVICE: dict[Verdict, str] = {
    "good": "This array gives nearly the same light.",
    "fair": "The images will differ somewhat: check the model on labelled slides first.",
    "poor": "This array cannot give the same light: train a pattern for it.",
}


@dataclass(frozen=True)
class MappedPattern:
    """A pattern for the new array, and how well its worst exposure fits. Errors are RMS.

    Multiplying exposure k's time by `exposure_time_factors[k]` gives the light that it had
    before, if the LEDs of both arrays are equally bright.
    """

    pattern: Pattern
    exposure_time_factors: tuple[float, ...]
    placed_share: float
    angle_error_na: float
    wavelength_error_nm: float
    verdict: Verdict

    @property
    def summary(self) -> str:
        return (
            f"{self.verdict.capitalize()} fit: {self.placed_share:.0%} of the light is placed, "
            f"off by {self.angle_error_na:.3f} NA and {self.wavelength_error_nm:.0f} nm. "
            f"{ADVICE[self.verdict]}"
        )


def map_pattern(
    pattern: Pattern, leds: LedArray, *, objective_na: float, max_total_drive: float
) -> MappedPattern:
    """Give each source's light to the nearest of `leds` on its own side of the cut-off.

    `max_total_drive` is the new array's current limit, in LED colours at full brightness.
    """
    if not (objective_na > 0 and max_total_drive >= 1):
        raise InputError("the objective's NA must be above 0, and the current limit at least 1")
    sources, drive = LedArray.from_lights(pattern.lights), np.array(pattern.drive)
    wanted = np.zeros((pattern.exposures, len(leds)))
    moves = [_nearest(sources, index, leds, objective_na) for index in range(len(sources))]
    for levels, move in zip(drive.T, moves, strict=True):
        wanted[:, move.targets] += np.outer(levels, move.shares)
    if not wanted.any(axis=1).all():
        raise InputError(
            f"this array has no LED near the angles and colours of exposure "
            f"{wanted.any(axis=1).argmin()}. Train a pattern for it."
        )

    mapped = Pattern.quantised(wanted, leds.lights, max_total_drive=max_total_drive)
    given = np.array(mapped.drive)
    time_factors = wanted.sum(axis=1) / given.sum(axis=1)
    # Rounding to 8 bits takes light from some LEDs, and all of it from the faintest.
    kept = np.minimum(given * time_factors[:, None] / np.where(wanted > 0, wanted, 1), 1)
    placed = np.array([kept[:, move.targets] @ move.shares for move in moves]).T

    # One faint bright-field LED can outshine many dark-field ones, so each exposure is judged
    # both by the light that leaves the array and by the light that reaches the camera.
    reaching = drive * np.where(sources.na < objective_na, 1, DARK_FIELD_YIELD)
    shares = np.stack([light / light.sum(axis=1, keepdims=True) for light in (drive, reaching)])
    placed_shares = shares * placed
    errors = np.array([(move.angle_error_na, move.wavelength_error_nm) for move in moves])
    mean_squares = placed_shares @ errors**2 / placed_shares.sum(axis=2, keepdims=True)
    angle_error_na, wavelength_error_nm = np.sqrt(mean_squares.max(axis=(0, 1))).tolist()
    placed_share = float(placed_shares.sum(axis=2).min())
    return MappedPattern(
        mapped,
        tuple(time_factors.tolist()),
        placed_share,
        angle_error_na,
        wavelength_error_nm,
        _verdict(placed_share, angle_error_na / objective_na, wavelength_error_nm),
    )


@dataclass(frozen=True)
class _Move:
    targets: NDArray[np.intp]
    shares: NDArray[np.float64]
    angle_error_na: float = 0
    wavelength_error_nm: float = 0


def _nearest(sources: LedArray, index: int, leds: LedArray, objective_na: float) -> _Move:
    """Colour is matched first. Equally near LEDs share the light, which keeps its symmetry."""
    source_na, led_na = sources.na[index], leds.na
    angle_errors = np.hypot(leds.na_x - sources.na_x[index], leds.na_y - sources.na_y[index])
    wavelength_errors = np.abs(leds.wavelength_nm - sources.wavelength_nm[index])
    is_usable = (
        ((led_na < objective_na) == (source_na < objective_na))
        & (np.abs(led_na - objective_na) >= min(RIM_NA, abs(source_na - objective_na)))
        & (angle_errors <= MAX_ANGLE_ERROR * objective_na)
        & (wavelength_errors <= MAX_WAVELENGTH_ERROR_NM)
    )
    targets = np.flatnonzero(is_usable)
    if not len(targets):
        return _Move(targets, np.zeros(0))
    targets = _least(wavelength_errors, targets)
    nearest = _least(angle_errors, targets)
    shares = np.full(len(nearest), 1 / len(nearest))

    # A cell's edge shines in dark field as one over the LED's distance from the cut-off, so a
    # small move in or out changes the image a lot. A partner on the other side makes up for it.
    source_yield, led_yield = (
        1 / np.maximum(na - objective_na, RIM_NA) for na in (source_na, led_na)
    )
    yield_errors = led_yield - source_yield
    miss = yield_errors[nearest].mean()
    is_near = angle_errors[targets] <= MAX_PARTNER_ANGLE_ERROR * objective_na
    beyond = targets[is_near & (yield_errors[targets] * miss < 0)]
    if len(beyond):
        partners = _least(angle_errors, beyond)
        given = miss / (miss - yield_errors[partners].mean())
        nearest = np.r_[nearest, partners]
        shares = np.r_[shares * (1 - given), np.full(len(partners), given / len(partners))]
    angle_error = np.sqrt(shares @ angle_errors[nearest] ** 2)
    return _Move(nearest, shares, angle_error, wavelength_errors[targets[0]])


def _least(errors: NDArray[np.float64], among: NDArray[np.intp]) -> NDArray[np.intp]:
    return among[errors[among] <= errors[among].min() + 1e-6]


def _verdict(placed_share: float, angle_error: float, wavelength_error_nm: float) -> Verdict:
    for verdict, (least_share, most_angle, most_nm) in VERDICT_LIMITS.items():
        is_near = angle_error <= most_angle and wavelength_error_nm <= most_nm
        if is_near and placed_share >= least_share:
            return verdict
    return "poor"
