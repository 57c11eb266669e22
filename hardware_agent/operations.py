"""What each command does to the devices and the spool."""

import errno
import math
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal

from hardware_agent.analysis.analyst import Analyst
from hardware_agent.devices import Devices
from hardware_agent.durable import keep
from hardware_agent.instrument.config import InstrumentConfig
from hardware_agent.instrument.description import CalibrationStep, Description
from hardware_agent.instrument.instrument import Instrument
from hardware_agent.instrument.preview import Preview
from hardware_agent.models import Models, model_path
from hardware_agent.protocol import commands
from hardware_agent.protocol.deliveries import FieldNote, Lighting
from hardware_agent.protocol.status import LiveCounts
from hardware_agent.spool.index import SpoolFullError
from hardware_agent.spool.room import Room
from hardware_agent.spool.spool import INTERRUPTED, Spool, SpooledSlide
from hemolux.errors import HemoluxError, InputError
from hemolux.formats.limits import MAX_FRAMES
from hemolux.optics.capture import Recording
from hemolux.optics.plan import CapturePlan
from hemolux.progress import Progress

_BYTES_PER_PIXEL = 2
_LIVE_SECONDS = 0.25


class Operations:
    def __init__(
        self,
        folder: Path,
        config: InstrumentConfig,
        spool: Spool,
        room: Room,
        models: Models,
        analyst: Analyst,
        on_change: Callable[[], None],
    ) -> None:
        self.devices = Devices(config, folder, spool, on_change)
        self.progress = (0, 0)
        self.reference_step: CalibrationStep | None = None
        self.live: LiveCounts | None = None
        self._folder = folder
        self._spool = spool
        self._room = room
        self._models = models
        self._analyst = analyst
        self._on_change = on_change
        self._exposure_ms: float | None = None
        self._stop_after: Literal["field", "frame"] | None = None
        self._switching = threading.RLock()

    def stop(self, *, at_once: bool) -> None:
        self._stop_after = "frame" if at_once else "field"

    def carry_on(self) -> None:
        self._stop_after = None

    def preview(self) -> Preview:
        with self.devices.in_use(is_urgent=False) as instrument:
            return instrument.preview(self._exposure_ms)

    def switch_models(self) -> None:
        with self._switching:
            slide = self._spool.open_slide()
            self._models.switch(but_for_assay=slide.note.assay if slide else None)

    def carry_out(self, command: commands.Command) -> None:
        match command:
            case commands.SetExposure():
                self._exposure_ms = command.exposure_ms
            case commands.FinishSlide():
                self._finish_slide()
            case _:
                try:
                    with self.devices.in_use() as instrument:
                        try:
                            self._drive(instrument, command)
                        finally:
                            is_open = self._spool.open_slide()
                            self.reference_step = instrument.reference_step if is_open else None
                finally:
                    self.progress, self.live = (0, 0), None

    def _note_progress(self, progress: Progress) -> None:
        # A large array takes minutes to calibrate, and an agent that is slow to exit gets killed.
        if self._stop_after:
            raise HemoluxError("It was stopped.")
        self.progress = (progress.done, progress.total)
        self._on_change()

    def _drive(self, instrument: Instrument, command: commands.Command) -> None:
        match command:
            case commands.Show():
                instrument.show(command.drive)
            case commands.Off():
                instrument.off()
            case commands.Move():
                instrument.move(x_um=command.x_um, y_um=command.y_um, z_um=command.z_um)
            case commands.Autofocus():
                instrument.autofocus()
            case commands.Calibrate():
                if instrument.calibrate(command.step, on_progress=self._note_progress):
                    self.devices.note_calibrations(instrument)
            case commands.StartSlide():
                self._start_slide(command)
                instrument.load_slide(command.accession_number)
                # Light that cannot be given is named at the first capture, as for any plan.
                instrument.prepare(None)
                with suppress(InputError):
                    instrument.prepare(self._models.running[command.assay].model.plan)
            case commands.TakeReferences():
                instrument.take_references(command.step, on_progress=self._note_progress)
            case commands.Capture():
                self._scan(instrument, command)

    def _start_slide(self, command: commands.StartSlide) -> None:
        with self._switching:
            if command.assay not in self._models.running:
                raise HemoluxError(
                    f"This microscope has no {command.assay} model yet. "
                    "It gets one as soon as it reaches the server."
                )
            self._finish_slide()
            self._spool.start_slide(command, self._models.running[command.assay].model)

    def _finish_slide(self) -> None:
        self.reference_step = None
        self._spool.seal_interrupted()
        self._spool.finish_slide()
        self.switch_models()

    def _scan(self, instrument: Instrument, command: commands.Capture) -> None:
        if not (slide := self._spool.open_slide()):
            raise HemoluxError("Start a slide first, with its accession number.")
        if slide.model.plan and slide.model.plan.is_recording:
            self._record(instrument, slide, slide.model.plan, command)
            return
        description = instrument.describe()
        is_advancing = description.has_stage and command.advance
        if command.fields > 1 and not is_advancing:
            raise HemoluxError("Without a stage that moves, capture one field at a time.")
        plan = _plan(instrument, slide, command)
        if (frames := instrument.frames_of(plan)) > MAX_FRAMES:
            raise HemoluxError(f"That is {frames:,} frames, and a field may have {MAX_FRAMES:,}.")
        instrument.prepare(plan)
        if step := instrument.reference_step:
            raise HemoluxError(f"Take the references first. {step.instruction}")
        raw_bytes = frames * description.sensor.height * description.sensor.width * _BYTES_PER_PIXEL
        self.progress = (0, frames * command.fields)
        self._analyst.wake()
        lighting = _lighting(command, plan, description)
        for _ in range(command.fields):
            if self._stop_after:
                break
            self._room.make(raw_bytes)
            if is_advancing:
                instrument.next_field()
            self._capture_field(instrument, slide, plan, lighting)

    def _record(
        self,
        instrument: Instrument,
        slide: SpooledSlide,
        plan: CapturePlan,
        command: commands.Capture,
    ) -> None:
        """Stopping early only makes the recording shorter."""
        from hardware_agent.recorder import Recorder
        from hemolux.assays import get_assay
        from hemolux.formats.model_file import Model

        description, watch = instrument.describe(), None
        if command.light == "model":
            model = Model.load(model_path(self._folder, slide.model.sha256))
            sensor = description.sensor
            watch = get_assay(slide.note.assay).watch(model, sensor.height, sensor.width)
        field = FieldNote(
            id=uuid.uuid4(),
            slide=slide.note,
            position=self._spool.field_count(slide.note.id),
            lighting=plan.light,
            optics=description.optics,
            recording=Recording(),
        )
        recorder = Recorder(self._spool.folder_of(field), self._room, watch)
        self._spool.begin_field(field)
        with self._sealed_on_failure():
            with closing(instrument.stream(plan)) as frames:
                report_at = 0.0
                for number, frame in frames:
                    recorder.add(number, frame)
                    is_over = self._stop_after or recorder.seconds >= command.seconds
                    if recorder.seconds and (is_over or recorder.is_full):
                        break
                    if recorder.seconds >= report_at:
                        report_at, self.live = recorder.seconds + _LIVE_SECONDS, recorder.live()
                        self.progress = (int(recorder.seconds), math.ceil(command.seconds))
                        self._on_change()
            field = field.model_copy(update={"recording": recorder.finish()})
            self._spool.seal(field, recorder.files)
        self._analyst.wake()

    def _capture_field(
        self, instrument: Instrument, slide: SpooledSlide, plan: CapturePlan, lighting: Lighting
    ) -> None:
        from hardware_agent.protocol.frames import encode_frame, frame_name

        # A full disk may have had no room to record the last field's failure.
        self._spool.seal_interrupted()
        description = instrument.describe()
        position = description.position
        field = FieldNote(
            id=uuid.uuid4(),
            slide=slide.note,
            position=self._spool.field_count(slide.note.id),
            lighting=lighting,
            optics=description.optics,
            stage_um=(position.x_um, position.y_um) if position else None,
            calibration=description.calibration,
            has_models_light=_fits_well(slide.model.plan, description),
        )
        folder, kept = self._spool.folder_of(field), []
        self._spool.begin_field(field)
        with self._sealed_on_failure():
            with closing(instrument.capture(plan)) as frames:
                for index, frame in enumerate(frames):
                    content = encode_frame(frame.pixels, frame.record)
                    kept.append(keep(folder, frame_name(index, frame.record), content))
                    self.progress = (self.progress[0] + 1, self.progress[1])
                    self._on_change()
                    if self._stop_after == "frame" and len(kept) < instrument.frames_of(plan):
                        raise HemoluxError("It was stopped.")
            self._spool.seal(field, kept)
        self._analyst.wake()

    @contextmanager
    def _sealed_on_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = str(error) if isinstance(error, HemoluxError) else ""
            self._spool.seal_interrupted(f"{INTERRUPTED} {cause}".strip())
            if isinstance(error, OSError) and error.errno == errno.ENOSPC:
                raise SpoolFullError("The disk is full, so the capture has stopped.") from error
            raise


def _plan(instrument: Instrument, slide: SpooledSlide, command: commands.Capture) -> CapturePlan:
    if command.light == "stack":
        has_bands = slide.model.plan and slide.model.plan.bands
        bands = instrument.describe().lights if has_bands else ()
        return instrument.stack_plan().model_copy(update={"bands": bands})
    if command.light == "shown":
        return instrument.shown_plan()
    if not slide.model.plan:
        raise HemoluxError(f"{slide.model.title} does not say which light it needs.")
    return slide.model.plan


def _fits_well(plan: CapturePlan | None, description: Description) -> bool:
    try:
        return not (plan and plan.pattern) or description.fitted(plan.pattern).verdict == "good"
    except InputError:
        return False


def _lighting(command: commands.Capture, plan: CapturePlan, description: Description) -> Lighting:
    if not description.lights:
        return "bright_field"
    return "shown" if command.light == "shown" else plan.light
