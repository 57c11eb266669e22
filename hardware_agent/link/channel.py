"""The sending side of the socket, under the rate cap."""

import asyncio
import time

from websockets.asyncio.client import ClientConnection

from hardware_agent.protocol.messages import Up


class Channel:
    """Every byte counts against the cap, but only bulk waits for it: an answer never does."""

    def __init__(self, socket: ClientConnection, max_kbit_s: float | None) -> None:
        self._socket = socket
        self._seconds_per_byte = 8 / (1000 * max_kbit_s) if max_kbit_s else 0
        self._free_at = 0.0
        self._turn = asyncio.Lock()

    async def ready(self) -> None:
        """Wait until what was sent has been paid for. Senders take turns."""
        async with self._turn:
            await asyncio.sleep(0)
            while (owed_s := self._free_at - time.monotonic()) > 0:
                await asyncio.sleep(owed_s)

    async def say(self, message: Up) -> None:
        await self.send(message.model_dump_json())

    async def send(self, frame: str | bytes) -> None:
        self._free_at = max(self._free_at, time.monotonic()) + len(frame) * self._seconds_per_byte
        await self._socket.send(frame)
