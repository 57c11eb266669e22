from django.db import models
from django.utils import timezone

from backend.accounts.models import Role, Site
from backend.core.records import Record


class Queue(models.TextChoices):
    """Each has a worker of its own, so that a patient never waits behind long work."""

    ANALYSIS = "analysis"
    TRAINING = "training"


class JobState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (JobState.QUEUED, JobState.RUNNING)
STOPPED = (JobState.FAILED, JobState.CANCELLED)


class Job(Record):
    site_path = "site"

    site = models.ForeignKey(Site, models.PROTECT)
    kind = models.CharField(max_length=40, help_text="The name of its task")
    queue = models.CharField(max_length=20, choices=Queue)
    role = models.CharField(
        max_length=20, choices=Role, blank=True, help_text="Needed to cancel or retry it"
    )
    title = models.TextField()
    arguments = models.JSONField(default=dict)
    # Plain ids, since slides come later in the order of imports.
    slide = models.UUIDField(null=True, db_index=True, help_text="The slide that it works on")
    field = models.UUIDField(null=True, help_text="The field that it works on")

    state = models.CharField(max_length=20, choices=JobState, default=JobState.QUEUED)
    reason = models.TextField(blank=True, help_text="Why it failed or was cancelled")
    cancel_requested = models.BooleanField(default=False)
    stage = models.CharField(max_length=120, blank=True)
    done = models.PositiveBigIntegerField(default=0, help_text="Steps of this stage")
    total = models.PositiveBigIntegerField(default=0, help_text="0 until it is known")
    details = models.JSONField(default=dict, help_text="More about its progress, by kind")

    attempt = models.PositiveIntegerField(default=0, help_text="How often it has been started")
    lost_workers = models.PositiveIntegerField(default=0)
    heartbeat_at = models.DateTimeField(null=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    updated_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        indexes = [
            models.Index(fields=["state", "queue"]),
            models.Index(fields=["site", "updated_at"]),
        ]


def failure_of(job: Job | None) -> str:
    """Why a job failed or was cancelled, or nothing."""
    return job.reason if job and job.state in STOPPED else ""
