"""/ws/v1/jobs/: job rows as they change.

Workers are other processes, so the socket polls the database, which also loses no update.
"""

from datetime import datetime, timedelta
from itertools import islice
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from backend.accounts.access import visible
from backend.accounts.models import User
from backend.gateway.polling import PollingConsumer
from backend.jobs.models import UNFINISHED, Job
from backend.jobs.serializers import JobSerializer

JOBS_PER_MESSAGE = 500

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


class JobConsumer(PollingConsumer):
    def __init__(self) -> None:
        super().__init__()
        self._feed = JobFeed()

    def poll(self, user: User) -> tuple[dict[str, Any], bool]:
        jobs = self._feed.poll(user)
        return {"type": "jobs", "jobs": JobSerializer(jobs, many=True).data}, bool(jobs)
