from uuid import UUID

import django_filters
from django.db.models import Q, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.exceptions import NotAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet, SignedInViewSet, require_role
from backend.accounts.models import Role
from backend.core.api import Filters, MarkPagination, validated
from backend.labels import serializers
from backend.labels.batches import save_batch
from backend.labels.carrying import carry_labels
from backend.labels.classes import choices
from backend.labels.listing import labelling, sides
from backend.labels.marks import field_marks
from backend.labels.models import Label, LabelClass, Mark
from backend.slides.models import Field, Slide


class LabelFilter(Filters):
    id = django_filters.UUIDFilter()
    field = django_filters.UUIDFilter()
    slide = django_filters.UUIDFilter("field__session__slide")
    class_name = django_filters.CharFilter()
    in_conflict = django_filters.BooleanFilter()
    history = django_filters.BooleanFilter(
        method=lambda labels, name, value: labels, label="Include old versions and deletions"
    )

    def filter_queryset(self, queryset: QuerySet[Label]) -> QuerySet[Label]:
        labels = super().filter_queryset(queryset)
        if self.form.cleaned_data["history"]:
            return labels
        return labels.filter(Q(stands=True) | Q(in_conflict=True))


class LabelViewSet(mixins.ListModelMixin, ScopedViewSet[Label]):
    """What people say is in a field. A label in conflict has a row for each side."""

    queryset = Label.objects.select_related("author").order_by("row")
    serializer_class = serializers.LabelSerializer
    filterset_class = LabelFilter
    pagination_class = MarkPagination

    @extend_schema(request=serializers.BatchSerializer, responses=serializers.SavedBatchSerializer)
    def create(self, request: Request) -> Response:
        """Add, change or delete labels, and mark fields, as an expert. Nothing is overwritten."""
        batch = validated(serializers.BatchSerializer, request)
        # Someone else may have signed in since, in another tab of the same browser.
        if batch.get("author", self.user.id) != self.user.id:
            raise NotAuthenticated("These changes are another user's, who must sign in again.")
        changes = batch.get("labels", [])
        results = save_batch(changes, batch.get("marks", []), self.user)
        touched = self.get_queryset().filter(id__in={change["id"] for change in changes})
        saved = {"results": results, "labels": sides(touched)}
        return Response(serializers.SavedBatchSerializer(saved).data)


class MarkFilter(Filters):
    field = django_filters.UUIDFilter()
    slide = django_filters.UUIDFilter("field__session__slide")


class MarkViewSet(mixins.ListModelMixin, ScopedViewSet[Mark]):
    """Who marked a field as fully labelled, unmarked it or searched it, oldest first."""

    queryset = Mark.objects.select_related("author").order_by("row")
    serializer_class = serializers.MarkSerializer
    filterset_class = MarkFilter


class FieldLabelsViewSet(ScopedViewSet[Field]):
    queryset = Field.objects.select_related("session__slide")

    @extend_schema(responses=serializers.LabellingSerializer)
    @action(detail=True)
    def labelling(self, request: Request, pk: UUID) -> Response:
        """All of a field's labels and marks at once."""
        field = self.get_object()
        listing = labelling(field)
        conflicts = sides(field.labels.filter(in_conflict=True))
        return Response(
            {**listing, "conflicts": serializers.LabelSerializer(conflicts, many=True).data}
        )

    @extend_schema(request=serializers.CarrySerializer, responses=serializers.CarriedSerializer)
    @action(detail=True, methods=["post"], url_path="carry-labels")
    def carry_labels(self, request: Request, pk: UUID) -> Response:
        """Copy another field's labels here, through points matched on both, as an expert."""
        field = self.get_object()
        require_role(self.user, Role.EXPERT, field.session.slide.site_id)
        details = validated(serializers.CarrySerializer, request)
        carried = carry_labels(field, **details, author=self.user)
        return Response(serializers.CarriedSerializer(carried).data)


class SlideMarksViewSet(ScopedViewSet[Slide]):
    queryset = Slide.objects.all()

    @extend_schema(responses=serializers.FieldMarksSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def marks(self, request: Request, pk: UUID) -> Response:
        """For each field, the classes that are fully labelled and the areas searched."""
        return Response(field_marks(Field.objects.filter(session__slide=self.get_object())))


class LabelClassViewSet(SignedInViewSet[LabelClass]):
    queryset = LabelClass.objects.none()
    serializer_class = serializers.LabelClassSerializer
    pagination_class = None

    @extend_schema(parameters=[serializers.SiteAssaySerializer])
    def list(self, request: Request) -> Response:
        """The classes, species and stages of an assay at a site."""
        query = serializers.SiteAssaySerializer(
            data=request.query_params, context={"request": request}
        )
        query.is_valid(raise_exception=True)
        found = choices(query.validated_data["site"].id, query.validated_data["assay"])
        return Response(self.get_serializer(found, many=True).data)

    @extend_schema(request=serializers.ClassChangeSerializer, responses={204: None})
    def create(self, request: Request) -> Response:
        """Add, retire or restore a name, as an expert. None can be deleted."""
        details = validated(serializers.ClassChangeSerializer, request)
        require_role(self.user, Role.EXPERT, details["site"].id)
        retired = details.pop("retired")
        LabelClass.objects.update_or_create(**details, defaults={"retired": retired})
        return Response(status=204)
