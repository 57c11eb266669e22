from pathlib import Path

from django.conf import settings
from django.db import models

from backend.accounts.models import Site, User
from backend.core.records import Record
from backend.microscopes.models import Microscope


class Model(Record):
    """One immutable model file. Models belong to the installation, not to a site."""

    sha256 = models.CharField(max_length=64, unique=True)
    assay = models.CharField(max_length=40)
    classes = models.JSONField()
    threshold = models.FloatField(help_text="Findings that score this or more are counted")
    card = models.JSONField()
    is_starter = models.BooleanField(
        default=False, help_text="Shipped with Hemolux. Its findings are candidates for review."
    )
    created_by = models.ForeignKey(User, models.PROTECT, null=True)

    @property
    def path(self) -> Path:
        return settings.DATA_DIR / "models" / f"{self.sha256}.hemolux"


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
