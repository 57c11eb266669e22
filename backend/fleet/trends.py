"""Each microscope's focus, brightness and rejected findings, slide by slide."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import models
from django.db.models import Aggregate, Avg, Case, FloatField, Min, QuerySet, When
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils import timezone

from backend.analysis.models import Analysis
from backend.fleet.drift import Tolerance, Trend, trend_of
from backend.labels.models import Label, Verdict
from backend.labels.versions import standing
from backend.microscopes.models import Microscope

SHOWN_DAYS = 63


class Measure(models.TextChoices):
    FOCUS = "focus"
    BRIGHTNESS = "brightness"
    REJECTED_SHARE = "rejected_share"


TOLERANCES = {
    Measure.FOCUS: Tolerance(fall=0.15, rise=None, is_relative=True),
    Measure.BRIGHTNESS: Tolerance(fall=0.15, rise=0.15, is_relative=True),
    Measure.REJECTED_SHARE: Tolerance(fall=None, rise=0.1, is_relative=False),
}


@dataclass(frozen=True)
class MeasureTrend:
    """Assays are kept apart, since a thick film looks nothing like a thin one."""

    microscope: UUID
    assay: str
    measure: Measure
    trend: Trend


def trends_of(microscopes: QuerySet[Microscope]) -> list[MeasureTrend]:
    now = timezone.now()
    shown = {
        "field__session__microscope__in": microscopes,
        "field__session__created_at__gte": now - timedelta(days=SHOWN_DAYS),
        "field__session__slide__withdrawn_at": None,
    }
    analyses = Analysis.objects.filter(is_current=True, **shown)
    verdicts = standing(Label.objects.filter(by_expert=True, in_conflict=False, **shown))
    verdicts = verdicts.exclude(finding=None).exclude(verdict=Verdict.UNSURE)
    is_rejected = Case(When(verdict=Verdict.CONFIRMED, then=0.0), default=1.0)
    of_quality = {
        measure: Avg(Cast(KT(f"quality__{measure}"), FloatField()))
        for measure in (Measure.FOCUS, Measure.BRIGHTNESS)
    }
    slides = defaultdict(list)
    for series, began_at, value in (
        *_by_slide(analyses, of_quality),
        *_by_slide(verdicts, {Measure.REJECTED_SHARE: Avg(is_rejected)}),
    ):
        slides[series].append((began_at.date(), value))
    return [
        MeasureTrend(*series, trend_of(values, TOLERANCES[series[2]], today=now.date()))
        for series, values in slides.items()
    ]


def _by_slide(
    rows: QuerySet[Any], means: dict[Measure, Aggregate]
) -> Iterator[tuple[tuple[UUID, str, Measure], datetime, float]]:
    slides = rows.values_list(
        "field__session__microscope", "field__session__slide__assay", "field__session__slide"
    ).annotate(
        began_at=Min("field__session__created_at"),
        **{measure.value: mean for measure, mean in means.items()},
    )
    for microscope_id, assay, _, began_at, *values in slides:
        for measure, value in zip(means, values, strict=True):
            if value is not None:
                yield (microscope_id, assay, measure), began_at, value
