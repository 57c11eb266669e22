"""Labels in from files, and labels and captures out to them."""

import base64
import posixpath
import zipfile
from typing import Any
from uuid import UUID

from django.http import StreamingHttpResponse
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import (
    ScopedViewSet,
    SignedInViewSet,
    VisibleRelatedField,
    require_role,
)
from backend.accounts.models import Role
from backend.core.api import OCTET_STREAM, JsonParser, validated
from backend.core.downloads import download
from backend.labels.exporting import slide_labels
from backend.labels.importing import import_files
from backend.labels.models import Label
from backend.slides.models import Field, Slide
from backend.slides.tiles import description_of
from hemolux.errors import InputError
from hemolux.formats.capture_export import ome_tiff_pieces, ome_zarr_pieces, zip_pieces
from hemolux.formats.label_export import LABEL_FORMATS, export_labels
from hemolux.formats.ome_zarr import open_stored

MOST_FILES = 20_000

_FILE: Any = {(200, OCTET_STREAM): OpenApiTypes.BINARY}


class LabelFileSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=1024, help_text="With its folders. A zip is unpacked.")
    content = serializers.CharField(allow_blank=True, help_text="In base64")

    def validate_content(self, content: str) -> bytes:
        try:
            return base64.b64decode(content, validate=True)
        except ValueError as error:
            raise serializers.ValidationError("This is not base64.") from error


class LabelImportSerializer(serializers.Serializer[Any]):
    slide = VisibleRelatedField(Slide)
    files = serializers.ListField(child=LabelFileSerializer(), min_length=1, max_length=MOST_FILES)
    preview = serializers.BooleanField(help_text="Save nothing")
    classes = serializers.DictField(
        child=serializers.CharField(allow_blank=True),
        default=dict,
        help_text="What each class becomes. An empty name leaves it out.",
    )
    field = VisibleRelatedField(
        Field, required=False, help_text="For the labels of one image, whatever its name"
    )
    skip_unmatched = serializers.BooleanField(
        default=False, help_text="Pass over images that the slide lacks"
    )
    mark_complete = serializers.BooleanField(
        default=True, help_text="The files hold every object of their classes in these fields"
    )


class FoundClassSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    count = serializers.IntegerField()
    becomes = serializers.CharField(allow_null=True, help_text="null until it is chosen")


class PreviewedLabelSerializer(serializers.Serializer[Any]):
    x = serializers.FloatField(allow_null=True)
    y = serializers.FloatField(allow_null=True)
    width = serializers.FloatField(allow_null=True)
    height = serializers.FloatField(allow_null=True)


class ImportedSerializer(serializers.Serializer[Any]):
    formats = serializers.ListField(child=serializers.CharField())
    choices = serializers.ListField(
        child=serializers.CharField(), help_text="What a class can become"
    )
    classes = FoundClassSerializer(many=True)
    field_count = serializers.IntegerField()
    new_count = serializers.IntegerField()
    existing_count = serializers.IntegerField(
        help_text="Passed over, since their places have labels"
    )
    unmatched_count = serializers.IntegerField(help_text="Images that the slide lacks")
    problems = serializers.ListField(
        child=serializers.CharField(), help_text="Any one stops the import"
    )
    example_field = serializers.UUIDField(allow_null=True, help_text="The one with most new labels")
    example_labels = PreviewedLabelSerializer(many=True)


class LabelExportSerializer(serializers.Serializer[Any]):
    to = serializers.ChoiceField(LABEL_FORMATS, default="csv")
    complete_only = serializers.BooleanField(
        default=True, help_text="Only fields that are fully labelled for all the slide's classes"
    )


class CaptureExportSerializer(serializers.Serializer[Any]):
    to = serializers.ChoiceField(["ome-tiff", "ome-zarr"], default="ome-tiff")


class LargeJsonParser(parsers.BaseParser):
    """DRF holds its own kind of JSON parser to Django's limit. `BodyLimit` sets this route's."""

    media_type = JsonParser.media_type

    def parse(self, *args: Any, **kwargs: Any) -> Any:
        return JsonParser().parse(*args, **kwargs)


class LabelImportViewSet(SignedInViewSet[Label]):
    parser_classes = [LargeJsonParser]

    @extend_schema(request=LabelImportSerializer, responses=ImportedSerializer)
    def create(self, request: Request) -> Response:
        """Import label files into a slide, as an expert: all of them, or nothing."""
        details = validated(LabelImportSerializer, request)
        require_role(self.user, Role.EXPERT, details["slide"].site_id)
        imported = import_files(**details, author=self.user)
        return Response(ImportedSerializer(imported).data)


class LabelExportViewSet(ScopedViewSet[Slide]):
    queryset = Slide.objects.all()

    @extend_schema(parameters=[LabelExportSerializer], responses=_FILE)
    @action(detail=True, url_path="export-labels")
    def export_labels(self, request: Request, pk: UUID) -> StreamingHttpResponse:
        """One file, or a zip for a format that has a file for each image."""
        slide, query = self.get_object(), _query(LabelExportSerializer, request)
        images = slide_labels(slide, complete_only=query["complete_only"])
        if not images:
            wanted = "fully labelled for all its classes" if query["complete_only"] else "labelled"
            raise InputError(f"No field of this slide is {wanted}, so there is nothing to export.")
        files = export_labels(images, query["to"])
        stem = slugify(slide.accession_number, allow_unicode=True) or "slide"
        if query["to"] in ("csv", "coco", "cvat"):
            [(name, text)] = files.items()
            # A spreadsheet takes a CSV file for UTF-8 only by its mark.
            content = text.encode("utf-8-sig" if query["to"] == "csv" else "utf-8")
            return download(request, f"{stem}-{name}", iter([content]), is_text=True)
        members = ((name, [text.encode()]) for name, text in files.items())
        return download(
            request, f"{stem}-{query['to']}.zip", zip_pieces(members, zipfile.ZIP_DEFLATED)
        )


class CaptureExportViewSet(ScopedViewSet[Field]):
    queryset = Field.objects.all()

    @extend_schema(parameters=[CaptureExportSerializer], responses=_FILE)
    @action(detail=True)
    def export(self, request: Request, pk: UUID) -> StreamingHttpResponse:
        """The upright pixels, optics and lights, and nothing else of the original's metadata."""
        field, query = self.get_object(), _query(CaptureExportSerializer, request)
        description_of(field)
        stem = posixpath.splitext(posixpath.basename(field.name))[0].removesuffix(".ome")
        if query["to"] == "ome-zarr":
            return download(request, f"{stem}.ome.zarr.zip", ome_zarr_pieces(field.capture_path))
        return download(
            request, f"{stem}.ome.tif", ome_tiff_pieces(open_stored(field.capture_path))
        )


def _query(serializer: type[serializers.Serializer[Any]], request: Request) -> Any:
    query = serializer(data=request.query_params.dict())
    query.is_valid(raise_exception=True)
    return query.validated_data
