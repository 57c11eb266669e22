from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import SignedInViewSet, require_role_somewhere
from backend.accounts.models import Role
from backend.core.api import validated
from backend.registry.dataset_jobs import job_site_id
from backend.registry.dataset_views import dataset_id_field
from backend.registry.gate import CheckState, gate_checks, gate_dataset, promote, run_checks
from backend.registry.models import Dataset, Model, Promotion
from backend.registry.serializers import model_id_field
from hemolux.assays import get_assay


class GateCheckSerializer(serializers.Serializer[Any]):
    title = serializers.CharField()
    state = serializers.ChoiceField(CheckState.choices)
    message = serializers.CharField()
    evaluation = serializers.UUIDField(allow_null=True)


class PromotionSerializer(serializers.ModelSerializer[Promotion]):
    checks = GateCheckSerializer(many=True, read_only=True)
    created_by = serializers.CharField(source="created_by.username", read_only=True)

    class Meta:
        model = Promotion
        fields = read_only_fields = [
            *("id", "model", "dataset", "checks", "override_reason", "created_by", "created_at")
        ]


class GateDatasetSerializer(serializers.Serializer[Any]):
    dataset = dataset_id_field(
        required=False, allow_null=True, help_text="By default, the last it was scored on"
    )


class NewPromotionSerializer(GateDatasetSerializer):
    model = model_id_field()
    override_reason = serializers.CharField(
        max_length=2000, allow_blank=True, default="", help_text="Why unmet checks do not matter"
    )


class GateSerializer(serializers.Serializer[Any]):
    dataset = dataset_id_field(allow_null=True)
    checks = GateCheckSerializer(many=True, help_text="As they stand now")
    scores = serializers.UUIDField(allow_null=True, help_text="The evaluation for its card")
    promotion = PromotionSerializer(allow_null=True)


class GateViewSet(SignedInViewSet[Model]):
    queryset = Model.objects.all()

    @extend_schema(parameters=[GateDatasetSerializer], responses=GateSerializer)
    @action(detail=True)
    def gate(self, request: Request, pk: UUID) -> Response:
        """The audit, the model's own scores, and a comparison with each model now in force."""
        model, query = self.get_object(), GateDatasetSerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        return _gate(model, query.validated_data.get("dataset") or gate_dataset(model))

    @extend_schema(request=GateDatasetSerializer, responses=GateSerializer)
    @gate.mapping.post
    def run_gate(self, request: Request, pk: UUID) -> Response:
        """Queue the checks that have not run, as a model manager."""
        require_role_somewhere(self.user, Role.MODEL_MANAGER)
        model = self.get_object()
        dataset = validated(GateDatasetSerializer, request).get("dataset") or gate_dataset(model)
        if not dataset and get_assay(model.assay).needs_labels:
            raise serializers.ValidationError({"dataset": "Choose one to score this model on."})
        run_checks(model, dataset, site_id=job_site_id(dataset, self.user))
        return _gate(model, dataset)


class PromotionViewSet(mixins.ListModelMixin, SignedInViewSet[Promotion]):
    """The models that have passed the gate or been let through it, newest first."""

    queryset = Promotion.objects.select_related("created_by").order_by("-created_at", "id")
    serializer_class = PromotionSerializer

    @extend_schema(
        request=NewPromotionSerializer,
        responses={200: PromotionSerializer, 201: PromotionSerializer},
    )
    def create(self, request: Request) -> Response:
        """Let a model be deployed, as a model manager. A check that has not passed gives 409."""
        require_role_somewhere(self.user, Role.MODEL_MANAGER)
        details = validated(NewPromotionSerializer, request)
        model = details["model"]
        promotion, is_new = promote(
            model,
            details.get("dataset") or gate_dataset(model),
            override_reason=details["override_reason"],
            user=self.user,
        )
        return Response(self.get_serializer(promotion).data, status=201 if is_new else 200)


def _gate(model: Model, dataset: Dataset | None) -> Response:
    scored = model.evaluations.filter(baseline=None, result__isnull=False).order_by("created_at")
    gate = {
        "dataset": dataset,
        "checks": gate_checks(model, dataset),
        "scores": scored.values_list("id", flat=True).last(),
        "promotion": Promotion.objects.filter(model=model).first(),
    }
    return Response(GateSerializer(gate).data)
