import uuid

from django.db import models

from backend.core.records import Record
from backend.jobs.models import Job, failure_of
from backend.registry.models import Model
from backend.slides.models import Field


class FieldState(models.TextChoices):
    """Only `analysed` says anything about the specimen."""

    PENDING = "pending"
    ANALYSED = "analysed"
    UNSUITABLE = "unsuitable"
    FAILED = "failed"
    DISMISSED = "dismissed"


class Analysis(Record):
    """What one model made of one field, under the calibration that the field was captured with."""

    site_path = "field__session__slide__site"

    field = models.ForeignKey(Field, models.PROTECT, related_name="analyses")
    model = models.ForeignKey(Model, models.PROTECT)
    job = models.OneToOneField(Job, models.PROTECT, null=True, help_text="null if an agent ran it")
    is_current = models.BooleanField(help_text="The one that its field shows and its slide counts")

    outcome = models.CharField(max_length=20, choices=FieldState, default=FieldState.PENDING)
    faults = models.JSONField(default=list)
    examined = models.JSONField(default=dict)
    quality = models.JSONField(default=dict, help_text="Measures such as focus and brightness")
    class_counts = models.JSONField(default=dict, help_text="At the model's threshold")
    finding_count = models.PositiveIntegerField(
        null=True, help_text="Findings at the model's threshold. null unless analysed."
    )
    min_score = models.FloatField(help_text="Findings are kept down to this score")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["field", "model"], name="analysis_once"),
            models.UniqueConstraint(
                fields=["field"], condition=models.Q(is_current=True), name="one_current_analysis"
            ),
        ]

    @property
    def reason(self) -> str:
        return failure_of(self.job) or " ".join(fault["message"] for fault in self.faults)


class Finding(models.Model):
    """What a model saw: a box centred on x, y, in pixels from the top left."""

    site_path = "analysis__field__session__slide__site"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="findings")
    class_name = models.TextField()
    x = models.FloatField()
    y = models.FloatField()
    width = models.FloatField()
    height = models.FloatField()
    score = models.FloatField()
    frame = models.PositiveIntegerField(null=True, help_text="Of a recording, from 0")

    def __str__(self) -> str:
        return f"{self.class_name} at ({self.x:.0f}, {self.y:.0f})"


class Crop(models.Model):
    """The picture behind an agent's finding, for review before the field's frames arrive."""

    site_path = "finding__analysis__field__session__slide__site"

    finding = models.OneToOneField(Finding, models.CASCADE, primary_key=True, related_name="crop")
    side_px = models.PositiveIntegerField(help_text="Of the field's square around the finding")
    jpeg = models.BinaryField()

    def __str__(self) -> str:
        return f"crop of {self.finding_id}"
