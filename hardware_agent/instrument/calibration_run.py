"""The guided calibration: three steps, with a person changing what is on the stage between."""

from datetime import UTC, datetime
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

from hardware_agent.drivers.interfaces import Levels, Mount
from hardware_agent.instrument.description import CalibrationStep
from hardware_agent.instrument.led_gains import measure_gains
from hardware_agent.instrument.preview import squares
from hardware_agent.instrument.rig import FIRST_EXPOSURE_MS, Rig, centre
from hardware_agent.instrument.sensor_response import LINEAR_ENOUGH, measure_response
from hardware_agent.instrument.shots import bright_field
from hemolux.errors import InputError
from hemolux.optics.calibration import Calibration, CalibrationSummary, linearised
from hemolux.progress import OnProgress, Progress

AVERAGED_FRAMES = 12
MAX_DARK_FILL = 0.1
# The median step between 8-pixel squares. Dust and vignetting stay well below it.
MAX_BLANK_CONTRAST = 0.012
# Darker than this is the eyepiece's surround or a dead pixel, which dividing would not mend.
LEAST_FLAT = 0.2
WEAK_GAIN = 0.6

_STEPS = {
    "dark": "Switch off any lamp, and cover the microscope so that no room light gets in.",
    "blank": "Put a clean, empty slide on the stage. If there is a lamp, switch it on.",
    "diffuser": "Lay a diffuser, such as a piece of tracing paper, flat on the empty slide.",
}


def steps_for(rig: Rig) -> tuple[CalibrationStep, ...]:
    """LED gains need LEDs, and counts that are in proportion to their light."""
    has_gains = any(light.mode == "transmission" for light in rig.lights)
    names: list[Mount] = ["dark", "blank"]
    if has_gains and not rig.sensor.is_colour:
        names.append("diffuser")
    return tuple(CalibrationStep(name=name, instruction=_STEPS[name]) for name in names)


class CalibrationRun:
    """Each step is given the rig without any earlier calibration. A failed step can be repeated."""

    def __init__(self, rig: Rig) -> None:
        self._remaining = [step.name for step in steps_for(rig)]
        self._gains, self._is_dead = np.ones(len(rig.lights)), np.zeros(len(rig.lights), bool)

    @property
    def next_step(self) -> Mount:
        return self._remaining[0]

    def advance(self, rig: Rig, on_progress: OnProgress) -> Calibration | None:
        """Do the next step. The last one gives the calibration."""
        if self.next_step == "dark":
            self._measure_dark(rig, on_progress)
        elif self.next_step == "blank":
            self._measure_blank(rig, on_progress)
        else:
            response = self._sensor.response
            self._gains, self._is_dead = measure_gains(rig, self._dark, response, on_progress)
        del self._remaining[0]
        return None if self._remaining else self._result(rig)

    def _measure_dark(self, rig: Rig, on_progress: OnProgress) -> None:
        self._dark = _mean_image(rig, rig.dark, FIRST_EXPOSURE_MS, on_progress)
        if self._dark.mean() - rig.sensor.black_level > MAX_DARK_FILL * rig.sensor.full_scale:
            raise InputError("Light reaches the camera. Switch off the lamp, and cover it better.")
        another = rig.take(rig.dark, FIRST_EXPOSURE_MS).pixels
        self._read_noise = float(np.std(another - self._dark) / np.sqrt(1 + 1 / AVERAGED_FRAMES))

    def _measure_blank(self, rig: Rig, on_progress: OnProgress) -> None:
        seen = rig.meter(bright_field(rig))
        signal = centre(seen.image.pixels - self._dark, 512).mean(axis=0)
        if np.median(signal) < 0.05 * rig.sensor.full_scale:
            raise InputError(
                "Too little light reaches the camera. Uncover it, and check the light."
            )
        if np.median(np.abs(np.diff(squares(signal, 8)))) > MAX_BLANK_CONTRAST * np.median(signal):
            raise InputError("There is something in view. Move to a clean, empty part of a slide.")
        self._sensor = measure_response(rig, seen.levels, self._dark)
        mean = _mean_image(rig, seen.levels, seen.image.exposure_ms or 1, on_progress)
        flat = linearised(mean - self._dark, self._sensor.response).astype(np.float32)
        # Each plane, and each colour of a mosaic, keeps its own level.
        step = 2 if rig.sensor.bayer else 1
        for plane, row, column in np.ndindex(len(flat), step, step):
            part = flat[plane, row::step, column::step]
            part /= max(np.median(centre(part, min(part.shape) // 2)), 1)
        self._flat_minimum = float(squares(flat.mean(axis=0), 8).min())
        self._flat = np.where(flat < LEAST_FLAT, np.float32(1), flat)

    def _result(self, rig: Rig) -> Calibration:
        summary = CalibrationSummary(
            id=uuid4(),
            made_at=datetime.now(UTC),
            shape=rig.sensor.shape,
            dark_level=float(self._dark.mean()),
            read_noise_counts=self._read_noise,
            flat_minimum=self._flat_minimum,
            led_gains=tuple(self._gains.round(4).tolist()),
            dead_leds=tuple(np.flatnonzero(self._is_dead).tolist()),
            linearity_error=self._sensor.linearity_error,
            response=self._sensor.response,
            electrons_per_count=self._sensor.electrons_per_count,
            warnings=tuple(self._warnings(rig)),
        )
        return Calibration(summary, self._dark, self._flat)

    def _warnings(self, rig: Rig) -> list[str]:
        error = self._sensor.linearity_error
        is_bent = error is not None and error > LINEAR_ENOUGH and not rig.sensor.is_colour
        checks = {
            "Some LEDs are dead. Patterns use their neighbours until the array is repaired.": (
                self._is_dead.any()
            ),
            "Some LEDs are weak. Clean the array.": (self._gains < WEAK_GAIN).any(),
            "Part of the field gets under half the light. Clean and centre the optics.": (
                self._flat_minimum < 0.5
            ),
            "The camera is not linear, which is corrected. Set its gamma to 1 if it can.": is_bent,
            "Linearity and gain were not measured: the exposure cannot be varied enough.": (
                error is None
            ),
        }
        return [warning for warning, applies in checks.items() if applies]


def _mean_image(
    rig: Rig, levels: Levels, exposure_ms: float, on_progress: OnProgress
) -> NDArray[np.float32]:
    total = np.zeros(rig.sensor.shape, np.float32)
    for done in range(AVERAGED_FRAMES):
        on_progress(Progress("Averaging frames", done, AVERAGED_FRAMES))
        total += rig.take(levels, exposure_ms).pixels
    return total / np.float32(AVERAGED_FRAMES)
