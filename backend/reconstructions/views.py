from typing import Any
from uuid import UUID

import django_filters
from django.http import HttpResponse, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet
from backend.core.api import OCTET_STREAM, Filters, validated
from backend.core.downloads import download
from backend.reconstructions import pictures, requests, scale, serializers
from backend.reconstructions.models import Reconstruction
from backend.reconstructions.storage import file_pieces
from backend.slides.models import Field
from backend.slides.tiles import picture_response
from hemolux.reconstruct.methods import SOLVERS

_JPEG: Any = {(200, "image/jpeg"): OpenApiTypes.BINARY}


class ReconstructionFilter(Filters):
    field = django_filters.UUIDFilter()


class ReconstructionViewSet(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.DestroyModelMixin,
    ScopedViewSet[Reconstruction],
):
    """Amplitude and phase computed from fields, newest first."""

    queryset = Reconstruction.objects.select_related("job").order_by("-created_at")
    serializer_class = serializers.ReconstructionSerializer
    filterset_class = ReconstructionFilter

    @extend_schema(
        request=serializers.NewReconstructionSerializer,
        responses={200: serializer_class, 201: serializer_class},
    )
    def create(self, request: Request) -> Response:
        """Have a worker reconstruct a region or a whole field."""
        details = validated(serializers.NewReconstructionSerializer, request)
        reconstruction, created = requests.request_reconstruction(**details, user=self.user)
        return Response(self.get_serializer(reconstruction).data, status=201 if created else 200)

    def perform_destroy(self, instance: Reconstruction) -> None:
        requests.delete_reconstruction(instance)

    @extend_schema(parameters=[serializers.ShownSerializer], responses=_JPEG)
    @action(detail=True, url_path="tiles/<int:level>/<int:column>/<int:row>")
    def tile(self, request: Request, pk: UUID, level: int, column: int, row: int) -> HttpResponse:
        """A square display tile, counted from the region's top left. Level 0 is the finest."""
        reconstruction, query = self.get_object(), self._query(serializers.ShownSerializer)
        return picture_response(pictures.render_tile(reconstruction, level, column, row, **query))

    @extend_schema(parameters=[serializers.ShownCropSerializer], responses=_JPEG)
    @action(detail=True)
    def crop(self, request: Request, pk: UUID) -> HttpResponse:
        """A square round a place in the field."""
        reconstruction, query = self.get_object(), self._query(serializers.ShownCropSerializer)
        return picture_response(pictures.render_crop(reconstruction, **query))

    @extend_schema(responses={(200, OCTET_STREAM): OpenApiTypes.BINARY})
    @action(detail=True)
    def file(self, request: Request, pk: UUID) -> StreamingHttpResponse:
        """The OME-TIFF that `hemolux reconstruct` would write."""
        reconstruction = self.get_object()
        pictures.result_of(reconstruction)
        name = f"{reconstruction.method}-{reconstruction.id.hex[:8]}.ome.tif"
        return download(request, name, file_pieces(reconstruction.folder))

    def _query(self, serializer: type[serializers.ShownSerializer]) -> Any:
        query = serializer(data=self.request.query_params)
        query.is_valid(raise_exception=True)
        return query.validated_data


class FieldOpticsViewSet(ScopedViewSet[Field]):
    queryset = Field.objects.select_related("session__slide")
    serializer_class = serializers.ScaleSerializer

    @extend_schema(responses=serializers.ReconstructionOfferSerializer)
    @action(detail=True)
    def methods(self, request: Request, pk: UUID) -> Response:
        """Which methods of reconstruction suit the field."""
        field = self.get_object()
        capture = requests.capture_of(field)
        methods = [
            {"method": method, "problem": requests.problem_with(capture, method)}
            for method in SOLVERS
        ]
        return Response(
            {"methods": methods, "can_join_colours": bool(requests.colour_stacks(field))}
        )

    @action(detail=True, url_path="scale")
    def read_scale(self, request: Request, pk: UUID) -> Response:
        """The pixel size that a scale bar should use, and who calibrated it, if anyone."""
        field = self.get_object()
        found = scale.calibration_of(field)
        state = {
            "pixel_size_um": found.pixel_size_um if found else scale.stated_pixel_size_um(field),
            "calibrated_by": found and found.created_by.username,
            "calibrated_at": found and found.created_at,
        }
        return Response(serializers.ScaleSerializer(state).data)

    @extend_schema(request=serializers.MeasuredLengthSerializer)
    @read_scale.mapping.post
    def calibrate(self, request: Request, pk: UUID) -> Response:
        """Calibrate the scale from a known length. Analysis keeps to the stated pixel size."""
        field, length = self.get_object(), validated(serializers.MeasuredLengthSerializer, request)
        scale.calibrate(field, length["length_um"] / length["length_px"], self.user)
        return self.read_scale(request, pk)

    @extend_schema(responses={200: serializers.ScaleSerializer})
    @read_scale.mapping.delete
    def withdraw(self, request: Request, pk: UUID) -> Response:
        """Go back to the stated pixel size."""
        scale.calibrate(self.get_object(), None, self.user)
        return self.read_scale(request, pk)
