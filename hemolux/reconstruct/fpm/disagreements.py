"""What the frames say against the stated geometry, in words."""

import cmath
import math

import numpy as np

from hemolux.errors import InputError
from hemolux.reconstruct.fpm.instrument import Grid, Instrument
from hemolux.reconstruct.fpm.lighting import BRIGHT_SHARE, DEAD_SHARE, NEAR_RIM
from hemolux.reconstruct.fpm.rims import points_of
from hemolux.reconstruct.led_stack import Frames
from hemolux.reconstruct.result import Note

# Smaller differences are within what the frames can tell. Shifts are in pupil radii.
RADIUS_SHARE, SPACING_SHARE, TURN_DEGREES, SHIFT, STRAY = 0.05, 0.05, 2.0, 0.08, 0.1
SMALLEST_PX = 1.5


def brightness_notes(frames: Frames, instrument: Instrument, grid: Grid) -> list[Note]:
    """Frames that are dark with their LEDs well inside the pupil: dead LEDs, or a wrong order."""
    stack, shares = grid.stack, frames.mean(axis=(1, 2)) / instrument.bright_level
    reach = np.hypot(*instrument.positions.T) / instrument.radius
    inside = np.flatnonzero(reach <= max(1 - NEAR_RIM, reach.min()))
    dark = inside[shares[inside] < DEAD_SHARE]
    if not len(dark):
        return []
    numbers = ", ".join(str(stack.frames[led] + 1) for led in dark[:10])
    if len(dark) > len(inside) / 3 or (shares[reach > 1 + NEAR_RIM] > BRIGHT_SHARE).any():
        raise InputError(
            f"{stack.capture.name}: frames.csv puts the LEDs of these frames well inside "
            f"objective_na = {stack.objective_na:g}, but they are dark: {numbers}. Check that its "
            "rows are in the order of the frames, and that any exposure_ms is right."
        )
    return [Note("led_dead", f"These frames should be bright, and were left out: {numbers}.")]


def geometry_notes(
    stated: Instrument, measured: Instrument, grid: Grid, *, is_mirrored: bool, is_used: bool
) -> list[Note]:
    stack, found = grid.stack, []
    floor = SMALLEST_PX / measured.radius
    ratio = measured.radius / stated.radius
    if abs(ratio - 1) > max(RADIUS_SHARE, floor):
        found.append(
            (
                "pupil_radius",
                f"the pupil is {_more(ratio, 'wider', 'narrower')} than stated, as if objective_na "
                f"were {stack.objective_na * ratio:.3g} or pixel_size_um "
                f"{stack.pixel_size_um * ratio:.3g}",
            )
        )

    # The outer LEDs' frames are too faint to judge by.
    near = np.argsort(np.hypot(*stated.positions.T))[: max(len(stated.positions) // 3, 9)]
    before, after = points_of(stated.positions[near]), points_of(measured.positions[near])
    terms = np.stack([before.conj() if is_mirrored else before, np.ones_like(before)], axis=1)
    turn, shift = np.linalg.lstsq(terms, after)[0]
    degrees = math.degrees(cmath.phase(turn))
    if is_mirrored:
        fault = "na_x and na_y are swapped" if abs(degrees) > 45 else "na_x or na_y is negated"
        found.append(("led_mirrored", f"{fault} in frames.csv, so the phase may be upside down"))
    elif abs(degrees) > max(TURN_DEGREES, math.degrees(floor)):
        found.append(("led_rotation", f"the LEDs are turned by {degrees:.1f}° from x towards y"))
    if abs(abs(turn) - 1) > max(SPACING_SHARE, floor):
        spacing = _more(abs(turn), "larger", "smaller")
        cause = "their distance or pitch, or pixel_size_um, is wrong"
        found.append(("led_spacing", f"the LEDs' angles are {spacing} than stated: {cause}"))
    if abs(shift) > max(SHIFT, floor) * measured.radius:
        na = shift / grid.px_per_na
        found.append(("led_shift", f"the LEDs are off by na_x {na.real:.3f}, na_y {na.imag:.3f}"))
    strays = near[np.abs(terms @ (turn, shift) - after) > max(STRAY, 2 * floor) * measured.radius]
    if len(strays):
        frames = ", ".join(str(stack.frames[led] + 1) for led in sorted(strays)[:10])
        found.append(("led_position", f"the LEDs of these frames are out of line: {frames}"))

    outcome = "The measured geometry was used." if is_used else "The stated geometry was kept."
    return [Note(code, f"At {stack.wavelength_nm:g} nm, {text}. {outcome}") for code, text in found]


def _more(ratio: float, above: str, below: str) -> str:
    return f"{abs(ratio - 1):.0%} {above if ratio > 1 else below}"
