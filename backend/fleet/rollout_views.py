from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import (
    SignedInViewSet,
    VisibleRelatedField,
    require_role_somewhere,
    sites_of,
)
from backend.accounts.models import Role, Site
from backend.core.api import validated
from backend.core.errors import ConflictError
from backend.microscopes.models import Microscope
from backend.registry.deploying import deploy
from backend.registry.deployment_views import DeploymentSerializer
from backend.registry.fit import fit_of
from backend.registry.models import Model


class MicroscopeFitSerializer(serializers.Serializer[Any]):
    microscope = serializers.UUIDField()
    refusal = serializers.CharField(help_text="Why it cannot run the model, if it cannot")
    note = serializers.CharField(help_text="How well it can")


class NewRolloutSerializer(serializers.Serializer[Any]):
    microscopes = serializers.ListField(
        child=VisibleRelatedField(Microscope), default=list, help_text="All must be able to run it"
    )
    sites = serializers.ListField(
        child=VisibleRelatedField(Site), default=list, help_text="Whose default it becomes"
    )
    all_microscopes = serializers.BooleanField(
        default=False, help_text="Every one that you manage and that can run it"
    )


class RolloutSerializer(serializers.Serializer[Any]):
    deployments = DeploymentSerializer(many=True)
    refused = MicroscopeFitSerializer(many=True, help_text="Those that all_microscopes left out")


class RolloutViewSet(SignedInViewSet[Model]):
    queryset = Model.objects.all()

    @extend_schema(responses=MicroscopeFitSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def fit(self, request: Request, pk: UUID) -> Response:
        """Whether each microscope that you manage can show the pattern and has suitable optics."""
        model = self.get_object()
        fits = [_fit(model, microscope) for microscope in self._managed()]
        return Response(MicroscopeFitSerializer(fits, many=True).data)

    @extend_schema(request=NewRolloutSerializer, responses={201: RolloutSerializer})
    @action(detail=True, methods=["post"])
    def deploy(self, request: Request, pk: UUID) -> Response:
        """Deploy a promoted model to several places at once, as their model manager."""
        require_role_somewhere(self.user, Role.MODEL_MANAGER)
        model, details = self.get_object(), validated(NewRolloutSerializer, request)
        microscopes, refused = details["microscopes"], []
        for microscope in self._managed() if details["all_microscopes"] else ():
            if (fit := _fit(model, microscope))["refusal"]:
                refused.append(fit)
            else:
                microscopes.append(microscope)
        if not (microscopes or details["sites"]):
            raise ConflictError(f"No site, and no microscope that can run {model.name}, is chosen.")
        site_ids = [site.id for site in details["sites"]]
        deployments = deploy(model, microscopes=microscopes, site_ids=site_ids, user=self.user)
        rollout = RolloutSerializer({"deployments": deployments, "refused": refused})
        return Response(rollout.data, status=201)

    def _managed(self) -> QuerySet[Microscope]:
        return Microscope.objects.filter(site__in=sites_of(self.user, Role.MODEL_MANAGER))


def _fit(model: Model, microscope: Microscope) -> dict[str, Any]:
    fit = fit_of(model, microscope)
    return {"microscope": microscope.id, "refusal": fit.refusal, "note": fit.note}
