"""What surrounds every task: the claim, the heartbeat, and a reason for every failure."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar
from uuid import UUID

from celery.signals import worker_shutting_down
from django.conf import settings

from backend.jobs.broker import app
from backend.jobs.models import Job
from backend.jobs.queueing import JobKind
from backend.jobs.running import Run, RunEnded
from hemolux.errors import HemoluxError
from workers.periodic import repeating

logger = logging.getLogger(__name__)

Task = TypeVar("Task", bound=Callable[..., Job | None])

_BEATS_PER_SILENCE = 6
_tasks: dict[str, Callable[..., Job | None]] = {}


def job_task(kind: JobKind) -> Callable[[Task], Task]:
    """Register `task(run, **arguments)` for one kind of job.

    It reports through `run.report` and must end with `run.succeeding()`, storing its results there.
    It may be killed at any point and run again. It may return a job to run next, out of turn.
    """

    def register(task: Task) -> Task:
        _tasks[kind.name] = task
        app.task(name=kind.name)(run_job)
        return task

    return register


def run_job(job_id: UUID | str) -> None:
    run = Run.claim(job_id)
    if run and (following := _attempt(run)):
        run_job(following.id)


def _attempt(run: Run) -> Job | None:
    def interrupt(**signal: Any) -> None:
        run.interrupt()

    # Celery holds this weakly, so it is disconnected when the attempt ends.
    worker_shutting_down.connect(interrupt)
    try:
        with repeating(run.beat, every_seconds=settings.JOB_SILENCE_SECONDS / _BEATS_PER_SILENCE):
            return _tasks[run.job.kind](run, **run.job.arguments)
    except RunEnded:
        run.release()
    except HemoluxError as error:
        run.fail(str(error))
    except Exception as error:
        logger.exception("Job %s (%s) failed", run.job.id, run.job.kind)
        run.fail(_explain(error))
    return None


def _explain(error: Exception) -> str:
    """An unforeseen error's own text stays in the log, since it may hold the server's paths."""
    if isinstance(error, MemoryError):
        return "The server ran out of memory."
    if isinstance(error, OSError) and error.strerror:
        return f"The server could not read or write its data: {error.strerror}."
    return f"An unexpected {type(error).__name__} stopped it. The server's log has the details."
