"""Each microscope's focus, brightness and rejected findings, slide by slide."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import models
from django.db.models import (
    Aggregate,
    Avg,
    Case,
    Expression,
    FloatField,
    Min,
    QuerySet,
    Value,
    When,
)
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


@dataclass(frozen=True)
class SlideMean:
    began_at: datetime
    light: object
    mean: float


Series = tuple[UUID, str, Measure]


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
    # Another pattern gives another picture, which is no drift of the microscope.
    light = Case(When(model__pattern__isnull=False, then="model"))
    slides: dict[Series, list[SlideMean]] = defaultdict(list)
    for series, slide in (
        *_by_slide(analyses, of_quality, light),
        *_by_slide(verdicts, {Measure.REJECTED_SHARE: Avg(is_rejected)}, Value("any")),
    ):
        slides[series].append(slide)
    trends = []
    for (microscope_id, assay, measure), own in slides.items():
        newest = max(own, key=lambda slide: slide.began_at)
        values = [(it.began_at.date(), it.mean) for it in own if it.light == newest.light]
        trend = trend_of(values, TOLERANCES[measure], today=now.date())
        trends.append(MeasureTrend(microscope_id, assay, measure, trend))
    return trends


def _by_slide(
    rows: QuerySet[Any], means: Mapping[Measure, Aggregate], light: Expression
) -> Iterator[tuple[Series, SlideMean]]:
    session = "field__session"
    slides = (
        rows.annotate(light=light)
        .values_list(
            f"{session}__microscope", f"{session}__slide__assay", f"{session}__slide", "light"
        )
        .annotate(
            began_at=Min(f"{session}__created_at"),
            **{measure.value: mean for measure, mean in means.items()},
        )
    )
    for microscope_id, assay, _, own_light, began_at, *values in slides:
        for measure, value in zip(means, values, strict=True):
            if value is not None:
                yield (microscope_id, assay, measure), SlideMean(began_at, own_light, value)
