from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as fields
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet
from backend.fleet import serializers
from backend.fleet.history import history_of
from backend.fleet.standing import running_on
from backend.fleet.trends import trends_of
from backend.microscopes.models import Microscope


class MomentSerializer(fields.Serializer[Any]):
    at = fields.DateTimeField(required=False, help_text="Give the models as they stood then")


class FleetViewSet(ScopedViewSet[Microscope]):
    queryset = Microscope.objects.select_related("site").order_by("site__name", "name")
    serializer_class = serializers.FleetMicroscopeSerializer

    @extend_schema(parameters=[MomentSerializer])
    def list(self, request: Request) -> Response:
        """How each microscope is doing, with its wanted and running model of each assay."""
        page = self._with_assays(self.paginate_queryset(self.get_queryset()) or [])
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(
        parameters=[MomentSerializer], responses=serializers.FleetMicroscopeDetailSerializer
    )
    def retrieve(self, request: Request, pk: UUID) -> Response:
        """The same for one, with each wanted pattern mapped onto its array."""
        [microscope] = self._with_assays([self.get_object()])
        return Response(serializers.FleetMicroscopeDetailSerializer(microscope).data)

    @extend_schema(responses=serializers.FleetEventSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def history(self, request: Request, pk: UUID) -> Response:
        """Its deployments, roll-backs and acknowledgements, newest first."""
        events = history_of(self.get_object())
        return Response(serializers.FleetEventSerializer(events, many=True).data)

    @extend_schema(responses=serializers.TrendSerializer(many=True))
    @action(detail=False, pagination_class=None)
    def trends(self, request: Request) -> Response:
        """Focus, brightness and the share of findings that experts reject, over nine weeks."""
        return Response(serializers.TrendSerializer(trends_of(self.get_queryset()), many=True).data)

    def _with_assays(self, microscopes: Sequence[Any]) -> Sequence[Microscope]:
        query = MomentSerializer(data=self.request.query_params)
        query.is_valid(raise_exception=True)
        at: datetime | None = query.validated_data.get("at")
        assays = running_on(microscopes, at)
        for microscope in microscopes:
            microscope.assays = assays[microscope]
        return microscopes
