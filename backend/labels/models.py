import uuid

from django.db import models
from django.utils import timezone

from backend.accounts.models import User
from backend.core.records import Record
from backend.slides.models import Field


class Label(models.Model):
    """One version of what a person says. Rows are only added: a change or deletion is a version."""

    site_path = "field__session__slide__site"

    row = models.BigAutoField(primary_key=True)
    id = models.UUIDField(default=uuid.uuid4, help_text="The same in every version")
    version = models.PositiveIntegerField(default=1)
    field = models.ForeignKey(Field, models.PROTECT, related_name="labels")
    class_name = models.TextField()
    x = models.FloatField(null=True, help_text="With no place, the class covers the whole field")
    y = models.FloatField(null=True)
    width = models.FloatField(null=True)
    height = models.FloatField(null=True)
    deleted = models.BooleanField(default=False)
    author = models.ForeignKey(User, models.PROTECT)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["id", "version"], name="label_version_once")]

    def __str__(self) -> str:
        return f"{self.class_name}, version {self.version}"


class Completion(Record):
    """A person's word that every object of one class in a field has its label."""

    field = models.ForeignKey(Field, models.PROTECT, related_name="completions")
    class_name = models.TextField()
    author = models.ForeignKey(User, models.PROTECT)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["field", "class_name"], name="completion_once")
        ]
