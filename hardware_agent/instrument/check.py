"""Trying each device of a microscope, and saying what to fix."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from hardware_agent.drivers.interfaces import DeviceError
from hardware_agent.instrument.config import InstrumentConfig
from hardware_agent.instrument.devices import Opener
from hardware_agent.instrument.instrument import Instrument
from hardware_agent.instrument.rig import Rig
from hardware_agent.instrument.shots import bright_field
from hemolux.errors import HemoluxError

MAX_CALIBRATION_AGE_DAYS = 90
NUDGE_UM = 10.0
# How far two like frames may differ in brightness, and half the exposure from half the counts.
MAX_FLICKER = 0.03
MAX_EXPOSURE_ERROR = 0.15


@dataclass(frozen=True)
class Checked:
    device: str
    ok: bool
    message: str


def check_devices(config: InstrumentConfig, folder: Path) -> Iterator[Checked]:
    """The LEDs light up briefly, and the stage moves 10 µm and back."""
    failures = list(_open_each(config))
    yield from failures
    if failures:
        return
    with Instrument.open(config, folder) as instrument:
        rig = instrument.rig
        tests: dict[str, Callable[[Rig], str]] = {"light": _light, "camera": _camera}
        if rig.lights:
            tests["light and camera"] = _light_reaches_camera
        if rig.sensor.exposure_range_ms:
            tests["exposure"] = _exposure
        if rig.devices.stage:
            tests["stage"] = _stage
        for device, test in (tests | {"calibration": _calibration}).items():
            try:
                yield Checked(device, True, test(rig))
            except HemoluxError as error:
                yield Checked(device, False, str(error))


def _open_each(config: InstrumentConfig) -> Iterator[Checked]:
    """One at a time, so that a fault in one does not hide another's."""
    openers = {"light": Opener.light, "camera": Opener.camera, "stage": Opener.stage}
    for device, open_device in () if config.simulated else openers.items():
        try:
            with ExitStack() as exits:
                open_device(Opener(config, exits))
        except HemoluxError as error:
            yield Checked(device, False, str(error))


def _light(rig: Rig) -> str:
    if not rig.lights:
        return "A lamp that is switched by hand, so this microscope takes photographs."
    rig.show(bright_field(rig))
    rig.show(rig.dark)
    wavelengths = dict.fromkeys(f"{light.wavelength_nm:g}" for light in rig.lights)
    return f"{len(rig.lights)} sources at {', '.join(wavelengths)} nm acknowledge their commands."


def _camera(rig: Rig) -> str:
    if not rig.glimpse(bright_field(rig), None).image.pixels.any():
        raise DeviceError("The picture is black, or none has been saved. Check the light.")
    sensor = rig.sensor
    kind = "colour" if sensor.is_colour else f"{sensor.bayer} mosaic" if sensor.bayer else "grey"
    return f"{sensor.width} × {sensor.height} pixels, {kind}, up to {sensor.full_scale} counts."


def _light_reaches_camera(rig: Rig) -> str:
    lit = rig.meter(bright_field(rig))
    exposure_ms = lit.image.exposure_ms or 1
    first = _level(rig, lit.image.pixels)
    dark = _level(rig, rig.take(rig.dark, exposure_ms).pixels)
    again = _level(rig, rig.take(lit.levels, exposure_ms).pixels)
    if first < 0.02 * rig.sensor.full_scale:
        raise DeviceError("No light reaches the camera. Uncover it, and check the LEDs' power.")
    if dark > 0.25 * first:
        raise DeviceError(
            "The picture stays bright with the LEDs off. Shield it from room light. If it is "
            "dark there, frames come late: raise settle_ms."
        )
    if abs(again / first - 1) > MAX_FLICKER:
        raise DeviceError(
            f"Two like frames differ by {abs(again / first - 1):.0%}. Raise settle_ms, and raise "
            "min_exposure_ms so that an exposure spans many of the LEDs' pulses."
        )
    return "The picture follows the light at once, and repeats."


def _exposure(rig: Rig) -> str:
    full = rig.meter(bright_field(rig))
    full_ms = full.image.exposure_ms or 1
    half = rig.take(full.levels, full_ms / 2)
    expected = (half.exposure_ms or 1) / full_ms
    ratio = _level(rig, half.pixels) / max(_level(rig, full.image.pixels), 1)
    is_bent = rig.sensor.is_colour or (rig.calibration and rig.calibration.response)
    if (ratio > 0.95 > expected) if is_bent else abs(ratio / expected - 1) > MAX_EXPOSURE_ERROR:
        raise DeviceError(
            f"{expected:.0%} of the exposure gives {ratio:.0%} of the brightness. Switch off the "
            "camera's automatic exposure and gain, and set its gamma to 1 or calibrate."
        )
    return f"Bright field takes {full_ms:.3g} ms, and brightness follows the exposure."


def _stage(rig: Rig) -> str:
    stage = rig.devices.stage
    assert stage
    start = stage.position()
    stage.move_to(start.shifted(NUDGE_UM, NUDGE_UM))
    stage.move_to(start)
    return f"It moved {NUDGE_UM:g} µm and back."


def _calibration(rig: Rig) -> str:
    if not rig.calibration:
        return (
            "None fits these devices, so frames go uncorrected. Calibrate on the microscope page."
        )
    age_days = (datetime.now(UTC) - rig.calibration.made_at).days
    if age_days > MAX_CALIBRATION_AGE_DAYS:
        raise DeviceError(f"It is {age_days} days old. Calibrate again on the microscope page.")
    return " ".join([f"Made on {rig.calibration.made_at:%Y-%m-%d}.", *rig.calibration.warnings])


def _level(rig: Rig, pixels: NDArray[Any]) -> float:
    return float(pixels.mean()) - rig.black_level
