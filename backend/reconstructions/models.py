from pathlib import Path

from django.conf import settings
from django.db import models

from backend.accounts.models import User
from backend.core.records import Record
from backend.jobs.models import Job
from backend.slides.models import Field


class Method(models.TextChoices):
    FPM = "fpm"
    DPC = "dpc"
    HOLOGRAM = "hologram"


class Reconstruction(Record):
    """Amplitude and phase over a region of a field. It has pictures once its job has succeeded."""

    site_path = "field__session__slide__site"

    field = models.ForeignKey(Field, models.PROTECT, related_name="+")
    method = models.CharField(max_length=20, choices=Method)
    region = models.JSONField(help_text="In the field's pixels")
    options = models.JSONField(help_text="The method's settings, and optics that override")
    joins_colours = models.BooleanField(help_text="It uses the session's three stacks")
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    result = models.JSONField(null=True)

    @property
    def folder(self) -> Path:
        return settings.DATA_DIR / "reconstructions" / str(self.id)


class ScaleCalibration(Record):
    """A known length measured in a field. The newest holds for all fields with the same optics."""

    site_path = "field__session__slide__site"

    field = models.ForeignKey(Field, models.PROTECT, related_name="+")
    stated_pixel_size_um = models.FloatField(null=True)
    pixel_size_um = models.FloatField(null=True, help_text="Null withdraws earlier calibrations")
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
