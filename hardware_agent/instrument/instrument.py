"""One microscope behind one object. Calls block, and may come from any thread."""

import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from hardware_agent.drivers.interfaces import Levels, Position, Stage
from hardware_agent.instrument.autofocus import autofocus
from hardware_agent.instrument.calibration_run import CalibrationRun, steps_for
from hardware_agent.instrument.calibration_store import CalibrationStore
from hardware_agent.instrument.config import InstrumentConfig
from hardware_agent.instrument.description import CalibrationStep, Description
from hardware_agent.instrument.devices import Devices, Opener
from hardware_agent.instrument.frames import Frame, stack_exposure_ms, take_frames
from hardware_agent.instrument.preview import Preview, preview_of
from hardware_agent.instrument.references import References
from hardware_agent.instrument.rig import FIRST_EXPOSURE_MS, Metered, Rig
from hardware_agent.instrument.scan import Scan
from hardware_agent.instrument.shots import Shot, ShownPlan, shots_of, within_limit
from hemolux.errors import InputError
from hemolux.optics.calibration import CalibrationSummary
from hemolux.optics.plan import CapturePlan
from hemolux.progress import OnProgress, ignore_progress

BUSY_TIMEOUT_S = 30


class Instrument:
    """Any error puts the LEDs out."""

    def __init__(self, devices: Devices, folder: Path) -> None:
        self.calibrations = CalibrationStore(folder / "calibrations")
        latest = next(iter(self.calibrations.history()), None)
        parts = (devices.camera.sensor.shape, len(devices.light.lights))
        fits = latest and (latest.shape, len(latest.led_gains)) == parts
        self.rig = Rig(devices, latest if fits else None)
        # Not tied to a thread: a capture may be advanced by one and closed by another.
        self._lock = threading.Lock()
        self._wanted: Levels = self.rig.dark
        self._scan = Scan(self.rig.devices)
        self._unit_ms: float | None = None
        self._run: CalibrationRun | None = None
        self._capturing: Metered | None = None
        self._references = References()
        self._referenced: list[Shot] = []
        self._note_position()

    @classmethod
    @contextmanager
    def open(cls, config: InstrumentConfig, folder: Path) -> Iterator["Instrument"]:
        with ExitStack() as exits:
            instrument = cls(Opener(config, exits).everything(), folder)
            try:
                yield instrument
            finally:
                # Let a frame under way finish, so that the last word to the LEDs is "off".
                if instrument._lock.acquire(timeout=BUSY_TIMEOUT_S):
                    exits.close()
                    instrument._lock.release()

    def describe(self) -> Description:
        rig, devices = self.rig, self.rig.devices
        return Description(
            lights=rig.lights,
            max_total_drive=devices.light.max_total_drive,
            optics=devices.optics,
            sensor=rig.sensor,
            has_stage=devices.stage is not None,
            position=self._position,
            drivers=devices.drivers,
            calibration=rig.calibration,
            calibration_steps=steps_for(rig),
        )

    def show(self, drive: Sequence[float]) -> None:
        """One level from 0 to 1 for each light. It stays on, apart from during other work."""
        with self._using() as rig:
            if len(drive) != len(rig.lights) or not all(0 <= level <= 1 for level in drive):
                raise InputError(f"A pattern needs {len(rig.lights)} levels, each from 0 to 1.")
            self._wanted = within_limit(rig, drive)

    def off(self) -> None:
        with self._using() as rig:
            self._wanted = rig.dark

    def preview(self, exposure_ms: float | None = None) -> Preview:
        """Under the light that is shown or, during a capture, of its latest frame."""
        if not (seen := self._capturing):
            with self._using() as rig:
                seen = rig.glimpse(self._wanted, exposure_ms)
        return preview_of(seen, self.rig)

    def stack_plan(self) -> CapturePlan:
        """A frame for each LED or, with a lamp or a colour camera, a photograph."""
        return CapturePlan(light="each_led")

    def shown_plan(self) -> CapturePlan:
        if self.rig.lights and not self._wanted.any():
            raise InputError("No LED is lit. Paint a pattern first.")
        return ShownPlan(light="pattern", levels=tuple(self._wanted.tolist()))

    def frames_of(self, plan: CapturePlan) -> int:
        """Raises `InputError` for a plan that this microscope cannot follow."""
        roles = 3 if plan.bands else 1  # Sample, dark and bright.
        return len(shots_of(plan, self.rig)) * self.rig.sensor.shape[0] * roles

    def prepare(self, plan: CapturePlan | None) -> None:
        """From now on, `reference_step` asks for what this plan lacks."""
        self._referenced = shots_of(plan, self.rig) if plan and plan.bands else []

    @property
    def reference_step(self) -> CalibrationStep | None:
        return self._references.next_step(self._referenced)

    def take_references(self, step: str, *, on_progress: OnProgress = ignore_progress) -> None:
        with self._using() as rig:
            if not (due := self.reference_step) or due.name != step:
                raise InputError("Those references are not the ones that are due.")
            rig.devices.operator.mount(due.name)
            try:
                self._references.take(rig, self._referenced, due.name, on_progress)
            finally:
                rig.devices.operator.mount(None)

    def capture(self, plan: CapturePlan) -> Generator[Frame]:
        """The devices are held until the last frame is taken or the generator is closed."""
        with self._using() as rig:
            self.frames_of(plan)
            if plan.bands:
                exposures = self._references.frames(rig, shots_of(plan, rig))
            else:
                if plan.pattern and not self._unit_ms:
                    self._unit_ms = stack_exposure_ms(rig)
                exposures = take_frames(rig, plan, self._unit_ms if plan.pattern else None)
            for seen, frames in exposures:
                self._capturing = seen
                yield from frames
            if rig.devices.stage:
                self._scan.mark(rig.devices.stage.position())

    def stream(self, plan: CapturePlan) -> Generator[tuple[int, NDArray[Any]]]:
        """The camera's numbered frames under one light, until the generator is closed."""
        with self._using() as rig:
            if rig.sensor.is_colour:
                raise InputError(
                    "A recording needs grey frames. Set colour = false for the camera."
                )
            self._capturing = seen = rig.meter(shots_of(plan, rig)[0].levels)
            yield from rig.devices.camera.stream(seen.image.exposure_ms or FIRST_EXPOSURE_MS)

    def load_slide(self, accession_number: str) -> None:
        """The next scan starts from where the stage is."""
        with self._using() as rig:
            rig.devices.operator.load_slide(accession_number)
            self._scan, self._unit_ms = Scan(rig.devices), None
            self._references.forget_if_old()

    def move(self, x_um: float = 0, y_um: float = 0, z_um: float = 0) -> Position:
        """By this much from where the stage is. A scan goes on from there."""
        with self._using_stage() as (rig, stage):
            if abs(z_um) > (limit_um := rig.devices.scan.max_step_z_um):
                raise InputError(f"To spare the objective, focus by {limit_um:g} µm at most.")
            stage.move_to(stage.position().shifted(x_um, y_um, z_um))
            if x_um or y_um:
                self._scan.restart()
            return stage.position()

    def autofocus(self) -> Position:
        with self._using_stage() as (rig, stage):
            if not rig.devices.optics.objective_na:
                raise InputError("A lens-free sensor needs no focusing. The analysis does that.")
            if not autofocus(rig, stage, is_near=False):
                raise InputError("Found nothing to focus on. Bring the film roughly into focus.")
            return stage.position()

    def next_field(self) -> Position:
        """Go to the scan's next new tile and refocus. An empty tile keeps the last focus."""
        with self._using_stage() as (rig, stage):
            stage.move_to(self._scan.next_after(stage.position()))
            if rig.devices.optics.objective_na:
                autofocus(rig, stage, is_near=self._scan.has_begun)
            return stage.position()

    def calibrate(
        self, step: str, *, on_progress: OnProgress = ignore_progress
    ) -> CalibrationSummary | None:
        """Do one of the description's steps, in their order. The last one gives the summary."""
        with self._using() as rig:
            if step == "dark":
                self._run = CalibrationRun(rig)
            if not self._run or step != self._run.next_step:
                raise InputError("That is not the next step. Start the calibration again.")
            in_use, rig.calibration = rig.calibration, None
            rig.devices.operator.mount(self._run.next_step)
            try:
                calibration = self._run.advance(rig, on_progress)
            finally:
                rig.calibration = in_use
                rig.devices.operator.mount(None)
            if not calibration:
                return None
            self._run = self._unit_ms = None
            self.calibrations.add(calibration)
            rig.calibration = calibration.summary
            return calibration.summary

    def _note_position(self) -> None:
        stage = self.rig.devices.stage
        self._position = stage.position() if stage else None

    @contextmanager
    def _using(self) -> Iterator[Rig]:
        """Hold the devices, and leave the wanted light on afterwards."""
        if not self._lock.acquire(timeout=BUSY_TIMEOUT_S):
            raise InputError("The microscope is busy. Wait for its work to end.")
        try:
            yield self.rig
            self.rig.show(self._wanted)
        except BaseException:
            self._wanted = self.rig.dark
            self.rig.put_out()
            raise
        finally:
            self._capturing = None
            self._lock.release()

    @contextmanager
    def _using_stage(self) -> Iterator[tuple[Rig, Stage]]:
        with self._using() as rig:
            if not rig.devices.stage:
                raise InputError("This microscope has no motorised stage. Move the slide by hand.")
            yield rig, rig.devices.stage
            self._note_position()
