"""One poll for all of a process's agents, so that an idle one costs no query of its own."""

import asyncio
import logging
from collections.abc import Hashable
from typing import Protocol
from uuid import UUID

from backend.gateway.deployments import deploy_revision
from backend.gateway.sockets import in_thread
from backend.microscopes.models import Microscope

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.5


class Member(Protocol):
    def deployments_changed(self) -> None: ...

    def dismiss(self) -> None:
        """Its microscope was revoked, or has a newer connection."""


class RollCall:
    def __init__(self) -> None:
        self._members: dict[UUID, Member] = {}
        self._polling: asyncio.Task[None] | None = None

    def add(self, connection: UUID, member: Member) -> None:
        self._members[connection] = member
        if not self._polling or self._polling.done():
            self._polling = asyncio.create_task(self._poll())

    def remove(self, connection: UUID) -> None:
        self._members.pop(connection, None)

    async def _poll(self) -> None:
        last_revision: Hashable = None
        while members := dict(self._members):
            try:
                revision, connections = await in_thread(_read)
            except Exception:
                logger.exception("The agents' roll call failed")
            else:
                for connection in members.keys() - connections:
                    members[connection].dismiss()
                if revision != last_revision:
                    for member in self._members.values():
                        member.deployments_changed()
                last_revision = revision
            await asyncio.sleep(POLL_SECONDS)


def _read() -> tuple[Hashable, set[UUID | None]]:
    connected = Microscope.objects.exclude(connection=None)
    return deploy_revision(), set(connected.values_list("connection", flat=True))


ROLL_CALL = RollCall()
