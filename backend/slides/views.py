"""Uploads. Slides, fields and pictures are served by `analysis`, which knows their results."""

from uuid import UUID

import django_filters
from django.db.models import F, Prefetch
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet
from backend.core.api import OCTET_STREAM, BytesParser, Filters, body_bytes, validated
from backend.slides import ingest, serializers
from backend.slides.models import Chunk, Field, File, Session

CHECKSUM_HEADER = "X-Chunk-SHA256"


class SessionFilter(Filters):
    slide = django_filters.UUIDFilter()


class SessionViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, ScopedViewSet[Session]):
    """Uploads, with what is missing from each file and what became of it."""

    queryset = (
        Session.objects.select_related("created_by", "job")
        .prefetch_related(
            Prefetch("fields", Field.objects.select_related("job").order_by("position")),
            Prefetch("files", File.objects.select_related("dismissed_by")),
            Prefetch("files__fields", Field.objects.select_related("job")),
            Prefetch(
                "files__chunks",
                Chunk.objects.filter(file__received_bytes__lt=F("file__size_bytes")),
            ),
        )
        .order_by("created_at", "id")
    )
    serializer_class = serializers.SessionSerializer
    filterset_class = SessionFilter

    @extend_schema(
        request=serializers.NewSessionSerializer,
        responses={200: serializers.SessionSerializer, 201: serializers.SessionSerializer},
    )
    def create(self, request: Request) -> Response:
        """Declare an upload's files. Repeat the request to learn which chunks are missing."""
        details = validated(serializers.NewSessionSerializer, request)
        files = [ingest.DeclaredFile(**file) for file in details.pop("files")]
        session, created = ingest.declare_session(**details, files=files, user=self.user)
        data = self.get_serializer(self.get_queryset().get(id=session.id)).data
        return Response(data, status=201 if created else 200)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def abandon(self, request: Request, pk: UUID) -> Response:
        """Stop waiting for the files that have not arrived. They fail, and the others carry on."""
        ingest.abandon_session(self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def dismiss(self, request: Request, pk: UUID) -> Response:
        """Let the slide do without the files that have failed. They stay on record."""
        ingest.dismiss_failures(self.get_object(), self.user)
        return self.retrieve(request)


class FileViewSet(ScopedViewSet[File]):
    # An agent's frames come from that agent alone.
    queryset = File.objects.filter(session__model_sha256="")
    parser_classes = [BytesParser]

    @extend_schema(
        request={OCTET_STREAM: OpenApiTypes.BINARY},
        responses=serializers.ReceiptSerializer,
        parameters=[
            OpenApiParameter(
                CHECKSUM_HEADER, str, "header", required=True, description="Of the body, in hex"
            )
        ],
    )
    @action(detail=True, methods=["put"], url_path="chunks/<int:index>")
    def chunk(self, request: Request, pk: UUID, index: int) -> Response:
        """Send one chunk. The answer means that it is on disk, and a repeat is harmless."""
        file = self.get_object()
        if CHECKSUM_HEADER not in request.headers:
            raise ValidationError({CHECKSUM_HEADER: "This header is required."})
        file = ingest.receive_chunk(
            file.id, index, body_bytes(request), sha256=request.headers[CHECKSUM_HEADER]
        )
        return Response(serializers.ReceiptSerializer(file).data)
