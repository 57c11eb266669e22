from typing import Any

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet, VisibleRelatedField, require_role
from backend.accounts.models import Role
from backend.core.api import Filters, FiniteFloatField, MarkPagination, validated
from backend.labels.models import Label
from backend.labels.versions import add_version, standing
from backend.slides.models import Field
from hemolux import fields
from hemolux.assays import get_assay


class LabelSerializer(serializers.ModelSerializer[Label]):
    author = serializers.CharField(source="author.username", read_only=True)

    class Meta:
        model = Label
        fields = read_only_fields = [
            *("id", "version", "field", "class_name", "x", "y", "width", "height", "deleted"),
            *("author", "created_at"),
        ]


class NewLabelSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(help_text="Minted by the client, and the same in every version")
    version = serializers.IntegerField(
        min_value=1, max_value=10**6, help_text="1, or one more than the version being changed"
    )
    field = VisibleRelatedField(Field)
    class_name = serializers.CharField(max_length=100)
    x = FiniteFloatField(required=False, allow_null=True)
    y = FiniteFloatField(required=False, allow_null=True)
    width = FiniteFloatField(required=False, allow_null=True, min_value=0)
    height = FiniteFloatField(required=False, allow_null=True, min_value=0)
    deleted = serializers.BooleanField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        given = {name for name in ("x", "y", "width", "height") if attrs.get(name) is not None}
        if given not in (set(), {"x", "y"}, {"x", "y", "width", "height"}):
            raise serializers.ValidationError("Give x and y, with both width and height for a box.")
        # An unknown class stops training on its slide, so an imported one can only be deleted.
        classes = (*get_assay(attrs["field"].session.slide.assay).classes, fields.UNSURE)
        if attrs["class_name"] not in classes and not attrs.get("deleted"):
            raise serializers.ValidationError({"class_name": f"Use one of {', '.join(classes)}."})
        return attrs


class LabelFilter(Filters):
    field = django_filters.UUIDFilter()
    slide = django_filters.UUIDFilter("field__session__slide")
    class_name = django_filters.CharFilter()
    history = django_filters.BooleanFilter(
        method=lambda labels, name, value: labels, label="Include old versions and deletions"
    )

    def filter_queryset(self, queryset: QuerySet[Label]) -> QuerySet[Label]:
        labels = super().filter_queryset(queryset)
        return labels if self.form.cleaned_data["history"] else standing(labels)


class LabelViewSet(mixins.ListModelMixin, ScopedViewSet[Label]):
    """What people say is in a field."""

    queryset = Label.objects.select_related("author").order_by("row")
    serializer_class = LabelSerializer
    filterset_class = LabelFilter
    pagination_class = MarkPagination

    @extend_schema(
        request=NewLabelSerializer, responses={200: LabelSerializer, 201: LabelSerializer}
    )
    def create(self, request: Request) -> Response:
        """Add, change or delete a label, as an expert. A stale version overwrites nothing."""
        details = validated(NewLabelSerializer, request)
        version = {name: details.pop(name) for name in ("id", "version", "field")}
        deleted = details.pop("deleted", False)
        require_role(self.user, Role.EXPERT, version["field"].session.slide.site_id)
        label, created = add_version(
            fields.Label(**details), **version, author=self.user, deleted=deleted
        )
        return Response(self.get_serializer(label).data, status=201 if created else 200)
