from pathlib import Path

from django.conf import settings
from django.db import models
from django.db.models.functions import Upper

from backend.accounts.models import Site, User
from backend.core.records import Record
from backend.jobs.models import Job, JobState, failure_of
from backend.microscopes.models import Calibration, Microscope


class Slide(Record):
    """One specimen. Accession numbers may repeat, and equal ones are never merged."""

    site_path = "site"

    site = models.ForeignKey(Site, models.PROTECT)
    accession_number = models.CharField(max_length=100)
    assay = models.CharField(max_length=40)
    simulated = models.BooleanField(default=False)
    patient_code = models.CharField(
        max_length=100, blank=True, help_text="Groups a patient's slides. Never a name."
    )
    measured = models.JSONField(
        default=dict, help_text="Of its blood, by the names in its assay's measurements"
    )
    created_by = models.ForeignKey(
        User, models.PROTECT, null=True, help_text="null where an agent began it"
    )
    withdrawn_at = models.DateTimeField(null=True, help_text="It was mixed up, and must not count")

    class Meta:
        indexes = [models.Index("site", Upper("accession_number"), name="slide_by_accession")]


class Session(Record):
    """One upload, whose files are fixed when it is declared, or one imaging run of an agent."""

    site_path = "slide__site"

    slide = models.ForeignKey(Slide, models.PROTECT, related_name="sessions")
    microscope = models.ForeignKey(Microscope, models.PROTECT, null=True)
    optics = models.JSONField(default=dict, help_text="Overrides setup.toml")
    labels_complete = models.BooleanField(
        default=False, help_text="labels.csv covers every class of the assay, even those it lacks"
    )
    chunk_bytes = models.PositiveIntegerField(help_text="The size of every chunk but a file's last")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, help_text="null for an agent")
    model_sha256 = models.CharField(
        max_length=64, blank=True, help_text="The model that an agent lit and analysed it with"
    )
    is_open = models.BooleanField(default=False, help_text="Its agent may add more fields")
    job = models.OneToOneField(
        Job, models.PROTECT, null=True, help_text="The job that groups its files into fields"
    )
    planning_problems = models.JSONField(default=list, help_text="Pairs of file name and message")

    @property
    def is_from_agent(self) -> bool:
        return bool(self.model_sha256)

    @property
    def is_planned(self) -> bool:
        return self.is_from_agent or bool(self.job and self.job.state == JobState.SUCCEEDED)


class FileState(models.TextChoices):
    RECEIVING = "receiving"
    RECEIVED = "received"
    STORED = "stored"
    IGNORED = "ignored"
    FAILED = "failed"
    DISMISSED = "dismissed"


class File(Record):
    """An original, kept byte for byte. It is never served: a photo's EXIF may hold a location."""

    site_path = "session__slide__site"

    session = models.ForeignKey(Session, models.PROTECT, related_name="files")
    position = models.PositiveIntegerField()
    name = models.TextField(help_text="The user's name for it, relative to the folder")
    size_bytes = models.PositiveBigIntegerField()
    sha256 = models.CharField(
        max_length=64, db_index=True, help_text="As declared, before any chunk was sent"
    )
    received_bytes = models.PositiveBigIntegerField(default=0)
    guides_plan = models.BooleanField(help_text="Fields cannot be planned until it has arrived")
    ignored = models.BooleanField(default=False)
    abandoned = models.BooleanField(default=False)
    problem = models.TextField(blank=True)
    dismissed_by = models.ForeignKey(User, models.PROTECT, null=True)
    dismissed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["session", "name"], name="file_name_once")]

    @property
    def path(self) -> Path:
        return settings.DATA_DIR / "originals" / str(self.session_id) / str(self.id)

    @property
    def is_complete(self) -> bool:
        return self.received_bytes == self.size_bytes

    @property
    def failure(self) -> str:
        of_fields = [field.failure for field in self.fields.all()]
        return next(
            filter(None, [self.problem, *(of_fields or [failure_of(self.session.job)])]), ""
        )

    @property
    def state(self) -> FileState:
        if not (self.is_complete or self.abandoned):
            return FileState.RECEIVING
        if self.ignored:
            return FileState.IGNORED
        if self.failure:
            return FileState.DISMISSED if self.dismissed_at else FileState.FAILED
        if self.session.is_planned and all(field.stored_at for field in self.fields.all()):
            return FileState.STORED
        return FileState.RECEIVED


AWAITED = models.Q(received_bytes__lt=models.F("size_bytes"), abandoned=False)


class Chunk(models.Model):
    """Proof that one piece of a file is on disk."""

    file = models.ForeignKey(File, models.CASCADE, related_name="chunks")
    index = models.PositiveIntegerField()
    sha256 = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["file", "index"], name="chunk_once")]

    def __str__(self) -> str:
        return f"chunk {self.index} of {self.file_id}"


class Field(Record):
    """One position in a session. It exists from the plan on, and has pixels once it is stored."""

    site_path = "session__slide__site"

    session = models.ForeignKey(Session, models.PROTECT, related_name="fields")
    position = models.PositiveIntegerField(help_text="Its order in the session")
    name = models.TextField()
    files = models.ManyToManyField(File, related_name="fields")
    source_slide = models.TextField(
        blank=True, help_text="The `slide` column of labels.csv, for splitting"
    )
    job = models.OneToOneField(
        Job, models.PROTECT, null=True, related_name="+", help_text="The job that stores it"
    )
    problem = models.TextField(blank=True, help_text="Why it will never be stored")
    label_problem = models.TextField(blank=True, help_text="Why its labels were not imported")

    stage_x_um = models.FloatField(null=True)
    stage_y_um = models.FloatField(null=True)
    calibration = models.ForeignKey(
        Calibration, models.PROTECT, null=True, help_text="The one in force at its capture"
    )
    declared = models.JSONField(null=True, help_text="What an agent said of its frames")
    fingerprint = models.BinaryField(null=True, help_text="For finding fields that overlap")
    screening = models.JSONField(
        null=True, help_text="Its quality, and what it shares with earlier fields"
    )

    stored_at = models.DateTimeField(null=True)
    capture = models.JSONField(null=True, help_text="Size, optics and pyramid of what is stored")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "name"], name="field_name_once")]

    @property
    def reconstructed_path(self) -> Path:
        """What its assay shows in place of the raw pixels, if `capture` says there is such."""
        return self.capture_path.with_name(f"reconstructed-{self.capture_path.name}")

    @property
    def capture_path(self) -> Path:
        return settings.DATA_DIR / "captures" / str(self.session_id) / f"{self.id}.ome.zarr"

    @property
    def failure(self) -> str:
        return self.problem or failure_of(self.job)
