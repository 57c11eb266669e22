"""One connection, from its greeting until it breaks. Nothing that matters lives only here."""

import asyncio
import base64
import logging
import time
from contextlib import suppress

from websockets.asyncio.client import ClientConnection

from hardware_agent.core import Agent
from hardware_agent.link.channel import Channel
from hardware_agent.link.sender import Sender
from hardware_agent.protocol import HEARTBEAT_SECONDS, messages
from hardware_agent.protocol.commands import Operator, ReleaseControl
from hemolux import __version__
from hemolux.errors import HemoluxError

logger = logging.getLogger(__name__)

WATCHED_STATUS_SECONDS = 0.2
PREVIEW_SECONDS = 0.1
# The longest that a preview gives way to results.
_YIELD_SECONDS = 5
_RETRY_SECONDS = 30


class Conversation:
    def __init__(self, agent: Agent, socket: ClientConnection, max_kbit_s: float | None) -> None:
        self._agent = agent
        self._socket = socket
        self._channel = Channel(socket, max_kbit_s)
        self._sender = Sender(self._channel, agent.spool.outbox, agent.changed)
        self._tasks = asyncio.TaskGroup()
        self._has_changed = asyncio.Event()
        self._is_watched = asyncio.Event()
        self._watched_until = 0.0
        self._preview_seen = asyncio.Event()
        self._model_news: asyncio.Queue[messages.Deploy | messages.ModelPart] = asyncio.Queue()
        self._said: list[messages.Up] = []
        self._operators: set[Operator] = set()

    @property
    def has_delivered(self) -> bool:
        return self._sender.has_delivered

    async def greet(self) -> None:
        await self._channel.say(messages.Hello(agent_version=__version__))
        welcome = messages.Welcome.model_validate_json(await self._socket.recv())
        await asyncio.to_thread(self._agent.spool.outbox.reconcile, welcome.receipt_count)
        self._said = [
            message
            for message in await asyncio.to_thread(self._agent.news)
            if message.type == "described" and message.sha256 == welcome.description_sha256
        ]

    async def run(self) -> None:
        """Ends only by raising, when the connection is lost."""
        loop = asyncio.get_running_loop()
        try:
            with self._agent.watched_by(lambda: loop.call_soon_threadsafe(self._notice_change)):
                async with self._tasks:
                    for work in (self._listen, self._report, self._fetch_models, self._preview):
                        self._tasks.create_task(work())
                    self._tasks.create_task(self._sender.offer())
                    self._tasks.create_task(self._sender.stream())
        finally:
            for operator in self._operators:
                self._agent.begin(operator, ReleaseControl())

    def _notice_change(self) -> None:
        self._has_changed.set()
        self._sender.look_again()

    async def _listen(self) -> None:
        while True:
            match message := messages.DOWN.validate_json(await self._socket.recv()):
                case messages.Request():
                    self._tasks.create_task(self._perform(message))
                case messages.Watch():
                    self._watched_until = time.monotonic() + message.seconds
                    self._is_watched.set()
                case messages.PreviewSeen():
                    self._preview_seen.set()
                case messages.Deploy() | messages.ModelPart():
                    self._model_news.put_nowait(message)
                case (
                    messages.Resume() | messages.Synced() | messages.Receipt() | messages.Refusal()
                ):
                    self._sender.hear(message)

    async def _perform(self, request: messages.Request) -> None:
        self._operators.add(request.operator)
        error = ""
        try:
            # Shielded, since a capture carries on when the link drops.
            begun = asyncio.wrap_future(self._agent.begin(request.operator, request.command))
            begun.add_done_callback(asyncio.Future.exception)
            await asyncio.shield(begun)
        except HemoluxError as failure:
            error = str(failure)
        if isinstance(request.command, ReleaseControl):
            self._operators.discard(request.operator)
        done = messages.Done(id=request.id, operator_id=request.operator.id, error=error)
        await self._channel.say(done)

    async def _report(self) -> None:
        """Say what has changed, and the status at every heartbeat."""
        beat_at = 0.0
        while True:
            await self._channel.ready()
            self._has_changed.clear()
            if time.monotonic() >= beat_at:
                self._said = [message for message in self._said if message.type != "status"]
                beat_at = time.monotonic() + HEARTBEAT_SECONDS
            news = await asyncio.to_thread(self._agent.news)
            for message in news:
                if message not in self._said:
                    await self._channel.say(message)
            self._said = news
            await asyncio.sleep(WATCHED_STATUS_SECONDS if self._is_watched.is_set() else 1)
            with suppress(TimeoutError):
                async with asyncio.timeout(beat_at - time.monotonic()):
                    await self._has_changed.wait()

    async def _fetch_models(self) -> None:
        models, asked = self._agent.models, None
        while True:
            news = await self._model_news.get()
            try:
                if isinstance(news, messages.Deploy):
                    await asyncio.to_thread(models.want, news.models)
                else:
                    asked, content = None, base64.b64decode(news.content)
                    await asyncio.to_thread(models.receive, news.sha256, news.offset, content)
                await asyncio.to_thread(self._agent.switch_models)
            except (HemoluxError, OSError) as error:
                logger.warning("A model could not be kept: %s", error)
                await asyncio.sleep(_RETRY_SECONDS)
            if (fetch := models.next_fetch()) and fetch != asked:
                asked = fetch
                await self._channel.say(fetch)

    async def _preview(self) -> None:
        """One at a time, so that a thin link carries fewer and none is stale."""
        while await self._is_watched.wait():
            if time.monotonic() > self._watched_until:
                self._is_watched.clear()
                continue
            began_at = time.monotonic()
            while self._sender.has_urgent_work and time.monotonic() < began_at + _YIELD_SECONDS:
                await asyncio.sleep(PREVIEW_SECONDS)
            await self._channel.ready()
            if preview := await asyncio.to_thread(self._take_preview):
                self._preview_seen.clear()
                await self._channel.say(preview)
                await self._preview_seen.wait()
            await asyncio.sleep(began_at + PREVIEW_SECONDS - time.monotonic())

    def _take_preview(self) -> messages.Preview | None:
        """A camera's failure must not end the link. The status says what is wrong."""
        try:
            preview = self._agent.preview()
        except HemoluxError:
            return None
        except Exception:
            logger.exception("The preview failed")
            self._watched_until = 0
            return None
        return messages.Preview(jpeg=base64.b64encode(preview.jpeg).decode(), meters=preview.meters)
