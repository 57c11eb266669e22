from django.db import models

from backend.accounts.models import Site
from backend.core.records import Record


class Microscope(Record):
    """An instrument. A session that names it is analysed by the model deployed to it."""

    site_path = "site"

    site = models.ForeignKey(Site, models.PROTECT)
    name = models.CharField(max_length=120)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["site", "name"], name="one_microscope_per_name")
        ]
