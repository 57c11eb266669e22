from pathlib import Path

from django.conf import settings
from django.db import models

from backend.accounts.models import Site, User
from backend.core.records import Record
from backend.jobs.models import Job
from backend.microscopes.models import Microscope
from backend.slides.models import Field


class Model(Record):
    """One immutable model file. Models belong to the installation, not to a site."""

    sha256 = models.CharField(max_length=64, unique=True)
    assay = models.CharField(max_length=40)
    classes = models.JSONField()
    threshold = models.FloatField(help_text="Findings that score this or more are counted")
    card = models.JSONField()
    pattern = models.JSONField(null=True)
    objective_na = models.FloatField(null=True, help_text="Where its pattern's bright field ends")
    is_starter = models.BooleanField(default=False, help_text="Runs where no other is deployed")
    created_by = models.ForeignKey(User, models.PROTECT, null=True)

    @property
    def path(self) -> Path:
        return settings.DATA_DIR / "models" / f"{self.sha256}.hemolux"

    @property
    def exposures(self) -> int | None:
        return len(self.pattern["drive"]) if self.pattern else None

    @property
    def frames(self) -> int | None:
        return len(self.pattern["lights"]) if self.pattern else None


class Training(Record):
    """One request for a model. Its job says how far it is, and whose site may watch."""

    site_path = "job__site"

    job = models.OneToOneField(Job, models.PROTECT)
    title = models.TextField()
    assay = models.CharField(max_length=40)
    settings = models.JSONField(help_text="Those that differ from the assay's defaults")
    classes = models.JSONField()
    fields = models.ManyToManyField(Field)
    simulated = models.BooleanField(help_text="Some of its fields are")
    objective_na = models.FloatField(null=True, help_text="Where bright field ends")
    created_by = models.ForeignKey(User, models.PROTECT)

    losses = models.JSONField(default=list)
    pattern = models.JSONField(null=True)
    model = models.ForeignKey(Model, models.PROTECT, null=True, help_text="Once it has succeeded")


class Deployment(models.Model):
    """Which model runs where, from when. Rows are only added, and the newest one holds."""

    site_path = "site"

    model = models.ForeignKey(Model, models.PROTECT)
    site = models.ForeignKey(
        Site, models.PROTECT, null=True, help_text="With none, the installation's default"
    )
    microscope = models.ForeignKey(
        Microscope, models.PROTECT, null=True, help_text="With none, the site's default"
    )
    created_by = models.ForeignKey(User, models.PROTECT)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(microscope=None) | models.Q(site__isnull=False),
                name="microscope_has_site",
            )
        ]

    def __str__(self) -> str:
        return f"deployment {self.id}"
