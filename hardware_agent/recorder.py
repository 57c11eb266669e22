"""Keeping a camera's stream: all of it, or only its events as they are classified."""

import time
from collections import Counter
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from hardware_agent.durable import keep
from hardware_agent.protocol.deliveries import FileNote
from hardware_agent.protocol.recordings import encode_run
from hardware_agent.protocol.status import LiveCounts
from hardware_agent.spool.room import Room
from hemolux.assays.interface import Watch
from hemolux.formats.limits import MAX_FRAMES
from hemolux.optics.capture import Recording

RUN_BYTES = 8 << 20


class Recorder:
    """With a `watch`, it keeps each event with the frame before it, and the first two frames."""

    def __init__(self, folder: Path, room: Room, watch: Watch | None) -> None:
        self.files: list[FileNote] = []
        self._folder, self._room, self._watch = folder, room, watch
        self._run: list[NDArray[Any]] = []
        self._previous: NDArray[Any] | None = None
        self._counts: Counter[str] = Counter()
        self._frames = self._taken = 0
        self._started_at = self._latest_at = 0.0

    @property
    def seconds(self) -> float:
        return self._latest_at - self._started_at

    @property
    def is_full(self) -> bool:
        return len(self.files) >= MAX_FRAMES - 1

    def add(self, number: int, frame: NDArray[Any]) -> None:
        """`number` is the camera's own count, which skips the frames that it dropped."""
        self._latest_at = time.monotonic()
        self._started_at = self._started_at or self._latest_at
        self._frames, self._taken = self._frames + 1, number + 1
        if not self._watch:
            self._run.append(frame)
        elif (name := self._watch(frame)) or self._frames == 2:
            assert self._previous is not None
            self._run += [self._previous, frame]
            self._counts.update([name] if name else [])
        self._previous = frame
        if len(self._run) * frame.nbytes >= RUN_BYTES:
            self._flush()

    def live(self) -> LiveCounts:
        return LiveCounts(
            counts=self._counts,
            events_per_second=self._counts.total() / (self.seconds or 1) if self._watch else None,
            frames=self._frames,
            dropped_frames=self._taken - self._frames,
        )

    def finish(self) -> Recording:
        self._flush()
        return Recording(
            seconds=self.seconds or None,
            dropped_frames=self._taken - self._frames,
            excerpt_of_frames=self._frames if self._watch else None,
        )

    def _flush(self) -> None:
        if self._run:
            content, self._run = encode_run(self._run), []
            self._room.make(len(content))
            self.files.append(keep(self._folder, f"{len(self.files):04}_run.tif", content))
