from typing import Any

import django_filters
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import SignedInViewSet, require_role_somewhere
from backend.accounts.models import Role
from backend.core.api import Filters, validated
from backend.core.schema import pydantic_field
from backend.jobs.models import JobState
from backend.registry.dataset_jobs import job_site_id
from backend.registry.dataset_views import dataset_id_field
from backend.registry.models import Evaluation
from backend.registry.place_ids import KnowsOwnPlaces
from backend.registry.scoring import EvaluationResult, request_evaluation
from backend.registry.serializers import model_id_field


class NewEvaluationSerializer(serializers.Serializer[Any]):
    dataset = dataset_id_field(
        allow_null=True, default=None, help_text="With none, the assay's simulated tests"
    )
    model = model_id_field()
    baseline = model_id_field(allow_null=True, default=None, help_text="A version to compare with")


class EvaluationSerializer(KnowsOwnPlaces, serializers.ModelSerializer[Evaluation]):
    dataset_title = serializers.CharField(source="dataset.title", read_only=True, allow_null=True)
    simulated = serializers.BooleanField(read_only=True)
    state = serializers.ChoiceField(JobState.choices, source="job.state", read_only=True)
    reason = serializers.CharField(source="job.reason", read_only=True)
    result = pydantic_field(EvaluationResult, read_only=True, allow_null=True)

    class Meta:
        model = Evaluation
        fields = read_only_fields = [
            *("id", "dataset", "dataset_title", "simulated", "model", "baseline"),
            *("job", "state", "reason", "result", "created_at"),
        ]

    def to_representation(self, instance: Evaluation) -> dict[str, Any]:
        """Scores belong to the installation, but slides and microscopes to their sites."""
        data, ours = super().to_representation(instance), self.own_place_ids
        for side in ("model", "baseline"):
            if card := (data["result"] or {}).get(side):
                card["mistakes"] = [it for it in card["mistakes"] if it["site"] in ours]
                for group in card["groups"]:
                    if group["site"] not in ours:
                        group.update(id=None, site=None)
        return data


class EvaluationFilter(Filters):
    model = django_filters.UUIDFilter()
    dataset = django_filters.UUIDFilter()


class EvaluationViewSet(
    mixins.ListModelMixin, mixins.RetrieveModelMixin, SignedInViewSet[Evaluation]
):
    """Scores on datasets' test splits, newest first."""

    queryset = Evaluation.objects.select_related("job", "dataset").order_by("-created_at", "id")
    serializer_class = EvaluationSerializer
    filterset_class = EvaluationFilter

    @extend_schema(request=NewEvaluationSerializer, responses={202: EvaluationSerializer})
    def create(self, request: Request) -> Response:
        """Score a version, or compare two on the same fields, as a model manager."""
        require_role_somewhere(self.user, Role.MODEL_MANAGER)
        details = validated(NewEvaluationSerializer, request)
        site_id = job_site_id(details["dataset"], self.user)
        evaluation = request_evaluation(**details, site_id=site_id)
        return Response(self.get_serializer(evaluation).data, status=202)
