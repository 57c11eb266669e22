"""Asking for a model to be trained, and keeping what its run shows on the way."""

import time
import uuid
from typing import Any

from django.db import transaction

from backend.accounts.access import sites_of
from backend.accounts.models import Role, User
from backend.jobs.models import Queue
from backend.jobs.queueing import JobKind, enqueue
from backend.jobs.running import Run
from backend.registry.models import Training
from backend.registry.selection import Selection, require_trainable
from backend.slides.tiles import description_of
from hemolux.progress import Progress

TRAIN_MODEL = JobKind("train_model", Queue.TRAINING, Role.MODEL_MANAGER)

MAX_LOSSES = 600
_SAVE_INTERVAL_SECONDS = 0.5


def request_training(
    selection: Selection, *, title: str, settings: dict[str, Any], user: User
) -> Training:
    """The job belongs to a site where `user` manages models: if possible, one of the slides'."""
    require_trainable(selection)
    fields = selection.fields
    managed = sites_of(user, Role.MODEL_MANAGER).order_by("name")
    site = managed.filter(id__in=fields.values("session__slide__site")).first() or managed[0]
    objective_na = description_of(fields[0])["optics"]["objective_na"]
    training_id = uuid.uuid4()
    with transaction.atomic():
        training = Training.objects.create(
            id=training_id,
            job=enqueue(
                TRAIN_MODEL,
                site_id=site.id,
                title=f"Train {title}",
                arguments={"training_id": str(training_id)},
            ),
            title=title,
            assay=selection.assay.name,
            settings=settings,
            classes=selection.classes,
            simulated=fields.filter(session__slide__simulated=True).exists(),
            objective_na=objective_na,
            created_by=user,
        )
        training.fields.set(fields)
    return training


class History:
    """The losses and the latest pattern of one attempt.

    They stay out of the job's row, which every browser at the site is sent at each step.
    """

    def __init__(self, run: Run) -> None:
        self._run = run
        self._losses: list[dict[str, Any]] = []
        self._pattern = None
        self.save()

    def report(self, progress: Progress) -> None:
        """The library's `on_progress`."""
        details = dict(progress.details)
        self._pattern = details.pop("pattern", self._pattern)
        self._run.report(Progress(progress.stage, progress.done, progress.total, details))
        if "loss" not in details:
            return
        if len(self._losses) >= MAX_LOSSES:
            del self._losses[1::2]
        point = {"stage": progress.stage, "step": progress.done, "steps": progress.total}
        self._losses.append({**point, "loss": details["loss"]})
        if time.monotonic() - self._saved_at >= _SAVE_INTERVAL_SECONDS:
            self.save()

    def save(self) -> None:
        job = self._run.job
        training = Training.objects.filter(job=job, job__attempt=job.attempt)
        training.update(losses=self._losses, pattern=self._pattern)
        self._saved_at = time.monotonic()
