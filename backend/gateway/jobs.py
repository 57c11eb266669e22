"""/ws/v1/jobs/: job rows as they change.

Workers are other processes, so the socket polls the database, which also loses no update.
"""

import asyncio
import json
import time
from datetime import datetime, timedelta
from itertools import islice
from typing import Any
from uuid import UUID

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db.models import Q
from django.utils import timezone
from rest_framework.utils.encoders import JSONEncoder

from backend.accounts.access import visible
from backend.accounts.models import User
from backend.gateway.handshake import signed_in_user
from backend.jobs.models import UNFINISHED, Job
from backend.jobs.serializers import JobSerializer

POLL_SECONDS = 0.25
KEEP_ALIVE_SECONDS = 20
JOBS_PER_MESSAGE = 500
NOT_SIGNED_IN = 4401
SERVER_FAILED = 4500

# A row is stamped before it is committed, so each poll looks back over the last one.
_LOOK_BACK = timedelta(seconds=10)


class JobFeed:
    """The jobs that one client has yet to hear of: at first the unfinished, then the changed."""

    def __init__(self) -> None:
        self._polled_at: datetime | None = None
        self._sent: dict[UUID, datetime] = {}
        self._unsent: set[UUID] = set()

    def poll(self, user: User) -> list[Job]:
        now = timezone.now()
        wanted = Q(updated_at__gte=(self._polled_at or now) - _LOOK_BACK)
        if self._polled_at is None:
            wanted |= Q(state__in=UNFINISHED)
        jobs = visible(Job.objects.all(), user)
        stamps = dict(jobs.filter(wanted).values_list("id", "updated_at"))
        self._unsent |= {id for id, stamp in stamps.items() if self._sent.get(id) != stamp}
        batch = list(islice(self._unsent, JOBS_PER_MESSAGE))
        changed = list(jobs.filter(id__in=batch).order_by("updated_at"))
        self._unsent.difference_update(batch)
        self._sent = stamps | {job.id: job.updated_at for job in changed}
        self._polled_at = now
        return changed


class JobConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    async def connect(self) -> None:
        await self.accept()
        self._streaming = asyncio.create_task(self._stream())

    async def disconnect(self, code: int) -> None:
        self._streaming.cancel()

    async def _stream(self) -> None:
        feed = JobFeed()
        speak_at = time.monotonic()
        try:
            while (jobs := await database_sync_to_async(self._poll)(feed)) is not None:
                if jobs or time.monotonic() >= speak_at:
                    await self.send(json.dumps({"type": "jobs", "jobs": jobs}, cls=JSONEncoder))
                    speak_at = time.monotonic() + KEEP_ALIVE_SECONDS
                await asyncio.sleep(POLL_SECONDS)
        except Exception:
            # An open socket that says nothing would look like a queue with nothing to do.
            await self.close(SERVER_FAILED)
            raise
        await self.close(NOT_SIGNED_IN)

    def _poll(self, feed: JobFeed) -> Any:
        user = signed_in_user(self.scope)
        return JobSerializer(feed.poll(user), many=True).data if user else None
