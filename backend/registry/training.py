"""Asking for a model to be trained, and keeping what its run shows on the way."""

import time
from typing import Any

from django.db import transaction

from backend.accounts.models import User
from backend.jobs.queueing import enqueue
from backend.jobs.running import Run
from backend.registry.dataset_jobs import TRAIN_MODEL, job_site_id
from backend.registry.models import Dataset, Training
from hemolux.progress import Progress

MAX_LOSSES = 600
_SAVE_INTERVAL_SECONDS = 0.5


@transaction.atomic
def request_training(
    dataset: Dataset | None, *, title: str, user: User, **details: Any
) -> Training:
    site_id = job_site_id(dataset, user)
    job = enqueue(TRAIN_MODEL, site_id=site_id, title=f"Train {title}", arguments={})
    return Training.objects.create(
        job=job, title=title, dataset=dataset, created_by=user, **details
    )


class History:
    """A run's losses and latest pattern, carried on from any earlier attempt.

    They stay out of the job's row, which every browser at the site is sent at each step.
    """

    def __init__(self, run: Run) -> None:
        self._run = run
        self._losses, self._pattern = Training.objects.values_list("losses", "pattern").get(
            job=run.job
        )
        self._saved_at = time.monotonic()

    def report(self, progress: Progress) -> None:
        """The library's `on_progress`."""
        details = dict(progress.details)
        self._pattern = details.pop("pattern", self._pattern)
        self._run.report(Progress(progress.stage, progress.done, progress.total, details))
        if "loss" not in details:
            return
        attempt = self._run.job.attempt
        if self._losses and self._losses[-1]["attempt"] != attempt:
            self._forget_from(progress)
        if len(self._losses) >= MAX_LOSSES:
            del self._losses[1::2]
        point = {"stage": progress.stage, "step": progress.done, "steps": progress.total}
        self._losses.append({**point, "loss": details["loss"], "attempt": attempt})
        if time.monotonic() - self._saved_at >= _SAVE_INTERVAL_SECONDS:
            self.save()

    def save(self, **others: Any) -> None:
        job = self._run.job
        training = Training.objects.filter(job=job, job__attempt=job.attempt)
        training.update(losses=self._losses, pattern=self._pattern, **others)
        self._saved_at = time.monotonic()

    def _forget_from(self, resumed: Progress) -> None:
        """The steps after the checkpoint are taken again."""
        for index, point in enumerate(self._losses):
            if point["stage"] == resumed.stage and point["step"] >= resumed.done:
                del self._losses[index:]
                return
