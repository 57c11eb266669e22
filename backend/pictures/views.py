"""Pictures of a field: in colour, frame by frame, or as a model's pattern exposes it."""

from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse
from django.utils.cache import patch_cache_control
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet
from backend.core.schema import pydantic_field
from backend.registry.serializers import model_id_field
from backend.slides import tiles
from backend.slides.models import Field
from hemolux.formats.ome_zarr import open_stored
from hemolux.optics.capture import Light
from hemolux.optics.pattern import Pattern

_PICTURE_CACHE_SECONDS = 7 * 24 * 3600


class PictureQuerySerializer(serializers.Serializer[Any]):
    frame = serializers.IntegerField(
        min_value=0,
        required=False,
        help_text="One frame, in grey. The default is a photograph's colour, or the bright frame.",
    )
    model = model_id_field(required=False, help_text="Sum the stack as its pattern does")
    exposure = serializers.IntegerField(
        min_value=0, default=0, help_text="Of the model's pattern, counted from 0"
    )


class LightsSerializer(serializers.Serializer[Any]):
    lights = serializers.ListField(
        child=pydantic_field(Light), help_text="One for each frame, or none if not stated"
    )


_picture_schema = extend_schema(
    parameters=[PictureQuerySerializer], responses={(200, "image/jpeg"): OpenApiTypes.BINARY}
)


class PictureViewSet(ScopedViewSet[Field]):
    queryset = Field.objects.all()

    @_picture_schema
    @action(detail=True, url_path="tiles/<int:level>/<int:column>/<int:row>")
    def tile(self, request: Request, pk: UUID, level: int, column: int, row: int) -> HttpResponse:
        """A square display tile, counted from the top left. Level 0 is full size."""
        field = self.get_object()
        return _picture(tiles.render_tile(field, level, column, row, _mix(request, field)))

    @_picture_schema
    @action(detail=True)
    def thumbnail(self, request: Request, pk: UUID) -> HttpResponse:
        """The whole field, at most 256 pixels a side."""
        field = self.get_object()
        return _picture(tiles.render_thumbnail(field, _mix(request, field)))

    @extend_schema(responses=LightsSerializer)
    @action(detail=True)
    def lights(self, request: Request, pk: UUID) -> Response:
        """The light behind each frame."""
        field = self.get_object()
        if not field.stored_at:
            raise Http404
        lights = open_stored(field.capture_path).lights
        return Response({"lights": [light.model_dump() for light in lights]})


def _mix(request: Request, field: Field) -> tiles.Mix | None:
    query = PictureQuerySerializer(data=request.query_params)
    query.is_valid(raise_exception=True)
    frame, model, exposure = map(query.validated_data.get, ("frame", "model", "exposure"))
    if not model:
        return None if frame is None else ((frame, 1),)
    if model.frames != tiles.description_of(field)["frames"] or exposure >= model.exposures:
        raise Http404
    return tiles.mix_of(Pattern(**model.pattern).frame_weights()[exposure].tolist())


def _picture(jpeg: bytes) -> HttpResponse:
    response = HttpResponse(jpeg, content_type="image/jpeg")
    # Stored pixels never change. The response varies by cookie, so another login reuses none.
    patch_cache_control(response, private=True, immutable=True, max_age=_PICTURE_CACHE_SECONDS)
    return response
