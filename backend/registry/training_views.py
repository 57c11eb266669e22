from itertools import count
from typing import Any

import django_filters
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet, require_role_somewhere
from backend.accounts.models import Role
from backend.core.api import Filters, validated
from backend.core.schema import pydantic_field
from backend.jobs.serializers import JobSerializer
from backend.registry.dataset_views import DatasetSerializer, dataset_id_field
from backend.registry.models import Training
from backend.registry.place_ids import KnowsOwnPlaces
from backend.registry.serializers import model_id_field
from backend.registry.training import request_training
from hemolux.assays import ASSAY_NAMES, get_assay
from hemolux.learning.audit import NOT_STATED
from hemolux.optics.pattern import Pattern


class NewTrainingSerializer(serializers.Serializer[Any]):
    dataset = dataset_id_field(allow_null=True, default=None, help_text="If the assay needs labels")
    assay = serializers.ChoiceField(ASSAY_NAMES, required=False, help_text="If it needs none")
    title = serializers.CharField(max_length=120, help_text="Of the model")
    settings = serializers.DictField(default=dict, help_text="As in the assay's settings_schema")
    start_from = model_id_field(allow_null=True, default=None, help_text="A model to fine-tune")
    only_calibrates = serializers.BooleanField(
        default=False, help_text="Keep the network of start_from, and calibrate it by slide"
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        dataset, start = attrs["dataset"], attrs["start_from"]
        name = dataset.assay if dataset else attrs.get("assay")
        if not name or (not dataset and (get_assay(name).needs_labels or attrs["only_calibrates"])):
            raise serializers.ValidationError({"dataset": "Choose one to learn from."})
        assay = get_assay(name)
        if dataset and not assay.needs_labels:
            message = f"The {name} assay trains on its simulator. Give the assay instead."
            raise serializers.ValidationError({"dataset": message})
        if start and start.assay != assay.name:
            message = f"It is for the {start.assay} assay, not {assay.name}."
            raise serializers.ValidationError({"start_from": message})
        if attrs["only_calibrates"] and not start:
            raise serializers.ValidationError({"start_from": "Name the model to calibrate."})
        settings = pydantic_field(assay.settings).to_internal_value(attrs["settings"])
        return {**attrs, "assay": name, "settings": settings}


class AuditCheckSerializer(KnowsOwnPlaces, serializers.Serializer[Any]):
    name = serializers.CharField()
    has_run = serializers.BooleanField(help_text="The design of the data allowed it")
    is_flagged = serializers.BooleanField()
    message = serializers.CharField()
    table = serializers.DictField(
        child=serializers.DictField(child=serializers.IntegerField()),
        allow_null=True,
        help_text="Slides by day or by the id of a site or microscope, and then by status",
    )

    def to_representation(self, instance: dict[str, Any]) -> dict[str, Any]:
        data = super().to_representation(instance)
        if data["table"] and (kind := data["name"]) in ("site", "microscope"):
            others, shown = count(1), {*self.own_place_ids, NOT_STATED}
            data["table"] = {
                level if level in shown else f"other {kind} {next(others)}": slides
                for level, slides in data["table"].items()
            }
        return data


class TrainingSummarySerializer(serializers.ModelSerializer[Training]):
    job = JobSerializer(read_only=True)
    dataset = DatasetSerializer(read_only=True, allow_null=True)
    settings = serializers.DictField(read_only=True)
    audit = AuditCheckSerializer(many=True, read_only=True, allow_null=True)
    created_by = serializers.CharField(source="created_by.username", read_only=True)

    class Meta:
        model = Training
        fields = read_only_fields = [
            *(
                "id",
                "title",
                "assay",
                "dataset",
                "settings",
                "start_from",
                "only_calibrates",
                "audit",
            ),
            *("job", "model", "created_by", "created_at"),
        ]


class LossSerializer(serializers.Serializer[Any]):
    stage = serializers.CharField()
    step = serializers.IntegerField()
    steps = serializers.IntegerField()
    loss = serializers.FloatField()
    attempt = serializers.IntegerField(help_text="Rises where the run took up from a checkpoint")


class TrainingSerializer(TrainingSummarySerializer):
    losses = LossSerializer(many=True, read_only=True)
    pattern = pydantic_field(Pattern, read_only=True, allow_null=True, help_text="As it is now")

    class Meta(TrainingSummarySerializer.Meta):
        fields = read_only_fields = [*TrainingSummarySerializer.Meta.fields, "losses", "pattern"]


class TrainingFilter(Filters):
    model = django_filters.UUIDFilter()
    dataset = django_filters.UUIDFilter()


class TrainingViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, ScopedViewSet[Training]):
    """Training runs, newest first. Cancel or resume one through its job."""

    queryset = Training.objects.select_related("job", "created_by", "dataset__created_by").order_by(
        "-created_at", "id"
    )
    filterset_class = TrainingFilter

    def get_serializer_class(self) -> type[TrainingSummarySerializer]:
        return TrainingSummarySerializer if self.action == "list" else TrainingSerializer

    @extend_schema(request=NewTrainingSerializer, responses={202: TrainingSerializer})
    def create(self, request: Request) -> Response:
        """Audit any dataset, train and score the model, as a model manager."""
        require_role_somewhere(self.user, Role.MODEL_MANAGER)
        training = request_training(**validated(NewTrainingSerializer, request), user=self.user)
        return Response(self.get_serializer(training).data, status=202)
