"""One attempt at a job, as its worker sees it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from backend.jobs.models import Job, JobState
from backend.jobs.queueing import change, finish, requeue
from hemolux.progress import Progress

_REPORT_INTERVAL_SECONDS = 0.2


class RunEnded(BaseException):
    """The job was cancelled or given to another worker. No `except Exception` may swallow this."""


class Run:
    """Every write names the attempt, so a worker that was given up for dead can change nothing."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._stage: str | None = None
        self._reported_at = 0.0
        self._interrupted = False

    @classmethod
    def claim(cls, job_id: UUID | str) -> Self | None:
        """Take a queued job. However often it was delivered, only one caller gets it."""
        now = timezone.now()
        with transaction.atomic():
            claimed = change(
                Job.objects.filter(id=job_id, state=JobState.QUEUED),
                state=JobState.RUNNING,
                attempt=F("attempt") + 1,
                started_at=now,
                heartbeat_at=now,
            )
            return cls(Job.objects.get(id=job_id)) if claimed else None

    def beat(self) -> None:
        self._row().update(heartbeat_at=timezone.now())

    def report(self, progress: Progress) -> None:
        """The library's `on_progress`. It raises `RunEnded` when the work should stop."""
        if self._interrupted:
            raise RunEnded
        is_routine = progress.stage == self._stage and progress.done < progress.total
        if is_routine and time.monotonic() - self._reported_at < _REPORT_INTERVAL_SECONDS:
            return
        self._stage, self._reported_at = progress.stage, time.monotonic()
        if not change(
            self._row().filter(cancel_requested=False),
            stage=progress.stage,
            done=progress.done,
            total=progress.total,
            details=dict(progress.details),
        ):
            raise RunEnded

    @contextmanager
    def succeeding(self) -> Iterator[None]:
        """Store results in here: they and the job's success are committed together, or neither."""
        with transaction.atomic():
            wanted = self._row().filter(cancel_requested=False)
            if not finish(wanted, JobState.SUCCEEDED, done=F("total")):
                raise RunEnded
            yield

    def fail(self, reason: str) -> None:
        finish(self._row(), JobState.FAILED, reason=reason)

    def interrupt(self) -> None:
        """Stop at the next report, because the worker is stopping. Safe in a signal handler."""
        self._interrupted = True

    @transaction.atomic
    def release(self) -> None:
        """After `RunEnded`: end a cancelled job, and give any other back to its queue."""
        if not finish(self._row().filter(cancel_requested=True), JobState.CANCELLED):
            requeue(self.job, self._row())

    def _row(self) -> QuerySet[Job]:
        return Job.objects.filter(id=self.job.id, state=JobState.RUNNING, attempt=self.job.attempt)
