"""Recovery from dead workers and lost messages. Each worker sweeps its own queue."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from backend.jobs.models import Job, JobState
from backend.jobs.queueing import finish, requeue, send

MAX_LOST_WORKERS = 3


def sweep(queue: str) -> None:
    cutoff = timezone.now() - timedelta(seconds=settings.JOB_SILENCE_SECONDS)
    _recover_silent_jobs(queue, cutoff)
    _resend_lost_messages(queue, cutoff)


def _recover_silent_jobs(queue: str, cutoff: datetime) -> None:
    silent = Job.objects.filter(queue=queue, state=JobState.RUNNING, heartbeat_at__lt=cutoff)
    for job in silent:
        with transaction.atomic():
            row = silent.filter(id=job.id)
            finish(row.filter(cancel_requested=True), JobState.CANCELLED)
            # A job that kills every worker must not block its queue for ever.
            finish(
                row.filter(lost_workers__gte=MAX_LOST_WORKERS - 1),
                JobState.FAILED,
                reason=f"Its worker died {MAX_LOST_WORKERS} times, perhaps for lack of memory.",
            )
            requeue(job, row, lost_workers=F("lost_workers") + 1)


def _resend_lost_messages(queue: str, cutoff: datetime) -> None:
    jobs = Job.objects.filter(queue=queue)
    # Behind a backlog, waiting is normal. In an idle queue, it means that the message is gone.
    if jobs.filter(Q(state=JobState.RUNNING) | Q(updated_at__gte=cutoff, attempt__gt=0)).exists():
        return
    for job in jobs.filter(state=JobState.QUEUED, updated_at__lt=cutoff).order_by("created_at"):
        send(job)
