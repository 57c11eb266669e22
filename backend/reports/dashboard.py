"""A site's volume, positivity, turnaround and re-check agreement."""

from collections import Counter, defaultdict
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import numpy as np
from django.db.models import OuterRef, QuerySet, Subquery
from rest_framework import serializers

from backend.accounts.models import Site
from backend.reports.listing import in_register
from backend.reports.models import Report
from backend.reviews.results import recheck_agreement
from backend.reviews.serializers import AgreementSerializer
from backend.slides.models import Slide
from hemolux.clinical.intervals import share_interval
from hemolux.clinical.result import Call


class CallCountsSerializer(serializers.Serializer[Any]):
    positive = serializers.IntegerField()
    negative = serializers.IntegerField()
    low = serializers.IntegerField()
    normal = serializers.IntegerField()
    high = serializers.IntegerField()
    insufficient = serializers.IntegerField()
    unsigned = serializers.IntegerField()


_NO_CALLS = dict.fromkeys(CallCountsSerializer().fields, 0)


class DaySerializer(CallCountsSerializer):
    day = serializers.DateField()


class DashboardSerializer(serializers.Serializer[Any]):
    slide_count = serializers.IntegerField()
    calls = CallCountsSerializer(help_text="As last signed")
    days = DaySerializer(many=True, help_text="By the day, in UTC, on which a slide was received")
    positivity = serializers.FloatField(allow_null=True, help_text="Of positives and negatives")
    positivity_interval = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    median_turnaround_minutes = serializers.FloatField(
        allow_null=True, help_text="From receipt to the first signature"
    )
    slow_turnaround_minutes = serializers.FloatField(allow_null=True, help_text="90th percentile")
    recheck = AgreementSerializer()


def with_signed_calls(slides: QuerySet[Slide]) -> QuerySet[Any]:
    """The slides that count towards a site's figures. `call` is null until one is signed."""
    reports = Report.objects.filter(slide=OuterRef("id")).order_by("-version")
    return in_register(slides.filter(withdrawn_at=None)).annotate(
        call=Subquery(reports.values("call")[:1]),
        first_signed_at=Subquery(reports.filter(version=1).values("created_at")),
    )


def dashboard(site: Site, slides: QuerySet[Slide], since: date, until: date) -> dict[str, Any]:
    rows = list(with_signed_calls(slides).values_list("created_at", "call", "first_signed_at"))
    by_day: dict[date, Counter[str]] = defaultdict(Counter)
    for received, call, _ in rows:
        by_day[received.date()][call or "unsigned"] += 1
    calls = sum(by_day.values(), Counter())
    positive, decided = calls[Call.POSITIVE], calls[Call.POSITIVE] + calls[Call.NEGATIVE]
    minutes = [(signed - received).total_seconds() / 60 for received, _, signed in rows if signed]
    median, slow = np.percentile(minutes, (50, 90)) if minutes else (None, None)
    days = [since + timedelta(offset) for offset in range((until - since).days + 1)]
    return {
        "slide_count": len(rows),
        "calls": calls,
        "days": [{"day": day, **_NO_CALLS, **by_day[day]} for day in days],
        "positivity": positive / decided if decided else None,
        "positivity_interval": share_interval(positive, decided) if decided else None,
        "median_turnaround_minutes": median,
        "slow_turnaround_minutes": slow,
        "recheck": recheck_agreement(site.id, datetime.combine(since, time(), UTC)),
    }
