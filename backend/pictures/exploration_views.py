from typing import Any
from uuid import UUID

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet
from backend.core.schema import pydantic_field
from backend.jobs.serializers import JobSerializer
from backend.pictures.exploration import (
    exploration_job,
    request_exploration,
    stored_figures,
    stored_picture,
)
from backend.slides.models import Field
from backend.slides.tiles import picture_response
from hemolux.assays.exploration import Figures


class ExplorationSerializer(serializers.Serializer[Any]):
    job = JobSerializer(allow_null=True)
    figures = pydantic_field(Figures, allow_null=True, help_text="null until the job has succeeded")


class ExplorationViewSet(ScopedViewSet[Field]):
    queryset = Field.objects.select_related("session__slide")
    serializer_class = ExplorationSerializer

    @action(detail=True)
    def exploration(self, request: Request, pk: UUID) -> Response:
        """The spectra of a field's cells, and their clusters."""
        return Response(self._state(self.get_object()))

    @extend_schema(request=None, responses={202: ExplorationSerializer})
    @exploration.mapping.post
    def explore(self, request: Request, pk: UUID) -> Response:
        """Have a worker compute them. A repeat starts nothing."""
        field = self.get_object()
        request_exploration(field)
        return Response(self._state(field), status=202)

    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    @action(detail=True, url_path="true-colour/<str:mode>")
    def true_colour(self, request: Request, pk: UUID, mode: str) -> HttpResponse:
        """An explored field in one mode, normalised and registered."""
        return picture_response(stored_picture(self.get_object(), mode))

    def _state(self, field: Field) -> Any:
        job, figures = exploration_job(field), stored_figures(field)
        return ExplorationSerializer({"job": job, "figures": figures and figures.model_dump()}).data
