"""The agent as its link and its own page see it. Any thread may call it."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from hardware_agent.analysis.analyst import Analyst
from hardware_agent.control import Control
from hardware_agent.instrument.config import InstrumentConfig
from hardware_agent.instrument.description import Description
from hardware_agent.instrument.preview import Preview
from hardware_agent.models import Models
from hardware_agent.operations import Operations
from hardware_agent.protocol import commands
from hardware_agent.protocol.commands import Command, Operator
from hardware_agent.protocol.messages import Described, Running, Up
from hardware_agent.protocol.status import Activity, SlideStatus, Status
from hardware_agent.spool.counts import slide_status
from hardware_agent.spool.room import Room
from hardware_agent.spool.spool import Spool
from hemolux.errors import HemoluxError

logger = logging.getLogger(__name__)

# While one of these lasts, other commands for the devices are refused rather than queued.
_ACTIVITIES: dict[str, Activity] = {
    "capture": "capturing",
    "move": "moving",
    "autofocus": "focusing",
    "calibrate": "calibrating",
    "take_references": "calibrating",
}


class Agent:
    def __init__(
        self,
        folder: Path,
        config: InstrumentConfig,
        *,
        name: str,
        spool_limit_bytes: int | None = None,
    ) -> None:
        self.name = name
        self.link_problem = "The server has not answered yet."
        self._watchers: list[Callable[[], object]] = []
        self._lock = threading.Lock()
        self._control = Control()
        self._activity: Activity = "idle"
        self.spool = Spool(folder)
        self.spool.seal_interrupted()
        self.models = Models(folder)
        self._room = Room(self.spool, spool_limit_bytes)
        self._analyst = Analyst(folder, self.spool, self.changed)
        self._operations = Operations(
            folder, config, self.spool, self._room, self.models, self._analyst, self.changed
        )
        # One thread, so that commands reach the devices in the order that they came.
        self._device_thread = ThreadPoolExecutor(1)
        self._device_thread.submit(self._operations.devices.try_opening).result()
        self.switch_models()

    def close(self) -> None:
        self._operations.stop(at_once=True)
        self._device_thread.submit(self._operations.devices.close)
        self._device_thread.shutdown()
        self._analyst.close()
        self.spool.close()

    @property
    def is_online(self) -> bool:
        return not self.link_problem

    def perform(self, operator: Operator, command: Command) -> None:
        """Return once the command has been carried out. Raises `HemoluxError`."""
        self.begin(operator, command).result()

    def begin(self, operator: Operator, command: Command) -> Future[None]:
        """Never waits."""
        at_once: Future[None] = Future()
        try:
            with self._lock:
                if queued := self._admit(operator, command):
                    return queued
            at_once.set_result(None)
        except HemoluxError as error:
            at_once.set_exception(error)
        self.changed()
        return at_once

    def release_idle_control(self) -> None:
        """A page that was left open must keep neither the lock nor the LEDs."""
        if (holder := self._control.holder) and self._control.is_idle and self._activity == "idle":
            self.begin(holder, commands.ReleaseControl())

    def preview(self) -> Preview:
        return self._operations.preview()

    def description(self) -> Description | None:
        return self._operations.devices.description

    def slides(self, limit: int = 20) -> list[SlideStatus]:
        return [slide_status(self.spool, slide) for slide in self.spool.slides(limit)]

    def status(self) -> Status:
        holder, (done, total) = self._control.holder, self._operations.progress
        description = self.description()
        return Status(
            activity=self._activity,
            done=done,
            total=total,
            controller=holder.name if holder else None,
            controller_id=holder.id if holder else None,
            problem=self._operations.devices.problem,
            position=description.position if description else None,
            models={assay: each.model.sha256 for assay, each in self.models.running.items()},
            slide=next(iter(self.slides(1)), None),
            reference_step=self._operations.reference_step,
            live=self._operations.live,
            spool=self._room.status(),
        )

    def news(self) -> list[Up]:
        """All that the server should know of the microscope as it is now."""
        described = []
        if description := self.description():
            described = [Described(description=description.model_copy(update={"position": None}))]
        running = [
            Running(
                sha256=each.model.sha256,
                since=each.since,
                problem=self._operations.devices.why_unfit(each.model),
            )
            for each in self.models.running.values()
        ]
        return [*described, *running, self.status()]

    def switch_models(self) -> None:
        self._operations.switch_models()
        self.changed()

    def changed(self) -> None:
        for watcher in list(self._watchers):
            watcher()

    @contextmanager
    def watched_by(self, watcher: Callable[[], object]) -> Iterator[None]:
        self._watchers.append(watcher)
        try:
            yield
        finally:
            self._watchers.remove(watcher)

    def _admit(self, operator: Operator, command: Command) -> Future[None] | None:
        if isinstance(command, commands.TakeControl):
            self._control.take(operator)
            return None
        if isinstance(command, commands.ReleaseControl):
            if self._control.release(operator):
                for undoing in (commands.SetExposure(exposure_ms=None), commands.Off()):
                    self._device_thread.submit(self._carry_out, undoing)
            return None
        self._control.use(operator)
        if isinstance(command, commands.Stop):
            self._operations.stop(at_once=command.at_once)
            return None
        if self._activity != "idle":
            raise HemoluxError(f"The microscope is {self._activity}. Wait until it has finished.")
        self._activity = _ACTIVITIES.get(command.type, "idle")
        self._operations.carry_on()
        return self._device_thread.submit(self._carry_out, command)

    def _carry_out(self, command: Command) -> None:
        is_long = command.type in _ACTIVITIES
        try:
            if is_long:
                self.changed()
            self._operations.carry_out(command)
        except HemoluxError:
            raise
        except Exception as error:
            logger.exception("The command %s failed", command.type)
            cause = getattr(error, "strerror", None) or f"An unexpected {type(error).__name__}"
            raise HemoluxError(f"{cause}. The agent's log has the details.") from error
        finally:
            if is_long:
                self._control.touch()
                self._activity = "idle"
            if not isinstance(command, commands.Show):
                self.changed()
