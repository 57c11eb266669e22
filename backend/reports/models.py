from typing import Any

from django.db import models

from backend.accounts.models import Site, User
from backend.core.records import Record
from backend.registry.models import Model
from backend.slides.models import Slide


class ReportStatus(models.TextChoices):
    PROVISIONAL = "provisional"
    SIGNED = "signed"
    AMENDED = "amended"


class Report(Record):
    """One signed version of a slide's result. Rows are only added, and never changed.

    A provisional report is an instance that has no signer and is never saved.
    """

    site_path = "slide__site"

    slide = models.ForeignKey(Slide, models.PROTECT, related_name="reports")
    version = models.PositiveIntegerField()
    content = models.JSONField(help_text="All that it says, in no particular language")
    sha256 = models.CharField(max_length=64, help_text="Of its version and content")
    call = models.CharField(max_length=20)
    cells = models.JSONField(default=list, help_text="Those behind its numbers")
    used_models = models.ManyToManyField(Model, related_name="reports")

    signed_by = models.ForeignKey(User, models.PROTECT)
    signer_name = models.TextField(help_text="As it was at the time")
    comment = models.TextField(blank=True)
    amendment_reason = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["slide", "version"], name="report_version_once")
        ]

    @property
    def status(self) -> ReportStatus:
        if not self.signer_name:
            return ReportStatus.PROVISIONAL
        return ReportStatus.SIGNED if self.version == 1 else ReportStatus.AMENDED

    @property
    def signed_at(self) -> Any:
        return self.created_at if self.signer_name else None


class Summary(models.Model):
    """A slide's report in brief, for lists. It is made again whenever its stamp is out of date."""

    slide = models.OneToOneField(Slide, models.CASCADE, primary_key=True, related_name="summary")
    stamp = models.JSONField()
    status = models.CharField(max_length=20, choices=ReportStatus)
    call = models.CharField(max_length=20)
    lines = models.JSONField()
    is_severe = models.BooleanField()
    is_outdated = models.BooleanField(help_text="The slide now gives another result than is signed")
    urgency = models.FloatField(help_text="Of the slide as it is now")

    def __str__(self) -> str:
        return f"{self.status} {self.call}"


class ChangeKind(models.TextChoices):
    ACCESSION_NUMBER = "accession_number"
    PATIENT_CODE = "patient_code"
    ASSAY = "assay"
    MOVED_OUT = "moved_out"
    MOVED_IN = "moved_in"
    WITHDRAWN = "withdrawn"
    RESTORED = "restored"
    NUMBER_SHARED = "number_shared"
    MEASURED = "measured"


class Change(Record):
    """Something that a person put right or entered on a slide. Rows are only added."""

    site_path = "slide__site"

    slide = models.ForeignKey(Slide, models.PROTECT, related_name="changes")
    kind = models.CharField(max_length=20, choices=ChangeKind)
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)
    other_slide = models.ForeignKey(Slide, models.PROTECT, null=True, related_name="+")
    counted_fields = models.JSONField(default=list, help_text="Those that a count by eye covers")
    reason = models.TextField(blank=True)
    author = models.ForeignKey(User, models.PROTECT)


class SiteRules(Record):
    """A site's departures from an assay's default rules. Rows are only added; the newest holds."""

    site_path = "site"

    site = models.ForeignKey(Site, models.PROTECT)
    assay = models.CharField(max_length=40)
    rules = models.JSONField()
    author = models.ForeignKey(User, models.PROTECT)
