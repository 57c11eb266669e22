"""Sends the outbox, most urgent first, with about a second's worth of chunks in flight."""

import asyncio
import hashlib
import time
from collections import deque
from collections.abc import Callable, Generator
from contextlib import suppress
from itertools import islice
from uuid import UUID

from hardware_agent.link.channel import Channel
from hardware_agent.protocol import CHUNK_BYTES
from hardware_agent.protocol.deliveries import EVIDENCE
from hardware_agent.protocol.messages import (
    CHUNKS_PER_FRAME,
    Chunk,
    Receipt,
    Refusal,
    Resume,
    Synced,
    pack_chunks,
)
from hardware_agent.spool.outbox import RETRY_SECONDS, Delivery, Outbox

OPEN_OFFERS = 4
MIN_WINDOW_BYTES = 2 * CHUNK_BYTES
MAX_WINDOW_BYTES = 16 << 20


class Window:
    """Whatever is in flight delays a new result, so no more flies than the last second carried."""

    def __init__(self) -> None:
        self._flying: deque[int] = deque()
        self._flying_bytes = 0
        self._landed: deque[tuple[float, int]] = deque()

    def room(self) -> int:
        """How many chunks the next frame may hold."""
        while self._landed and self._landed[0][0] < time.monotonic() - 1:
            self._landed.popleft()
        carried = sum(size_bytes for _, size_bytes in self._landed)
        allowed = min(max(carried, MIN_WINDOW_BYTES), MAX_WINDOW_BYTES)
        # A frame is acknowledged only once it is whole, so several share the window.
        room_bytes = min(allowed - self._flying_bytes, max(allowed // 4, CHUNK_BYTES))
        return min(room_bytes // CHUNK_BYTES, CHUNKS_PER_FRAME)

    def sent(self, size_bytes: int) -> None:
        self._flying.append(size_bytes)
        self._flying_bytes += size_bytes

    def landed(self, chunk_count: int) -> None:
        size_bytes = sum(self._flying.popleft() for _ in range(chunk_count))
        self._flying_bytes -= size_bytes
        self._landed.append((time.monotonic(), size_bytes))


class Sender:
    def __init__(self, channel: Channel, outbox: Outbox, on_change: Callable[[], None]) -> None:
        self._channel = channel
        self._outbox = outbox
        self._on_change = on_change
        self._window = Window()
        self.has_delivered = False
        # Offers that await their receipt, and the chunks that they have yet to send.
        self._open: dict[UUID, Delivery] = {}
        self._chunks: dict[UUID, Generator[Chunk]] = {}
        self._answers: asyncio.Queue[Receipt | Refusal | None] = asyncio.Queue()
        self._may_send = asyncio.Event()

    @property
    def has_urgent_work(self) -> bool:
        return any(each.offer.priority <= EVIDENCE for each in self._open.values())

    def look_again(self) -> None:
        if self._answers.empty():
            self._answers.put_nowait(None)

    def hear(self, message: Resume | Synced | Receipt | Refusal) -> None:
        match message:
            case Resume():
                self._chunks[message.offer] = _chunks(self._open[message.offer], message)
            case Synced():
                self._window.landed(message.chunk_count)
                self.has_delivered = True
            case _:
                self._chunks.pop(message.offer, None)
                self._answers.put_nowait(message)
        self._may_send.set()

    async def offer(self) -> None:
        while True:
            due = await asyncio.to_thread(self._outbox.due, OPEN_OFFERS, besides=set(self._open))
            for delivery in due:
                self._open[delivery.offer.id] = delivery
                await self._channel.ready()
                await self._channel.say(delivery.offer)
            with suppress(TimeoutError):
                async with asyncio.timeout(RETRY_SECONDS):
                    answers = [await self._answers.get()]
                answers += [self._answers.get_nowait() for _ in range(self._answers.qsize())]
                for answer in filter(None, answers):
                    await asyncio.to_thread(self._record, answer)
                    self._open.pop(answer.offer, None)

    async def stream(self) -> None:
        while True:
            await self._channel.ready()
            if not self._chunks or (room := self._window.room()) < 1:
                self._may_send.clear()
                await self._may_send.wait()
            elif chunks := self._next_chunks(room):
                for chunk in chunks:
                    self._window.sent(len(chunk.content))
                await self._channel.send(pack_chunks(chunks))

    def _next_chunks(self, count: int) -> list[Chunk]:
        id = min(self._chunks, key=lambda id: self._open[id].offer.priority)
        try:
            if chunks := list(islice(self._chunks[id], count)):
                return chunks
            del self._chunks[id]
        except OSError as error:
            self.hear(Refusal(offer=id, reason=f"A file of the spool cannot be read: {error}"))
        return []

    def _record(self, answer: Receipt | Refusal) -> None:
        if isinstance(answer, Receipt):
            self._outbox.record_receipt(answer.offer, answer.number)
        else:
            self._outbox.record_refusal(answer.offer, answer.reason)
        self._on_change()


def _chunks(delivery: Delivery, resume: Resume) -> Generator[Chunk]:
    for note, first in zip(delivery.offer.files, resume.first_chunks, strict=True):
        with (delivery.folder / note.name).open("rb") as file:
            file.seek(first * CHUNK_BYTES)
            for index in range(first, note.chunk_count):
                if not (content := file.read(CHUNK_BYTES)):
                    raise OSError(f"{note.name} is shorter than it was")
                yield Chunk(note.id, index, hashlib.sha256(content).hexdigest(), content)
