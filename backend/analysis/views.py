"""Fields with their results, and the results themselves. `reports` serves the slides."""

import django_filters
from django.db.models import F, Prefetch, QuerySet
from rest_framework import mixins

from backend.accounts.access import ScopedViewSet
from backend.analysis import serializers, states
from backend.analysis.models import Analysis, FieldState, Finding
from backend.core.api import Filters, MarkPagination
from backend.slides.models import Field

_analyses = states.analyses_with_state().select_related("model", "job")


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
