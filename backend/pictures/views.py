"""Pictures of a field under any light, of its findings, and of what a model made of it."""

from typing import Any, TypeVar
from uuid import UUID

import numpy as np
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet
from backend.analysis.models import Analysis, Finding
from backend.pictures import crops, probability, serializers, tiles
from backend.pictures.contrast import contrast_of
from backend.pictures.lighting import Lighting, preset_drives
from backend.slides.models import Field
from backend.slides.tiles import description_of, picture_response
from hemolux.formats.ome_zarr import open_stored

_JPEG: Any = {(200, "image/jpeg"): OpenApiTypes.BINARY}

Query = TypeVar("Query", bound=serializers.LightingSerializer)


class PictureViewSet(ScopedViewSet[Field]):
    queryset = Field.objects.all()

    @extend_schema(parameters=[serializers.PictureQuerySerializer], responses=_JPEG)
    @action(detail=True, url_path="tiles/<int:level>/<int:column>/<int:row>")
    def tile(self, request: Request, pk: UUID, level: int, column: int, row: int) -> HttpResponse:
        """A square display tile, counted from the top left. Level 0 is full size."""
        field, query, lighting = self._lit(serializers.PictureQuerySerializer)
        path = lighting.source(field)
        return picture_response(
            tiles.render_tile(path, level, column, row, lighting, query.window())
        )

    @extend_schema(parameters=[serializers.PictureQuerySerializer], responses=_JPEG)
    @action(detail=True)
    def thumbnail(self, request: Request, pk: UUID) -> HttpResponse:
        """The whole field, at most 256 pixels a side."""
        field, query, lighting = self._lit(serializers.PictureQuerySerializer)
        return picture_response(
            tiles.render_thumbnail(lighting.source(field), lighting, query.window())
        )

    @extend_schema(parameters=[serializers.CropQuerySerializer], responses=_JPEG)
    @action(detail=True)
    def crop(self, request: Request, pk: UUID) -> HttpResponse:
        """A square at full size. A stack's default light is its centre LED."""
        field, query = self.get_object(), self._query(serializers.CropQuerySerializer)
        place, whole = query.validated_data, description_of(field)
        x, y = place.get("x", whole["width"] / 2), place.get("y", whole["height"] / 2)
        lighting = query.lighting(field)
        return picture_response(
            crops.render_crop(field, x, y, place["size"], lighting, query.window())
        )

    @extend_schema(
        parameters=[serializers.LightingSerializer], responses=serializers.ContrastSerializer
    )
    @action(detail=True)
    def contrast(self, request: Request, pk: UUID) -> Response:
        """The range of raw values under one light."""
        field, _, lighting = self._lit(serializers.LightingSerializer)
        contrast = contrast_of(lighting.source(field), lighting)
        return Response(serializers.ContrastSerializer(contrast).data)

    @extend_schema(
        parameters=[serializers.LightingSerializer], responses=serializers.ValuesSerializer
    )
    @action(detail=True, url_path="values/<int:column>/<int:row>")
    def values(self, request: Request, pk: UUID, column: int, row: int) -> Response:
        """The raw values of a block of 32 × 32 pixels, counted from the top left."""
        field, _, lighting = self._lit(serializers.LightingSerializer)
        block = tiles.value_block(lighting.source(field), column, row, lighting)
        values = block.astype(object)
        values[~np.isfinite(block)] = None
        return Response({"values": values.tolist()})

    @extend_schema(responses=serializers.LightsSerializer)
    @action(detail=True)
    def lights(self, request: Request, pk: UUID) -> Response:
        """The light behind each frame, and the presets that those lights can make."""
        field = self.get_object()
        description_of(field)
        capture = open_stored(field.capture_path)
        presets = preset_drives(capture.lights, capture.optics.objective_na)
        return Response(
            {
                "lights": [light.model_dump() for light in capture.lights],
                "presets": {name: drive.tolist() for name, drive in presets.items()},
            }
        )

    def _query(self, serializer: type[Query]) -> Query:
        query = serializer(data=self.request.query_params)
        query.is_valid(raise_exception=True)
        return query

    def _lit(self, serializer: type[Query]) -> tuple[Field, Query, Lighting]:
        field, query = self.get_object(), self._query(serializer)
        return field, query, query.lighting(field) or crops.plain_lighting(field)


class FindingPictureViewSet(ScopedViewSet[Finding]):
    queryset = Finding.objects.select_related("analysis__field")

    @extend_schema(responses=_JPEG)
    @action(detail=True)
    def crop(self, request: Request, pk: UUID) -> HttpResponse:
        """The finding with its surroundings."""
        finding = self.get_object()
        jpeg = crops.finding_crop(finding)
        is_final = finding.analysis.field.stored_at
        return picture_response(jpeg) if is_final else HttpResponse(jpeg, content_type="image/jpeg")


class ProbabilityMapViewSet(ScopedViewSet[Analysis]):
    queryset = Analysis.objects.select_related("field__session__slide", "model")
    serializer_class = serializers.ProbabilityMapSerializer

    @action(detail=True)
    def map(self, request: Request, pk: UUID) -> Response:
        """Whether the model's probability for each pixel has been computed."""
        return Response(self._state(self.get_object()))

    @extend_schema(request=None, responses={202: serializers.ProbabilityMapSerializer})
    @map.mapping.post
    def compute(self, request: Request, pk: UUID) -> Response:
        """Have a worker compute the map. A repeat starts nothing."""
        analysis = self.get_object()
        probability.request_map(analysis)
        return Response(self._state(analysis), status=202)

    @extend_schema(
        operation_id="analyses_map_tile_retrieve",
        responses={(200, "image/png"): OpenApiTypes.BINARY},
    )
    @action(detail=True, url_path="map/<int:level>/<int:column>/<int:row>")
    def tile(self, request: Request, pk: UUID, level: int, column: int, row: int) -> HttpResponse:
        """A tile to lay over the field's. Its palette index is 255 × probability."""
        tile = probability.render_map_tile(self.get_object(), level, column, row)
        return picture_response(tile, "image/png")

    def _state(self, analysis: Analysis) -> Any:
        state = {"available": probability.can_map(analysis), "job": probability.map_job(analysis)}
        return serializers.ProbabilityMapSerializer(state).data
