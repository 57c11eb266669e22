from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet
from backend.microscopes.models import Microscope
from backend.registry.rollout import wanted_models


class DeployedPatternSerializer(serializers.Serializer[Any]):
    assay = serializers.CharField()
    model = serializers.UUIDField()
    title = serializers.CharField()
    drive = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()),
        help_text="For each exposure, a level for each of the microscope's sources",
    )


class PatternViewSet(ScopedViewSet[Microscope]):
    queryset = Microscope.objects.all()

    @extend_schema(responses=DeployedPatternSerializer(many=True))
    @action(detail=True, pagination_class=None, filter_backends=[])
    def patterns(self, request: Request, pk: UUID) -> Response:
        """The patterns of the models that are deployed to it, on its own array."""
        patterns = [
            {
                "assay": assay,
                "model": wanted.model.id,
                "title": wanted.model.card["title"],
                "drive": wanted.light.pattern.drive,
            }
            for assay, wanted in wanted_models(self.get_object()).items()
            if wanted.light
        ]
        return Response(DeployedPatternSerializer(patterns, many=True).data)
