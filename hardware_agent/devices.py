"""The instrument, which may fail or be unplugged. The link and the spool work without it."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from hardware_agent.drivers.interfaces import DeviceError
from hardware_agent.instrument.config import InstrumentConfig
from hardware_agent.instrument.description import Description
from hardware_agent.instrument.instrument import Instrument
from hardware_agent.protocol.messages import WantedModel
from hardware_agent.spool.spool import Spool
from hemolux.errors import HemoluxError

logger = logging.getLogger(__name__)

RETRY_SECONDS = 10


class Devices:
    def __init__(
        self, config: InstrumentConfig, folder: Path, spool: Spool, on_change: Callable[[], None]
    ) -> None:
        self.problem = ""
        self._config = config
        self._folder = folder
        self._spool = spool
        self._on_change = on_change
        self._instrument: Instrument | None = None
        self._opened = ExitStack()
        self._lock = threading.Lock()
        self._retry_at = 0.0
        self._unfit: dict[str, str] = {}

    @property
    def description(self) -> Description | None:
        instrument = self._instrument
        return instrument.describe() if instrument else None

    def try_opening(self) -> None:
        with suppress(HemoluxError):
            self._open()

    def close(self) -> None:
        with self._lock:
            self._instrument = None
            self._opened.close()

    @contextmanager
    def in_use(self, *, is_urgent: bool = True) -> Iterator[Instrument]:
        """A person's command tries a broken device again at once, and a preview now and then."""
        if self.problem and not is_urgent and time.monotonic() < self._retry_at:
            raise HemoluxError(self.problem)
        instrument = self._open()
        try:
            yield instrument
        except DeviceError as error:
            if instrument is self._instrument:
                self._note_problem(str(error))
                self.close()
            raise
        if instrument is self._instrument:
            self._note_problem("")

    def note_calibrations(self, instrument: Instrument) -> None:
        self._unfit = {}
        for summary in reversed(instrument.calibrations.history()):
            self._spool.add_calibration(summary, instrument.calibrations.path(summary.id))

    def why_unfit(self, model: WantedModel) -> str:
        """Why the microscope cannot give a model's light, as far as that is known."""
        unfit, instrument = self._unfit, self._instrument
        if model.sha256 not in unfit and instrument and model.plan:
            try:
                instrument.frames_of(model.plan)
                unfit[model.sha256] = ""
            except HemoluxError as error:
                unfit[model.sha256] = str(error)
        return unfit.get(model.sha256, "")

    def _open(self) -> Instrument:
        with self._lock:
            if not self._instrument:
                try:
                    self._instrument = self._resume()
                except HemoluxError as error:
                    self._opened.close()
                    self._note_problem(str(error))
                    raise
            return self._instrument

    def _resume(self) -> Instrument:
        instrument = self._opened.enter_context(Instrument.open(self._config, self._folder))
        if slide := self._spool.open_slide():
            instrument.load_slide(slide.note.accession_number)
        self.note_calibrations(instrument)
        return instrument

    def _note_problem(self, problem: str) -> None:
        self._retry_at = time.monotonic() + RETRY_SECONDS
        if problem != self.problem:
            self.problem = problem
            logger.warning("%s", problem or "The devices work again.")
            self._on_change()
