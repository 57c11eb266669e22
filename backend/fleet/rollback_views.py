from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import (
    SignedInViewSet,
    VisibleRelatedField,
    require_role_somewhere,
    visible,
)
from backend.accounts.models import Role
from backend.core.api import validated
from backend.microscopes.models import Microscope
from backend.registry.deploying import roll_back
from backend.registry.models import Deployment, Rollback
from backend.registry.serializers import ModelSummarySerializer, model_id_field
from backend.reports.touched import slides_touched_by
from backend.slides.models import Slide


class NewRollbackSerializer(serializers.Serializer[Any]):
    model = model_id_field()
    microscopes = serializers.ListField(
        child=VisibleRelatedField(Microscope),
        allow_null=True,
        default=None,
        help_text="By default, it is withdrawn from every place that you manage",
    )
    reason = serializers.CharField(max_length=2000, allow_blank=True, default="")


class RollbackSerializer(serializers.ModelSerializer[Rollback]):
    model = ModelSummarySerializer(read_only=True)
    assay = serializers.CharField(source="model.assay", read_only=True)
    created_by = serializers.CharField(source="created_by.username", read_only=True)

    class Meta:
        model = Rollback
        fields = read_only_fields = ["id", "model", "assay", "reason", "created_by", "created_at"]


class TouchedReportSerializer(serializers.ModelSerializer[Slide]):
    site_name = serializers.CharField(source="site.name", read_only=True)
    signed = serializers.BooleanField(
        read_only=True, help_text="A signed report holds counts from the model"
    )

    class Meta:
        model = Slide
        fields = read_only_fields = ["id", "accession_number", "site_name", "signed", "created_at"]


class RollbackViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, SignedInViewSet[Rollback]):
    """Roll-backs at your sites, newest first."""

    queryset = Rollback.objects.select_related("model", "created_by").order_by("-created_at", "id")
    serializer_class = RollbackSerializer

    def get_queryset(self) -> QuerySet[Rollback]:
        ours = visible(Deployment.objects.all(), self.user)
        return super().get_queryset().filter(id__in=ours.values("rollbacks"))

    @extend_schema(request=NewRollbackSerializer, responses={201: RollbackSerializer})
    def create(self, request: Request) -> Response:
        """Withdraw a model, so that each place returns to the one that it had before."""
        require_role_somewhere(self.user, Role.MODEL_MANAGER)
        rollback = roll_back(**validated(NewRollbackSerializer, request), user=self.user)
        return Response(self.get_serializer(rollback).data, status=201)

    @extend_schema(responses=TouchedReportSerializer(many=True))
    @action(detail=True)
    def reports(self, request: Request, pk: UUID) -> Response:
        """The slides whose reports the model touched, signed ones first.

        The list grows if a microscope that was offline sends results from that model later.
        """
        slides: Any = visible(slides_touched_by(self.get_object().model), self.user)
        page: Any = self.paginate_queryset(
            slides.select_related("site").order_by("-signed", "-created_at")
        )
        return self.get_paginated_response(TouchedReportSerializer(page, many=True).data)
