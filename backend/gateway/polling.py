"""A browser's socket that follows rows by polling, which no other process can get past."""

import asyncio
import json
import time
from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from rest_framework.utils.encoders import JSONEncoder

from backend.accounts.models import User
from backend.gateway.handshake import signed_in_user

POLL_SECONDS = 0.25
KEEP_ALIVE_SECONDS = 20
NOT_SIGNED_IN = 4401
SERVER_FAILED = 4500


class PollingConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    def poll(self, user: User) -> tuple[dict[str, Any], bool]:
        """The next message, and whether it holds news. One without is sent only now and then."""
        raise NotImplementedError

    async def connect(self) -> None:
        await self.accept()
        self._streaming = asyncio.create_task(self._stream())

    async def disconnect(self, code: int) -> None:
        self._streaming.cancel()

    async def _stream(self) -> None:
        speak_at = time.monotonic()
        try:
            while polled := await database_sync_to_async(self._poll_as_user)():
                message, is_news = polled
                if is_news or time.monotonic() >= speak_at:
                    await self.send(json.dumps(message, cls=JSONEncoder))
                    speak_at = time.monotonic() + KEEP_ALIVE_SECONDS
                await asyncio.sleep(POLL_SECONDS)
        except Exception:
            # An open socket that says nothing would look like one with nothing to tell.
            await self.close(SERVER_FAILED)
            raise
        await self.close(NOT_SIGNED_IN)

    def _poll_as_user(self) -> tuple[dict[str, Any], bool] | None:
        user = signed_in_user(self.scope)
        return self.poll(user) if user else None
