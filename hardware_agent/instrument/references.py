"""Dark and bright references for a plan of bands. A person changes what is on the stage."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from hardware_agent.drivers.interfaces import Levels, Mount
from hardware_agent.instrument.description import CalibrationStep
from hardware_agent.instrument.frames import Frame, frames_of
from hardware_agent.instrument.preview import squares
from hardware_agent.instrument.rig import Metered, Rig, centre
from hardware_agent.instrument.shots import Shot
from hemolux.errors import InputError
from hemolux.optics.bands import band_name
from hemolux.progress import OnProgress, Progress

# LEDs drift as the room warms, so a slide that starts later than this gets new references.
KEPT_SECONDS = 4 * 3600
MAX_SATURATED_SHARE = 0.005
LEAST_FILL = 0.05
# An empty slide sends in this share of the diffuser's light at most.
MAX_STRAY_SHARE = 0.5
# The share of 8-pixel squares that may differ from their neighbour by 3%, as dust does.
MAX_UNEVEN_SHARE = 0.1

INSTRUCTIONS: dict[Mount, str] = {
    "diffuser": "Take the slide off, and lay the opal diffuser on the stage.",
    "blank": "Put a clean, empty slide on the stage, with no diffuser.",
}


@dataclass
class References:
    """By the light that they were taken under. Its bright reference sets a shot's exposure."""

    _brights: dict[bytes, Metered] = field(default_factory=dict)
    _darks: dict[bytes, Metered] = field(default_factory=dict)
    _taken_at: float = 0

    def next_step(self, shots: list[Shot]) -> CalibrationStep | None:
        for name, instruction in INSTRUCTIONS.items():
            if self._lacking(shots, name):
                return CalibrationStep(name=name, instruction=instruction)
        return None

    def forget_if_old(self) -> None:
        if time.time() - self._taken_at > KEPT_SECONDS:
            self.forget()

    def forget(self) -> None:
        self._brights, self._darks = {}, {}

    def take(self, rig: Rig, shots: list[Shot], step: Mount, on_progress: OnProgress) -> None:
        """All or nothing, so that a step with the wrong thing on the stage can be repeated."""
        lacking = self._lacking(shots, step)
        brights, darks = dict(self._brights), dict(self._darks)
        for done, shot in enumerate(lacking):
            on_progress(Progress("Taking references", done, len(lacking)))
            key, is_ring = shot.levels.tobytes(), shot.light.mode == "scattering"
            if step == "diffuser" or not is_ring:
                brights[key] = _bright(rig, shot)
            if step == "blank":
                darks[key] = _like(rig, brights[key], brights[key].levels if is_ring else rig.dark)
                if darks[key].fill > MAX_STRAY_SHARE * brights[key].fill:
                    raise InputError(
                        f"The dark reference of {band_name(shot.light)} is too bright. "
                        "Take the diffuser off, and shield the microscope from room light."
                    )
        self._brights, self._darks, self._taken_at = brights, darks, time.time()

    def frames(self, rig: Rig, shots: list[Shot]) -> Iterator[tuple[Metered, list[Frame]]]:
        """The samples at their references' exposures, then the dark and the bright references."""
        for shot in shots:
            bright = self._brights[shot.levels.tobytes()]
            seen = _like(rig, bright, bright.levels)
            if seen.saturated_share > MAX_SATURATED_SHARE:
                self.forget()
                raise InputError(
                    f"The frame of {band_name(shot.light)} is saturated. Take the references again."
                )
            yield seen, frames_of(rig, seen, shot.light)
        for role, kept in (("dark", self._darks), ("bright", self._brights)):
            for shot in shots:
                light = shot.light.model_copy(update={"role": role})
                yield seen, frames_of(rig, kept[shot.levels.tobytes()], light)

    def _lacking(self, shots: list[Shot], step: Mount) -> list[Shot]:
        if step == "diffuser":
            shots = [shot for shot in shots if shot.light.mode == "scattering"]
        taken = self._brights if step == "diffuser" else self._darks
        return [shot for shot in shots if shot.levels.tobytes() not in taken]


def _bright(rig: Rig, shot: Shot) -> Metered:
    seen, name = rig.meter(shot.levels), band_name(shot.light)
    if seen.fill < LEAST_FILL:
        raise InputError(f"The bright reference of {name} is dark. Check its LED and the stage.")
    blocks = squares(centre(seen.image.pixels[0], 512) - rig.black_level, 8)
    if np.mean(np.abs(np.diff(blocks)) > 0.03 * np.median(blocks)) > MAX_UNEVEN_SHARE:
        raise InputError(f"Something is in view in the bright reference of {name}. Take it off.")
    return seen


def _like(rig: Rig, bright: Metered, levels: Levels) -> Metered:
    return rig.measure(rig.take(levels, bright.image.exposure_ms or 1), levels)
