import uuid

from django.db import models
from django.utils import timezone

from backend.accounts.models import Site, User
from backend.core.records import Record
from backend.slides.models import Field


class Verdict(models.TextChoices):
    """What a label says of its place. Only `confirmed` is an object of its class."""

    CONFIRMED = "confirmed"
    REJECTED = "rejected"
    UNSURE = "unsure"
    ARTEFACT = "artefact"


class LabelSource(models.TextChoices):
    DRAWN = "drawn"
    IMPORTED = "imported"
    CARRIED = "carried"


PLACE = ("x", "y", "width", "height")
CONTENT = ("class_name", "verdict", "species", "stage", *PLACE, "finding", "deleted")


class Label(models.Model):
    """One version of what a person says. Its content never changes, and a deletion is a version.

    A version replaces the ones that its author had seen. Those that nothing has replaced are the
    label's sides, and a label with more than one is in conflict.
    """

    site_path = "field__session__slide__site"

    row = models.BigAutoField(primary_key=True)
    id = models.UUIDField(default=uuid.uuid4, db_index=True, help_text="The same in every version")
    version = models.UUIDField(default=uuid.uuid4, unique=True)
    field = models.ForeignKey(Field, models.PROTECT, related_name="labels")

    class_name = models.TextField(blank=True, help_text="May be empty unless it is confirmed")
    verdict = models.CharField(max_length=10, choices=Verdict, default=Verdict.CONFIRMED)
    species = models.TextField(blank=True)
    stage = models.TextField(blank=True)
    x = models.FloatField(null=True, help_text="With no place, the class covers the whole field")
    y = models.FloatField(null=True)
    width = models.FloatField(null=True)
    height = models.FloatField(null=True)
    finding = models.UUIDField(null=True, help_text="The finding that it is a verdict on")
    deleted = models.BooleanField(default=False)

    source = models.CharField(max_length=10, choices=LabelSource, default=LabelSource.DRAWN)
    author = models.ForeignKey(User, models.PROTECT)
    by_expert = models.BooleanField(default=True, help_text="Anyone may upload a labels file")
    created_at = models.DateTimeField(default=timezone.now)

    replaced = models.BooleanField(default=False)
    in_conflict = models.BooleanField(default=False)
    stands = models.BooleanField(default=True, help_text="The one side that counts as the label")

    def __str__(self) -> str:
        return f"{self.class_name} ({self.verdict})"


class MarkKind(models.TextChoices):
    COMPLETE = "complete"
    INCOMPLETE = "incomplete"
    SEARCHED = "searched"


class Mark(models.Model):
    """A person's word on a field: a class is fully labelled or not, or an area was searched."""

    site_path = "field__session__slide__site"

    row = models.BigAutoField(primary_key=True)
    id = models.UUIDField(default=uuid.uuid4, unique=True)
    field = models.ForeignKey(Field, models.PROTECT, related_name="marks")
    kind = models.CharField(max_length=10, choices=MarkKind)
    class_name = models.TextField(blank=True)
    x = models.FloatField(null=True)
    y = models.FloatField(null=True)
    width = models.FloatField(null=True)
    height = models.FloatField(null=True)
    author = models.ForeignKey(User, models.PROTECT)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.kind} {self.class_name}"


class Completion(Record):
    """Every object of one class in a field has its label, as the field's marks stand now."""

    field = models.ForeignKey(Field, models.PROTECT, related_name="completions")
    class_name = models.TextField()
    author = models.ForeignKey(User, models.PROTECT)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["field", "class_name"], name="completion_once")
        ]


class ClassKind(models.TextChoices):
    CLASS = "class"
    SPECIES = "species"
    STAGE = "stage"


class LabelClass(Record):
    """A name that a site has added to its assay's own, or retired. None is ever deleted."""

    site_path = "site"

    site = models.ForeignKey(Site, models.PROTECT)
    assay = models.CharField(max_length=40)
    kind = models.CharField(max_length=10, choices=ClassKind)
    name = models.CharField(max_length=100)
    retired = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["site", "assay", "kind", "name"], name="class_once")
        ]
