"""The kinds of job that work on a dataset. Each task finds its row through its job."""

from uuid import UUID

from backend.accounts.access import sites_of
from backend.accounts.models import Role, User
from backend.jobs.models import Queue
from backend.jobs.queueing import JobKind
from backend.registry.models import Dataset

TRAIN_MODEL = JobKind("train_model", Queue.TRAINING, Role.MODEL_MANAGER)
EVALUATE_MODEL = JobKind("evaluate_model", Queue.TRAINING, Role.MODEL_MANAGER)
RUN_STUDY = JobKind("run_study", Queue.TRAINING, Role.MODEL_MANAGER)


def job_site_id(dataset: Dataset | None, user: User) -> UUID:
    """A site where `user` manages models: if possible, one that gave fields to the dataset."""
    managed = sites_of(user, Role.MODEL_MANAGER).order_by("name")
    giver = dataset and managed.filter(id__in=dataset.entries.values("site")).first()
    return (giver or managed[0]).id
