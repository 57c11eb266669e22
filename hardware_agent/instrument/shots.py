"""From a capture plan to the levels that this microscope's own LEDs must show."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hardware_agent.drivers.interfaces import Levels
from hardware_agent.instrument.rig import Rig
from hemolux.errors import InputError
from hemolux.optics.bands import band_drives, exposure_modes
from hemolux.optics.calibration import fit_pattern
from hemolux.optics.capture import Light
from hemolux.optics.geometry import colour_of
from hemolux.optics.pattern import DRIVE_STEPS, Pattern
from hemolux.optics.pattern_mapping import RIM_NA
from hemolux.optics.plan import CapturePlan


@dataclass(frozen=True)
class Shot:
    """One exposure. Its counts times `factor` are what the wanted light would have given."""

    levels: Levels
    light: Light
    factor: float = 1


class ShownPlan(CapturePlan):
    """One exposure under exactly these levels of this microscope's own lights."""

    levels: tuple[int, ...]


def shots_of(plan: CapturePlan, rig: Rig) -> list[Shot]:
    """Raises `InputError` for a plan that this microscope cannot follow."""
    if isinstance(plan, ShownPlan):
        return [Shot(np.array(plan.levels, np.uint8), Light())]
    if plan.bands:
        return _band_shots(plan, rig)
    if plan.pattern:
        return _pattern_shots(plan.pattern, rig)
    if plan.light == "each_led" and rig.lights and not rig.sensor.is_colour:
        gains = rig.calibration.led_gains if rig.calibration else (1,) * len(rig.lights)
        return [
            Shot(one_source(rig, source), light, 1 / gain)
            for source, (light, gain) in enumerate(zip(rig.lights, gains, strict=True))
        ]
    if plan.light == "point" and rig.lights:
        # Two sources would blur each other's fringes. Among central ones, the colour decides.
        wanted_nm = rig.devices.optics.wavelength_nm or 0
        off_nm = [abs((light.wavelength_nm or 0) - wanted_nm) for light in rig.lights]
        source = int(np.lexsort(np.array([off_nm, angles_na(rig)]))[0])
        return [Shot(one_source(rig, source), rig.lights[source])]
    if plan.is_colour and not rig.sensor.is_colour:
        return [_coloured_shot(rig, colour) for colour in ("red", "green", "blue")]
    if plan.light == "bright_field" and rig.sensor.is_colour and not plan.is_colour:
        raise InputError("This model needs grey pictures. Set colour = false for the camera.")
    return [Shot(bright_field(rig), Light())]


def within_limit(rig: Rig, drive: ArrayLike) -> Levels:
    """Drive from 0 to 1 as levels, dimmed evenly if the LEDs would draw too much current."""
    levels = np.round(np.asarray(drive, float) * DRIVE_STEPS)
    limit = rig.devices.light.max_total_drive * DRIVE_STEPS
    return (levels * limit // levels.sum() if levels.sum() > limit else levels).astype(np.uint8)


def one_source(rig: Rig, source: int) -> Levels:
    return within_limit(rig, np.arange(len(rig.lights)) == source)


def bright_field(rig: Rig, colour: str | None = None) -> Levels:
    """Every working LED that shines into the objective: of one colour, if there is any such."""
    nas = angles_na(rig)
    if not len(nas):
        return rig.dark
    cut_off = (rig.devices.optics.objective_na or 0) - RIM_NA
    is_lit = np.isfinite(nas) & (nas <= max(cut_off, nas.min()))
    in_colour = is_lit & [colour_of(light) == colour for light in rig.lights]
    drive = (in_colour if in_colour.any() else is_lit).astype(float)
    if rig.calibration and drive.any() and rig.devices.light.can_dim:
        drive /= rig.calibration.led_gains
        drive /= drive.max()
    return within_limit(rig, drive)


def angles_na(rig: Rig) -> NDArray[np.float64]:
    """Each source's angle to the axis: infinite if it is dead or does not shine through."""
    nas = np.array([np.hypot(light.na_x or 0, light.na_y or 0) for light in rig.lights])
    nas[[light.mode != "transmission" for light in rig.lights]] = np.inf
    nas[list(rig.calibration.dead_leds if rig.calibration else ())] = np.inf
    return nas


def _coloured_shot(rig: Rig, colour: str) -> Shot:
    levels = bright_field(rig, colour)
    lit = [rig.lights[source] for source in np.flatnonzero(levels)]
    if {colour_of(light) for light in lit} != {colour}:
        raise InputError(
            "This model needs a colour photograph, and so a colour camera (colour = true) "
            "or red, green and blue LEDs."
        )
    return Shot(levels, Light())


def _band_shots(plan: CapturePlan, rig: Rig) -> list[Shot]:
    if rig.sensor.is_colour:
        raise InputError("Bands need grey frames. Set colour = false.")
    if plan.pattern:
        lights = [Light(mode=mode) for mode in exposure_modes(plan.pattern)]
    else:
        lights = [Light(mode=band.mode, wavelength_nm=band.wavelength_nm) for band in plan.bands]
    drives = band_drives(plan.bands, plan.pattern, rig.lights)
    if not rig.devices.light.can_dim and ((drives > 0) & (drives < 1)).any():
        raise InputError("These LEDs cannot be dimmed, so they need a model of every band.")
    return [
        Shot(within_limit(rig, drive), light) for drive, light in zip(drives, lights, strict=True)
    ]


def _pattern_shots(pattern: Pattern, rig: Rig) -> list[Shot]:
    if rig.lights and rig.sensor.is_colour:
        raise InputError("An LED pattern needs grey or raw frames. Set colour = false.")
    fitted = fit_pattern(
        pattern,
        rig.lights,
        rig.calibration,
        objective_na=rig.devices.optics.objective_na or 0,
        max_total_drive=rig.devices.light.max_total_drive,
    )
    if fitted.verdict == "poor":
        raise InputError(fitted.summary)
    return [
        Shot(within_limit(rig, drive), Light(), factor)
        for drive, factor in zip(fitted.pattern.drive, fitted.exposure_time_factors, strict=True)
    ]
