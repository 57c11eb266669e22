"""/ws/v1/microscope/?id=…: a page's previews and commands. The agent says who has control."""

import asyncio
import json
import uuid
from contextlib import suppress
from itertools import count
from typing import Any
from urllib.parse import parse_qs

from pydantic import ValidationError

from backend.accounts.access import visible
from backend.gateway.handshake import signed_in_user
from backend.gateway.sockets import RelayConsumer, agent_group, in_thread, pages_group
from backend.microscopes.models import Microscope
from hardware_agent.protocol import BAD_MESSAGE, NOT_ENROLLED
from hardware_agent.protocol.base import Count, Wire
from hardware_agent.protocol.commands import Command, Operator, ReleaseControl
from hardware_agent.protocol.messages import Request, Watch

CHECK_SECONDS = 2
MAX_UNANSWERED = 50
_CHECKS_PER_KEEP_ALIVE = 5
_WATCH = Watch(seconds=4 * CHECK_SECONDS)


class _Numbered(Wire):
    id: Count
    command: Any


class _Asked(_Numbered):
    command: Command


class MicroscopeConsumer(RelayConsumer):
    def __init__(self) -> None:
        super().__init__()
        self._operator: Operator | None = None
        self._link: uuid.UUID | None = None
        self._unanswered: set[int] = set()
        self._preview = ""
        self._has_new_preview = asyncio.Event()
        self._should_check = asyncio.Event()

    async def connect(self) -> None:
        await self.accept()
        if not (found := await in_thread(self._look_up)):
            await self._end_without_access()
            return
        name, microscope = found
        self._id = microscope.id
        self._operator = Operator(id=uuid.uuid4().hex, name=name)
        self._link = _link_of(microscope)
        await self.channel_layer.group_add(pages_group(self._id), self.channel_name)
        await self._say("watching", operator_id=self._operator.id)
        await self._say("presence", is_online=bool(self._link))
        if microscope.status:
            await self.say(json.dumps(microscope.status))
        await self.channel_layer.group_send(agent_group(self._id), {"type": "agent.repeat_status"})
        self.run_beside(self._watch)
        self.run_beside(self._send_previews)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if self._is_closed or not self._operator:
            return
        try:
            id = _Numbered.model_validate_json(text_data or "").id
        except ValidationError:
            await self.end(BAD_MESSAGE, "A message needs an id and a command.")
            return
        try:
            command = _Asked.model_validate_json(text_data or "").command
        except ValidationError as error:
            first = error.errors()[0]
            await self._say("done", id=id, error=f"{first['loc'][-1]}: {first['msg']}")
            return
        if not self._link:
            await self._say("done", id=id, error="The microscope is offline.")
        elif len(self._unanswered) >= MAX_UNANSWERED:
            await self._say("done", id=id, error="Too many commands await their answers.")
        else:
            self._unanswered.add(id)
            await self._tell_agent(Request(id=id, operator=self._operator, command=command))

    async def leave(self) -> None:
        if self._operator:
            await self.channel_layer.group_discard(pages_group(self._id), self.channel_name)
            await self._tell_agent(Request(id=0, operator=self._operator, command=ReleaseControl()))

    async def page_relay(self, event: dict[str, Any]) -> None:
        await self.say(event["text"])

    async def page_preview(self, event: dict[str, Any]) -> None:
        self._preview = event["text"]
        self._has_new_preview.set()

    async def page_link(self, event: dict[str, Any]) -> None:
        self._should_check.set()

    async def page_done(self, event: dict[str, Any]) -> None:
        done = event["done"]
        if self._operator and done["operator_id"] == self._operator.id:
            self._unanswered.discard(done["id"])
            await self._say("done", id=done["id"], error=done["error"])

    async def _watch(self) -> None:
        """Ask for previews for as long as the user may see this microscope."""
        for check in count(1):
            await self._tell_agent(_WATCH)
            with suppress(TimeoutError):
                async with asyncio.timeout(CHECK_SECONDS):
                    await self._should_check.wait()
            self._should_check.clear()
            if not (found := await in_thread(self._look_up)):
                await self._end_without_access()
                return
            await self.channel_layer.group_add(pages_group(self._id), self.channel_name)
            if (link := _link_of(found[1])) != self._link:
                lost, self._unanswered, self._link = self._unanswered, set(), link
                await self._say("presence", is_online=bool(link))
                for id in lost:
                    error = "The link to the microscope was lost. A capture carries on without it."
                    await self._say("done", id=id, error=error)
            elif check % _CHECKS_PER_KEEP_ALIVE == 0:
                await self._say("presence", is_online=bool(link))

    async def _send_previews(self) -> None:
        """A slow browser gets the newest, and misses those between."""
        while await self._has_new_preview.wait():
            self._has_new_preview.clear()
            await self.say(self._preview)

    def _look_up(self) -> tuple[str, Microscope] | None:
        try:
            id = uuid.UUID(parse_qs(self.scope["query_string"].decode())["id"][0])
        except (KeyError, ValueError):
            return None
        if not (user := signed_in_user(self.scope)):
            return None
        microscope = visible(Microscope.objects.defer("instrument"), user).filter(id=id).first()
        return (user.username, microscope) if microscope else None

    async def _end_without_access(self) -> None:
        await self.end(NOT_ENROLLED, "You are signed out, or may not see this microscope.")

    async def _say(self, type: str, **content: Any) -> None:
        await self.say(json.dumps({"type": type, **content}))

    async def _tell_agent(self, message: Request | Watch) -> None:
        event = {"type": "agent.relay", "text": message.model_dump_json()}
        await self.channel_layer.group_send(agent_group(self._id), event)


def _link_of(microscope: Microscope) -> uuid.UUID | None:
    return microscope.connection if microscope.is_online else None
