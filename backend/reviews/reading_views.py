"""All that a blind reader is served. Nothing here names a slide, a field or a place."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import SignedInViewSet, member_sites
from backend.accounts.models import Role
from backend.core.api import validated
from backend.pictures.contrast import AUTOMATIC
from backend.pictures.crops import plain_lighting, render_crop
from backend.pictures.lighting import Lighting, preset_drives
from backend.pictures.tiles import render_tile
from backend.reviews import readings, serializers
from backend.reviews.models import Question, Reading, ReadingState
from backend.slides.models import Field
from backend.slides.tiles import TILE_PIXELS, description_of
from hemolux.formats.ome_zarr import open_stored

_picture_schema = extend_schema(
    parameters=[serializers.BlindLightSerializer],
    responses={(200, "image/jpeg"): OpenApiTypes.BINARY},
)


class ReadingViewSet(mixins.RetrieveModelMixin, SignedInViewSet[Reading]):
    """Your own readings."""

    permission_classes = [IsAuthenticated]
    queryset = Reading.objects.select_related("sample")
    serializer_class = serializers.ReadingSerializer

    def get_queryset(self) -> QuerySet[Reading]:
        return super().get_queryset().filter(reader=self.user)

    @extend_schema(request=serializers.AnswersSerializer, responses={204: None})
    @action(detail=True, methods=["post"])
    def answers(self, request: Request, pk: UUID) -> Response:
        """Give or change answers. One that became final at a pause stays as it is."""
        reading = self.get_object()
        given = validated(serializers.AnswersSerializer, request)["answers"]
        readings.save_answers(reading, {each["id"]: each["answer"] for each in given})
        return Response(status=204)

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post"])
    def pause(self, request: Request, pk: UUID) -> Response:
        """Go back to other work. What you have been shown is final, answered or not."""
        readings.pause(self.get_object())
        return Response(status=204)

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post"])
    def finish(self, request: Request, pk: UUID) -> Response:
        """End the reading. Its answers are final."""
        readings.finish(self.get_object().sample, self.user)
        return Response(status=204)


class QuestionViewSet(SignedInViewSet[Question]):
    permission_classes = [IsAuthenticated]
    queryset = Question.objects.select_related("reading", "item__sample", "item__field")

    def get_queryset(self) -> QuerySet[Question]:
        return (
            super()
            .get_queryset()
            .filter(
                reading__reader=self.user,
                reading__reading_state=ReadingState.OPEN,
                item__sample__site__in=member_sites(self.user, Role.EXPERT),
            )
        )

    @extend_schema(responses=serializers.BlindFieldSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def fields(self, request: Request, pk: UUID) -> Response:
        """The fields of a slide, or the one that a cell lies in."""
        described = [
            {
                "levels": description_of(field)["levels"],
                "tile_pixels": TILE_PIXELS,
                "lights": list(_presets(field)),
            }
            for field in _fields_of(self._shown())
        ]
        return Response(described)

    @_picture_schema
    @action(detail=True)
    def cell(self, request: Request, pk: UUID) -> HttpResponse:
        """The cell, in the middle of its surroundings."""
        item: Any = self._shown().item
        if not item.field:
            raise Http404
        lighting = self._lighting(item.field)
        jpeg = render_crop(item.field, item.x, item.y, item.sample.crop_px, lighting)
        return HttpResponse(jpeg, content_type="image/jpeg")

    @_picture_schema
    @action(detail=True, url_path="tiles/<int:number>/<int:level>/<int:column>/<int:row>")
    def tile(
        self, request: Request, pk: UUID, number: int, level: int, column: int, row: int
    ) -> HttpResponse:
        """A tile of one of the slide's fields, which are counted from 0."""
        question = self._shown()
        fields = _fields_of(question)
        if question.item.field or number >= fields.count():
            raise Http404
        field = fields[number]
        lighting = self._lighting(field) or plain_lighting(field)
        jpeg = render_tile(lighting.source(field), level, column, row, lighting, AUTOMATIC)
        return HttpResponse(jpeg, content_type="image/jpeg")

    def _shown(self) -> Question:
        question = self.get_object()
        if not question.is_shown:
            readings.show(question)
        return question

    def _lighting(self, field: Field) -> Lighting | None:
        if not (name := self.request.query_params.get("light")):
            return None
        if name not in (presets := _presets(field)):
            raise Http404
        return Lighting.of_drive(presets[name], open_stored(field.capture_path).lights)


def _fields_of(question: Question) -> QuerySet[Field]:
    item = question.item
    if item.field_id:
        return Field.objects.filter(id=item.field_id)
    stored = Field.objects.filter(session__slide=item.slide_id).exclude(stored_at=None)
    return stored.order_by("session__created_at", "session", "position")


def _presets(field: Field) -> dict[str, Any]:
    if description_of(field)["is_colour"]:
        return {}
    capture = open_stored(field.capture_path)
    return preset_drives(capture.lights, capture.optics.objective_na)
