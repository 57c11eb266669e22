from collections import Counter
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet
from backend.analysis.serializers import FindingSerializer
from backend.core.api import FiniteFloatField
from backend.labels.listing import cursor_of, sides
from backend.labels.models import Label
from backend.labels.serializers import LabelSerializer
from backend.pictures.gallery import Standing, by_doubt, by_score, cells_of
from backend.slides.models import Field, Slide
from hemolux.assays import get_assay

CELLS_PER_ANSWER = 600
_ORDERS = {"score": by_score, "doubt": by_doubt}


class GalleryQuerySerializer(serializers.Serializer[Any]):
    classes = serializers.CharField(
        required=False, help_text="Joined by commas. The default is all that are not healthy."
    )
    standing = serializers.ChoiceField(Standing.choices, required=False)
    order = serializers.ChoiceField(list(_ORDERS), default="score")
    field = serializers.UUIDField(required=False)
    min_score = FiniteFloatField(required=False, help_text="The default is the model's threshold")
    offset = serializers.IntegerField(min_value=0, default=0)


class GalleryCellSerializer(serializers.Serializer[Any]):
    field = serializers.UUIDField()
    finding = FindingSerializer(allow_null=True)
    label_id = serializers.UUIDField(source="label.id", allow_null=True)
    standing = serializers.ChoiceField(Standing.choices)


class GallerySerializer(serializers.Serializer[Any]):
    cursor = serializers.IntegerField(help_text="The `since` of /ws/v1/labels/")
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="By standing")
    total = serializers.IntegerField(help_text="Of the standing asked for")
    cells = GalleryCellSerializer(many=True, help_text=f"{CELLS_PER_ANSWER} at most")
    labels = LabelSerializer(many=True, help_text="Every side of those cells' labels")


class GalleryViewSet(ScopedViewSet[Slide]):
    queryset = Slide.objects.all()

    @extend_schema(parameters=[GalleryQuerySerializer], responses=GallerySerializer)
    @action(detail=True)
    def gallery(self, request: Request, pk: UUID) -> Response:
        """Findings with their verdicts in the order asked for, and then the labels with none."""
        slide = self.get_object()
        query = GalleryQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        asked = query.validated_data
        fields = Field.objects.filter(session__slide=slide).order_by("session", "position")
        cursor = cursor_of(fields)
        cells = list(
            cells_of(
                fields.filter(id=asked["field"]) if "field" in asked else fields,
                classes=asked["classes"].split(",") if "classes" in asked else (),
                healthy_classes=get_assay(slide.assay).healthy_classes,
                min_score=asked.get("min_score"),
            )
        )
        wanted = [cell for cell in cells if cell.standing == asked.get("standing", cell.standing)]
        page = sorted(wanted, key=_ORDERS[asked["order"]])[asked["offset"] :][:CELLS_PER_ANSWER]
        labels = Label.objects.filter(id__in=[cell.label.id for cell in page if cell.label])
        gallery = {
            "cursor": cursor,
            "counts": Counter(cell.standing.value for cell in cells),
            "total": len(wanted),
            "cells": page,
            "labels": sides(labels),
        }
        return Response(GallerySerializer(gallery).data)
