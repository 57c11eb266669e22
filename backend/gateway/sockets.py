"""What the sockets of agents and of microscope pages share."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar
from uuid import UUID

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db import connection

from hardware_agent.protocol import SERVER_FAILED

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

# Each keeps its connection to the database, which costs more to open than a chunk does to keep.
_THREADS = ThreadPoolExecutor(6)


def agent_group(microscope_id: UUID) -> str:
    return f"agent.{microscope_id}"


def pages_group(microscope_id: UUID) -> str:
    return f"pages.{microscope_id}"


async def in_thread(work: Callable[..., Result], *arguments: Any) -> Result:
    """Not Django's one shared thread, where a disk's sync would hold up every other socket."""

    def keeping_the_connection() -> Result:
        try:
            return work(*arguments)
        finally:
            if connection.errors_occurred:
                connection.close()

    return await asyncio.get_running_loop().run_in_executor(_THREADS, keeping_the_connection)


class RelayConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    """Its handlers only pass messages on. Whatever may wait runs in a task beside them."""

    def __init__(self) -> None:
        super().__init__()
        self._tasks: list[asyncio.Task[None]] = []
        self._is_closed = False

    async def __call__(self, *arguments: Any) -> None:
        try:
            await super().__call__(*arguments)
        finally:
            self._is_closed = True
            for task in self._tasks:
                task.cancel()
            await self.leave()

    async def leave(self) -> None:
        """Called once, however the socket ends."""

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels would first visit the database's thread, for every chunk and preview.
        await getattr(self, get_handler_name(message))(message)

    def run_beside(self, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        async def guarded() -> None:
            try:
                await work()
            except Exception:
                logger.exception("A socket failed")
                await self.end(SERVER_FAILED, "The server failed. Its log has the details.")

        self._tasks.append(asyncio.create_task(guarded()))

    async def say(self, text: str) -> None:
        if not self._is_closed:
            try:
                await self.send(text)
            except (OSError, RuntimeError):  # The other end has gone, as we are about to hear.
                self._is_closed = True

    async def end(self, code: int, reason: str) -> None:
        if not self._is_closed:
            self._is_closed = True
            try:
                await self.close(code, reason)
            except (OSError, RuntimeError):
                logger.debug("The socket was closed already")
