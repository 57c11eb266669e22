from typing import Any

import django_filters
from django.db.models import Min
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet, VisibleRelatedField
from backend.accounts.models import Site
from backend.core.api import Filters, validated
from backend.microscopes.models import Microscope
from backend.registry.deploying import deploy
from backend.registry.models import Deployment
from backend.registry.serializers import model_id_field


class DeploymentSerializer(serializers.ModelSerializer[Deployment]):
    assay = serializers.CharField(source="model.assay", read_only=True)
    created_by = serializers.CharField(source="created_by.username", read_only=True)
    withdrawn_at = serializers.DateTimeField(
        read_only=True, allow_null=True, help_text="When it was rolled back"
    )

    class Meta:
        model = Deployment
        fields = read_only_fields = [
            *("id", "assay", "model", "site", "microscope"),
            *("created_by", "created_at", "withdrawn_at"),
        ]


class NewDeploymentSerializer(serializers.Serializer[Any]):
    model = model_id_field()
    site = VisibleRelatedField(Site, allow_null=True, help_text="null: the installation's default")
    microscope = VisibleRelatedField(Microscope, required=False, allow_null=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.get("microscope") and attrs["microscope"].site != attrs["site"]:
            raise serializers.ValidationError({"microscope": "It belongs to a different site."})
        return attrs


class DeploymentFilter(Filters):
    site = django_filters.UUIDFilter()
    microscope = django_filters.UUIDFilter()
    model = django_filters.UUIDFilter()
    assay = django_filters.CharFilter("model__assay")


class DeploymentViewSet(mixins.ListModelMixin, ScopedViewSet[Deployment]):
    """Every deployment that was ever made, newest first."""

    queryset = (
        Deployment.objects.select_related("created_by")
        .prefetch_related("model")
        .annotate(withdrawn_at=Min("rollbacks__created_at"))
        .order_by("-id")
    )
    serializer_class = DeploymentSerializer
    filterset_class = DeploymentFilter

    @extend_schema(request=NewDeploymentSerializer, responses={201: DeploymentSerializer})
    def create(self, request: Request) -> Response:
        """Deploy a promoted model to a microscope, a site or the installation."""
        details = validated(NewDeploymentSerializer, request)
        model, site, microscope = map(details.get, ("model", "site", "microscope"))
        if microscope:
            [deployment] = deploy(model, microscopes=[microscope], user=self.user)
        else:
            [deployment] = deploy(model, site_ids=[site and site.id], user=self.user)
        return Response(self.get_serializer(deployment).data, status=201)
