"""Slides, each with its state and its result, and the experts' queue."""

from datetime import date
from typing import Any
from uuid import UUID

import django_filters
from django.db.models import Exists, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Upper
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet, require_role, sites_of, visible
from backend.accounts.models import Role
from backend.analysis.models import Analysis, FieldState
from backend.analysis.results import analyse_slide
from backend.analysis.serializers import AnalyseSerializer
from backend.analysis.states import SlideState
from backend.core.api import Filters, validated
from backend.core.errors import IdTakenError
from backend.core.records import create_once
from backend.labels.models import Completion
from backend.reports import corrections, serializers
from backend.reports.listing import possibly_waiting, refresh_summaries, slides_in_full
from backend.reports.models import Report, ReportStatus
from backend.reports.serializers import NewSlideSerializer, SlideSerializer
from backend.slides.models import Slide
from hemolux.clinical.result import Call


class SlideFilter(Filters):
    search = django_filters.CharFilter(
        "accession_number", "icontains", label="Part of the accession number"
    )
    accession_number = django_filters.CharFilter(
        method="filter_number", label="All of it, in any letter case"
    )
    site = django_filters.UUIDFilter()
    assay = django_filters.CharFilter()
    simulated = django_filters.BooleanFilter()
    state = django_filters.ChoiceFilter(choices=SlideState.choices)
    clash = django_filters.BooleanFilter()
    ordering = django_filters.OrderingFilter(fields=["created_at", "accession_number"])
    labelled = django_filters.BooleanFilter(
        method="filter_labelled", label="Has a field that is fully labelled for some class"
    )
    signed = django_filters.BooleanFilter(method="filter_signed")
    amended_since = django_filters.DateFilter(method="filter_amended")

    def filter_number(self, slides: QuerySet[Slide], name: str, number: str) -> QuerySet[Slide]:
        return slides.alias(number=Upper(name)).filter(number=Upper(Value(number)))

    def filter_labelled(self, slides: QuerySet[Slide], name: str, wanted: bool) -> QuerySet[Slide]:
        labelled = Exists(Completion.objects.filter(field__session__slide=OuterRef("id")))
        return slides.filter(labelled if wanted else ~labelled)

    def filter_signed(self, slides: QuerySet[Slide], name: str, wanted: bool) -> QuerySet[Slide]:
        signed = Exists(Report.objects.filter(slide=OuterRef("id")))
        return slides.filter(signed if wanted else ~signed)

    def filter_amended(self, slides: QuerySet[Slide], name: str, day: date) -> QuerySet[Slide]:
        amendments = Report.objects.filter(version__gt=1, created_at__date__gte=day)
        return slides.filter(id__in=amendments.values("slide"), withdrawn_at=None)


class _SlideListViewSet(mixins.ListModelMixin, ScopedViewSet[Slide]):
    queryset = slides_in_full().order_by("-created_at")
    serializer_class = SlideSerializer

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        # The page is chosen first, or the database would count the fields of every slide.
        ordered = queryset.order_by(*queryset.query.order_by, "id")
        ids = list(super().paginate_queryset(ordered.values_list("id", flat=True)) or [])
        return _as_they_stand(ids)


def _as_they_stand(ids: list[UUID]) -> list[Any]:
    refresh_summaries(Slide.objects.filter(id__in=ids))
    slides = slides_in_full().in_bulk(ids)
    return [slides[id] for id in ids]


def _answer(slide: Slide, status: int = 200) -> Response:
    return Response(SlideSerializer(_as_they_stand([slide.id])[0]).data, status=status)


