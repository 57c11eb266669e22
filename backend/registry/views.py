from uuid import UUID

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import (
    SignedInViewSet,
    require_role_somewhere,
)
from backend.accounts.models import Role
from backend.core.api import OCTET_STREAM, BytesParser, body_bytes
from backend.registry import serializers
from backend.registry.catalogue import import_model
from backend.registry.models import Model
from hemolux.assays import ASSAY_NAMES, get_assay


class AssayViewSet(viewsets.ViewSet):
    @extend_schema(responses=serializers.AssaySerializer(many=True))
    def list(self, request: Request) -> Response:
        """The kinds of test that this server can run."""
        assays = [get_assay(name) for name in ASSAY_NAMES]
        return Response(serializers.AssaySerializer(assays, many=True).data)


class ModelViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, SignedInViewSet[Model]):
    """The installation's models, newest first."""

    queryset = Model.objects.select_related("promotion").order_by("-created_at", "id")
    serializer_class = serializers.ModelSerializer
    filterset_fields = ["assay", "is_starter"]
    parser_classes = [BytesParser]

    @extend_schema(
        request={OCTET_STREAM: OpenApiTypes.BINARY},
        responses={200: serializers.ModelSerializer, 201: serializers.ModelSerializer},
    )
    def create(self, request: Request) -> Response:
        """Upload a model file, as a model manager. It runs nowhere until it is deployed."""
        require_role_somewhere(self.user, Role.MODEL_MANAGER)
        model, created = import_model(body_bytes(request), user=self.user)
        return Response(self.get_serializer(model).data, status=201 if created else 200)

    @extend_schema(responses={(200, OCTET_STREAM): OpenApiTypes.BINARY})
    @action(detail=True)
    def file(self, request: Request, pk: UUID) -> HttpResponse:
        """Download a model file, as a model manager."""
        require_role_somewhere(self.user, Role.MODEL_MANAGER)
        model = self.get_object()
        name = f"{model.assay}-{model.sha256[:12]}{model.path.suffix}"
        headers = {"Content-Disposition": content_disposition_header(True, name)}
        return HttpResponse(model.path.read_bytes(), content_type=OCTET_STREAM, headers=headers)
