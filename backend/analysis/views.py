"""Slides and fields with their results, and the results themselves."""

from typing import Any
from uuid import UUID

import django_filters
from django.db.models import Exists, F, OuterRef, Prefetch, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet, require_role
from backend.accounts.models import Role
from backend.analysis import serializers, states
from backend.analysis.models import Analysis, FieldState, Finding
from backend.analysis.results import analyse_slide
from backend.core.api import Filters, MarkPagination, validated
from backend.core.records import create_once
from backend.labels.models import Completion
from backend.slides.models import Field, Slide
from backend.slides.serializers import NewSlideSerializer

_analyses = states.analyses_with_state().select_related("model", "job")


class SlideFilter(Filters):
    search = django_filters.CharFilter(
        "accession_number", "icontains", label="Part of the accession number"
    )
    site = django_filters.UUIDFilter()
    assay = django_filters.CharFilter()
    simulated = django_filters.BooleanFilter()
    state = django_filters.ChoiceFilter(choices=states.SlideState.choices)
    ordering = django_filters.OrderingFilter(fields=["created_at", "accession_number"])
    labelled = django_filters.BooleanFilter(
        method="filter_labelled", label="Has a field that is fully labelled for some class"
    )

    def filter_labelled(self, slides: QuerySet[Slide], name: str, wanted: bool) -> QuerySet[Slide]:
        labelled = Exists(Completion.objects.filter(field__session__slide=OuterRef("id")))
        return slides.filter(labelled if wanted else ~labelled)


class SlideViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, ScopedViewSet[Slide]):
    """Slides, newest first, each with its state and counts."""

    queryset = (
        states.slides_with_state().select_related("site", "created_by").order_by("-created_at")
    )
    serializer_class = serializers.SlideSerializer
    filterset_class = SlideFilter

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        # The page is chosen first, or the database would count the fields of every slide.
        ordered = queryset.order_by(*queryset.query.order_by, "id")
        ids = super().paginate_queryset(ordered.values_list("id", flat=True))
        return list(ordered.filter(id__in=ids))

    @extend_schema(
        request=NewSlideSerializer,
        responses={200: serializers.SlideSerializer, 201: serializers.SlideSerializer},
    )
    def create(self, request: Request) -> Response:
        """Make a slide. A repeat answers 200, and an equal accession number is another slide."""
        details = validated(NewSlideSerializer, request)
        # Not compared in a repeat, since a simulated capture may have set it meanwhile.
        simulated = details.pop("simulated", False)
        slide, created = create_once(
            Slide, **details, defaults={"simulated": simulated, "created_by": self.user}
        )
        data = self.get_serializer(self.get_queryset().get(id=slide.id)).data
        return Response(data, status=201 if created else 200)

    @extend_schema(
        request=serializers.AnalyseSerializer, responses={202: serializers.SlideSerializer}
    )
    @action(detail=True, methods=["post"])
    def analyse(self, request: Request, pk: UUID) -> Response:
        """Analyse the stored fields again. Only a model manager may name the model."""
        slide = self.get_object()
        model = validated(serializers.AnalyseSerializer, request).get("model")
        if model:
            require_role(self.user, Role.MODEL_MANAGER, slide.site_id)
        analyse_slide(slide, model)
        return Response(self.get_serializer(self.get_object()).data, status=202)


class FieldFilter(Filters):
    slide = django_filters.UUIDFilter("session__slide")
    session = django_filters.UUIDFilter()
    state = django_filters.ChoiceFilter(choices=FieldState.choices)


class FieldViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, ScopedViewSet[Field]):
    """Fields in order, each with its capture and its current analysis."""

    queryset = (
        states.fields_with_state()
        .select_related("session", "job")
        .prefetch_related("completions", Prefetch("analyses", _analyses.filter(is_current=True)))
        .order_by("session__created_at", "session", "position")
    )
    serializer_class = serializers.FieldSerializer
    filterset_class = FieldFilter


class AnalysisFilter(Filters):
    field = django_filters.UUIDFilter()
    slide = django_filters.UUIDFilter("field__session__slide")
    model = django_filters.UUIDFilter()


class AnalysisViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, ScopedViewSet[Analysis]):
    """Every analysis, newest first: one for each field and model."""

    queryset = _analyses.order_by("-created_at", "id")
    serializer_class = serializers.AnalysisSerializer
    filterset_class = AnalysisFilter


class FindingFilter(Filters):
    field = django_filters.UUIDFilter("analysis__field")
    slide = django_filters.UUIDFilter("analysis__field__session__slide")
    analysis = django_filters.UUIDFilter(label="The default is each field's current analysis")
    class_name = django_filters.CharFilter()
    min_score = django_filters.NumberFilter(
        "score", "gte", label="The default is the model's threshold. 0 gives all that are kept."
    )

    def filter_queryset(self, queryset: QuerySet[Finding]) -> QuerySet[Finding]:
        findings = super().filter_queryset(queryset)
        if not self.form.cleaned_data["analysis"]:
            findings = findings.filter(analysis__is_current=True)
        if self.form.cleaned_data["min_score"] is None:
            findings = findings.filter(score__gte=F("analysis__model__threshold"))
        return findings


class FindingViewSet(mixins.ListModelMixin, ScopedViewSet[Finding]):
    """Findings, best first. An empty list is a negative only if its field's state is analysed."""

    queryset = Finding.objects.annotate(field=F("analysis__field")).order_by("-score", "id")
    serializer_class = serializers.FindingSerializer
    filterset_class = FindingFilter
    pagination_class = MarkPagination
