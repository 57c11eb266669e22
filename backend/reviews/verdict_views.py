"""Which findings have a verdict. It is here because labels know nothing of analyses."""

from collections import defaultdict
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet
from backend.analysis.models import Finding
from backend.labels.current import current_labels, labels_of_findings
from backend.labels.models import PLACE
from backend.slides.models import Field, Slide


class VerdictQuerySerializer(serializers.Serializer[Any]):
    field = serializers.UUIDField(required=False)


class FindingVerdictSerializer(serializers.Serializer[Any]):
    finding = serializers.UUIDField()
    label = serializers.UUIDField()  # type: ignore[assignment]


class VerdictViewSet(ScopedViewSet[Slide]):
    queryset = Slide.objects.all()

    @extend_schema(
        parameters=[VerdictQuerySerializer], responses=FindingVerdictSerializer(many=True)
    )
    @action(detail=True, pagination_class=None)
    def verdicts(self, request: Request, pk: UUID) -> Response:
        """The label that speaks for each current finding, even if it was given on another."""
        fields = Field.objects.filter(session__slide=self.get_object())
        query = VerdictQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        if field_id := query.validated_data.get("field"):
            fields = fields.filter(id=field_id)
        labels = current_labels(fields)
        findings = Finding.objects.filter(
            analysis__field__in=list(labels), analysis__is_current=True
        )
        by_field: dict[UUID, list[Any]] = defaultdict(list)
        for finding in findings.values_list(
            "id", "analysis__field", "class_name", *PLACE, named=True
        ):
            by_field[finding.analysis__field].append(finding)
        return Response(
            [
                {"finding": finding.id, "label": label.id}
                for field_id, own in by_field.items()
                for finding, label in zip(
                    own, labels_of_findings(own, labels[field_id]), strict=True
                )
                if label
            ]
        )