class SlideViewSet(_SlideListViewSet):
    """Slides, newest first, each with its state, counts and result."""

    filterset_class = SlideFilter

    def get_queryset(self) -> QuerySet[Slide]:
        if self.action == "list":
            return super().get_queryset()
        return visible(Slide.objects.all(), self.user)

    def retrieve(self, request: Request, pk: UUID) -> Response:
        return _answer(self.get_object())

    @extend_schema(
        request=NewSlideSerializer, responses={200: SlideSerializer, 201: SlideSerializer}
    )
    def create(self, request: Request) -> Response:
        """Make a slide. A repeat answers 200, and an equal accession number is another slide."""
        details = validated(NewSlideSerializer, request)
        # The rest is not compared in a repeat, since it may have been corrected meanwhile.
        identity = {"id": details.pop("id"), "site": details.pop("site")}
        slide, created = create_once(
            Slide, **identity, defaults={**details, "created_by": self.user}
        )
        number = details["accession_number"]
        if number != slide.accession_number and not slide.changes.filter(before=number).exists():
            raise IdTakenError
        return _answer(slide, 201 if created else 200)

    @extend_schema(request=AnalyseSerializer, responses={202: SlideSerializer})
    @action(detail=True, methods=["post"])
    def analyse(self, request: Request, pk: UUID) -> Response:
        """Analyse the stored fields again. Only a model manager may name the model."""
        slide = self.get_object()
        model = validated(AnalyseSerializer, request).get("model")
        if model:
            require_role(self.user, Role.MODEL_MANAGER, slide.site_id)
        analyse_slide(slide, model)
        return _answer(slide, 202)

    @extend_schema(request=serializers.CorrectionSerializer, responses=SlideSerializer)
    @action(detail=True, methods=["post"])
    def correct(self, request: Request, pk: UUID) -> Response:
        """Change a mixed-up slide's details, or withdraw it. Once signed, it needs an expert."""
        slide = self.get_object()
        wanted = validated(serializers.CorrectionSerializer, request)
        corrections.correct(slide, user=self.user, **wanted)
        return _answer(slide)

    @extend_schema(request=serializers.MoveSerializer, responses=SlideSerializer)
    @action(detail=True, methods=["post"])
    def move(self, request: Request, pk: UUID) -> Response:
        """Move one of its sessions to the slide that it belongs to."""
        slide = self.get_object()
        move = validated(serializers.MoveSerializer, request)
        if move["session"].slide_id != slide.id:
            raise Http404
        corrections.move_session(move.pop("session"), user=self.user, **move)
        return _answer(slide)

    @extend_schema(request=serializers.SharedNumberSerializer, responses=SlideSerializer)
    @action(detail=True, methods=["post"], url_path="share-number")
    def share_number(self, request: Request, pk: UUID) -> Response:
        """Settle a clash by saying that both slides rightly have this number."""
        slide = self.get_object()
        shared = validated(serializers.SharedNumberSerializer, request)
        corrections.share_number(slide, user=self.user, **shared)
        return _answer(slide)


class QueueFilter(Filters):
    site = django_filters.UUIDFilter()


class QueueViewSet(_SlideListViewSet):
    """Slides that await this expert's signature or amendment.

    Severe ones come first, then those that may be, then other suspect ones, and the oldest first.
    """

    filterset_class = QueueFilter

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        analysed = Analysis.objects.filter(
            field__session__slide=OuterRef("id"), is_current=True, outcome=FieldState.ANALYSED
        )
        own = Slide.objects.filter(site__in=sites_of(self.user, Role.EXPERT), withdrawn_at=None)
        refresh_summaries(possibly_waiting(own, self.user.id))
        slides = super().filter_queryset(own)
        unsigned = Q(summary__status=ReportStatus.PROVISIONAL) & Exists(analysed)
        suspect = Q(summary__call__in=[Call.POSITIVE, Call.LOW, Call.HIGH, Call.NEEDS_REVIEW])
        return (
            slides.filter(unsigned | Q(summary__is_outdated=True))
            .alias(
                may_be_severe=Q(summary__urgency__gte=1),
                suspect=suspect | Q(summary__is_outdated=True),
            )
            .order_by("-summary__is_severe", "-may_be_severe", "-suspect", "created_at")
        )
