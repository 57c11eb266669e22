"""One worker process: Celery's solo pool on one queue, with the sweep beside it."""

import os
import warnings
from importlib import import_module
from pkgutil import iter_modules

from django.conf import settings

from backend.jobs.broker import app, prune_broker
from backend.jobs.models import Queue
from backend.jobs.sweep import sweep
from hemolux.assays import ASSAY_NAMES, get_assay
from workers import tasks
from workers.periodic import repeating

_TRAINING_NICENESS = 10


def run_worker(queue: str) -> None:
    # Django's checks would import every view, which a worker never needs.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    # It comes from each worker, and advises an option that we don't have. `serve` warns once.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    for module in iter_modules(tasks.__path__, f"{tasks.__name__}."):
        import_module(module.name)
    if queue == Queue.TRAINING:
        # A queue of its own is not enough on a small machine, where the two share cores.
        os.nice(_TRAINING_NICENESS)
    else:
        # Imported now, so that the first patient doesn't wait for it.
        for name in ASSAY_NAMES:
            get_assay(name)

    def tidy() -> None:
        sweep(queue)
        prune_broker()

    with repeating(tidy, every_seconds=settings.JOB_SILENCE_SECONDS / 3):
        app.worker_main(
            [
                *("--quiet", "worker", "--pool=solo", f"--queues={queue}", "--loglevel=WARNING"),
                *("--without-mingle", "--without-gossip", "--without-heartbeat"),
            ]
        )
