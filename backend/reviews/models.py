from django.db import models

from backend.accounts.models import Site, User
from backend.core.records import Record
from backend.slides.models import Field, Slide

POSITIVE, NEGATIVE = "positive", "negative"


class Subject(models.TextChoices):
    CELLS = "cells"
    SLIDES = "slides"


class Sample(Record):
    """Cells or slides of one site, drawn at random to be read blind."""

    site_path = "site"

    site = models.ForeignKey(Site, models.PROTECT)
    assay = models.CharField(max_length=40)
    subject = models.CharField(max_length=10, choices=Subject)
    categories = models.JSONField(help_text="The answers to choose from, beside unsure")
    crop_px = models.PositiveIntegerField(
        null=True, help_text="The same for every cell, so that no model's box shows through"
    )
    created_by = models.ForeignKey(User, models.PROTECT)
    closed_at = models.DateTimeField(
        null=True, help_text="Its answers may be known, so it takes no more readers"
    )


class Item(Record):
    """One cell or slide of a sample, with what had been said of it when it was drawn."""

    site_path = "sample__site"

    sample = models.ForeignKey(Sample, models.PROTECT, related_name="items")
    slide = models.ForeignKey(Slide, models.PROTECT)
    model_answer = models.TextField(blank=True)
    first_answer = models.TextField(blank=True, help_text="Of its label, or of its signed report")

    field = models.ForeignKey(Field, models.PROTECT, null=True)
    x = models.FloatField(null=True)
    y = models.FloatField(null=True)
    finding = models.UUIDField(null=True)
    label_version = models.UUIDField(null=True, help_text="What an adjudication would replace")


class Adjudication(Record):
    """The last word on an item. Rows are only added, and the newest holds."""

    item = models.ForeignKey(Item, models.PROTECT, related_name="adjudications")
    answer = models.TextField()
    author = models.ForeignKey(User, models.PROTECT)


class ReadingState(models.TextChoices):
    OPEN = "open"
    PAUSED = "paused"
    FINISHED = "finished"


class Reading(Record):
    """One expert's pass through a sample."""

    sample = models.ForeignKey(Sample, models.PROTECT, related_name="readings")
    reader = models.ForeignKey(User, models.PROTECT)
    reading_state = models.CharField(max_length=10, choices=ReadingState)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sample", "reader"], name="reading_once")]


class Question(Record):
    """An item as one reader meets it, under an id and in an order that say nothing of it."""

    reading = models.ForeignKey(Reading, models.PROTECT, related_name="questions")
    item = models.ForeignKey(Item, models.PROTECT, related_name="questions")
    position = models.PositiveIntegerField()
    answer = models.TextField(blank=True)
    is_shown = models.BooleanField(default=False)
    is_final = models.BooleanField(
        default=False, help_text="It was shown before a pause, in which it could be looked up"
    )

    class Meta:
        ordering = ["position"]
