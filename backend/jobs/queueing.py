"""Asking for work, and changing one's mind."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from backend.accounts.models import Role
from backend.core.errors import ConflictError
from backend.jobs.broker import app
from backend.jobs.models import STOPPED, Job, JobState, Queue


@dataclass(frozen=True)
class JobKind:
    """The backend names a kind of job, and `workers` supplies the task of that name."""

    name: str
    queue: Queue
    # Without one, anyone at the site may cancel and retry it.
    role: Role | None = None


def enqueue(
    kind: JobKind,
    *,
    site_id: UUID,
    title: str,
    arguments: dict[str, Any],
    slide: UUID | None = None,
    field: UUID | None = None,
) -> Job:
    """Record a job. Its task is called with `arguments`, which must be JSON, as keywords."""
    job = Job.objects.create(
        kind=kind.name,
        queue=kind.queue,
        role=kind.role or "",
        site_id=site_id,
        title=title,
        arguments=arguments,
        slide=slide,
        field=field,
    )
    send(job)
    return job


def send(job: Job) -> None:
    """Tell a worker, once the row is committed. If that fails, the sweep sends it again."""
    transaction.on_commit(
        lambda: app.send_task(job.kind, [str(job.id)], queue=job.queue), robust=True
    )


def change(jobs: QuerySet[Job], **values: Any) -> bool:
    """Update rows so that the websocket notices. Says whether any matched."""
    with transaction.atomic():
        # The time is read under the write lock, so that it is close to the commit's.
        return bool(jobs.update(updated_at=timezone.now(), **values))


def finish(jobs: QuerySet[Job], state: JobState, **values: Any) -> bool:
    return change(jobs, state=state, finished_at=timezone.now(), **values)


def requeue(job: Job, if_still: QuerySet[Job], **values: Any) -> bool:
    """Put `job` back in its queue, provided that it is among `if_still`."""
    requeued = change(
        if_still.filter(id=job.id),
        state=JobState.QUEUED,
        finished_at=None,
        stage="",
        done=0,
        total=0,
        **values,
    )
    if requeued:
        send(job)
    return requeued


@transaction.atomic
def cancel(job: Job, *, reason: str) -> None:
    """A queued job ends now, and a running one at its next report of progress."""
    row = Job.objects.filter(id=job.id)
    if not (
        finish(row.filter(state=JobState.QUEUED), JobState.CANCELLED, reason=reason)
        or change(row.filter(state=JobState.RUNNING), cancel_requested=True, reason=reason)
        or row.filter(state=JobState.CANCELLED).exists()
    ):
        raise ConflictError("This job has already finished.")


def retry(job: Job) -> None:
    stopped = Job.objects.filter(state__in=STOPPED)
    if not requeue(job, stopped, reason="", cancel_requested=False, lost_workers=0):
        raise ConflictError("Only a job that failed or was cancelled can be retried.")
