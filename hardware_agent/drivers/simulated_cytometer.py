"""A flow cytometer with no hardware, whose camera runs freely in real time."""

import time
import zlib
from collections.abc import Iterator
from itertools import count
from typing import Any

from numpy.typing import NDArray

from hardware_agent.drivers.interfaces import Camera, Image, Operator, Sensor
from hardware_agent.drivers.settings import SimulatedSettings
from hemolux.simulate.cytometer import EXPOSURE_S, Beads, Cytometer

BUFFERED_FRAMES = 256
_BATCH_FRAMES = 64
_SUSPENSIONS = (Beads(15.2), Beads(18.6))


class SimulatedCytometer(Camera, Operator):
    """The two sizes of beads flow in turns, from one recording of a slide to the next."""

    def __init__(self, settings: SimulatedSettings) -> None:
        self._settings, self._cytometer = settings, Cytometer(seed=settings.seed)
        height, width = self._cytometer.shape
        self.sensor = Sensor(height=height, width=width, full_scale=65535)
        self._opened_at = time.monotonic()
        self.load_slide("")

    def load_slide(self, accession_number: str) -> None:
        self._slide, self._recordings = zlib.crc32(accession_number.encode()), 0

    def expose(self, exposure_ms: float) -> Image:
        return Image(self._frames(1, time.monotonic_ns()), EXPOSURE_S * 1000)

    def stream(self, exposure_ms: float) -> Iterator[tuple[int, NDArray[Any]]]:
        """A reader that falls behind by more than the buffer loses frames, as with any camera."""
        started_at, rate = time.monotonic(), self._settings.frames_per_second
        try:
            for first in count(0, _BATCH_FRAMES):
                if (time.monotonic() - started_at) * rate > first + BUFFERED_FRAMES:
                    continue
                for number, frame in enumerate(self._frames(_BATCH_FRAMES, first), first):
                    time.sleep(max(started_at + number / rate - time.monotonic(), 0))
                    yield number, frame
        finally:
            self._recordings += 1

    def _frames(self, frames: int, first: int) -> NDArray[Any]:
        now = self._cytometer.conditions_at(time.monotonic() - self._opened_at)
        beads = _SUSPENSIONS[self._recordings % len(_SUSPENSIONS)]
        seed = [self._settings.seed, self._slide, self._recordings, first]
        return next(self._cytometer.record(beads, frames, now, now, seed))
