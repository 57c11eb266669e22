"""Following a capture plan, and recording with each frame what brings it to the plan's units."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hardware_agent.instrument.rig import Metered, Rig
from hardware_agent.instrument.shots import Shot, angles_na, one_source, shots_of
from hemolux.optics.capture import Light
from hemolux.optics.correction import FrameRecord
from hemolux.optics.exposure import WELL_FILL
from hemolux.optics.plan import CapturePlan


@dataclass(frozen=True)
class Frame:
    """Rows × columns, exactly as the camera gave them."""

    pixels: NDArray[Any]
    record: FrameRecord


def stack_exposure_ms(rig: Rig) -> float:
    """The shortest exposure of a stack, which is the unit of a pattern's exposures.

    It is the time in which the most central LED, in its brightest colour, fills the well.
    """
    nas = angles_na(rig)
    central: dict[float | None, int] = {}
    for source in np.argsort(nas, kind="stable").tolist():
        if nas[source] <= nas.min() + 1e-3:
            central.setdefault(rig.lights[source].wavelength_nm, source)
    times_ms = []
    for source in central.values():
        seen = rig.meter(levels := one_source(rig, source))
        gain = rig.calibration.led_gains[source] if rig.calibration else 1
        share_lit = seen.levels[source] / levels[source]
        times_ms.append((seen.image.exposure_ms or 1) * WELL_FILL / seen.fill * share_lit * gain)
    return float(min(times_ms))


def take_frames(
    rig: Rig, plan: CapturePlan, unit_ms: float | None
) -> Iterator[tuple[Metered, list[Frame]]]:
    """Each exposure and its frames: three from a colour camera. A pattern needs `unit_ms`."""
    for shot in shots_of(plan, rig):
        seen = rig.meter(shot.levels)
        scale = _scale(rig, plan, shot, seen, unit_ms)
        yield seen, frames_of(rig, seen, shot.light, scale=scale, is_colour=plan.is_colour)


def frames_of(
    rig: Rig, seen: Metered, light: Light, *, scale: float = 1, is_colour: bool = False
) -> list[Frame]:
    place = rig.devices.stage.position() if rig.devices.stage else None
    lit = np.flatnonzero(seen.levels)
    record = FrameRecord(
        light=light.model_copy(update={"exposure_ms": seen.image.exposure_ms}),
        drive=dict(zip(lit.tolist(), seen.levels[lit].tolist(), strict=True)),
        scale=scale,
        black_level=rig.sensor.black_level,
        full_scale=rig.sensor.full_scale,
        saturated_share=seen.saturated_share,
        bayer=rig.sensor.bayer,
        is_colour=is_colour or rig.sensor.is_colour,
        calibration=rig.calibration.id if rig.calibration else None,
        position_um=(place.x_um, place.y_um, place.z_um) if place else None,
    )
    return [Frame(plane, record) for plane in seen.image.pixels]


def _scale(rig: Rig, plan: CapturePlan, shot: Shot, seen: Metered, unit_ms: float | None) -> float:
    if plan.is_colour and not rig.sensor.is_colour:
        return WELL_FILL / seen.fill  # Makes the clear slide white.
    dimming = int(shot.levels.sum()) / int(seen.levels.sum()) if seen.levels.any() else 1
    # A stack's frames keep their own times, which its lights state and its readers divide by.
    timing = unit_ms / (seen.image.exposure_ms or 1) if unit_ms else 1
    return shot.factor * dimming * timing
