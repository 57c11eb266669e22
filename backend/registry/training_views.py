from typing import Any

from django.db.models import Count
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet, VisibleRelatedField, require_role_somewhere
from backend.accounts.models import Role
from backend.core.api import validated
from backend.core.schema import pydantic_field
from backend.jobs.serializers import JobSerializer
from backend.registry.models import Training
from backend.registry.selection import Selection, require_trainable, select
from backend.registry.training import request_training
from backend.slides.models import Slide
from hemolux.assays import ASSAY_NAMES, get_assay
from hemolux.errors import TrainingError
from hemolux.optics.pattern import Pattern


class SelectionSerializer(serializers.Serializer[Any]):
    assay = serializers.ChoiceField(ASSAY_NAMES)
    slides = serializers.ListField(child=VisibleRelatedField(Slide), allow_empty=False)
    classes = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="To learn. The default is every class that is labelled on the slides.",
    )


class NewTrainingSerializer(SelectionSerializer):
    title = serializers.CharField(max_length=120, help_text="Of the model")
    settings = serializers.DictField(default=dict, help_text="As in the assay's settings_schema")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        settings = pydantic_field(get_assay(attrs["assay"]).settings)
        return {**attrs, "settings": settings.to_internal_value(attrs["settings"])}


class PreviewSerializer(serializers.Serializer[Any]):
    label_counts = serializers.DictField(
        child=serializers.IntegerField(), help_text="By class, on all the slides"
    )
    field_count = serializers.IntegerField(help_text="Fully labelled for the classes")
    left_out_count = serializers.IntegerField(help_text="The other fields")
    refusal = serializers.CharField(help_text="Why training would be refused, if it would")


class TrainingSummarySerializer(serializers.ModelSerializer[Training]):
    job = JobSerializer(read_only=True)
    settings = serializers.DictField(read_only=True)
    classes = serializers.ListField(child=serializers.CharField(), read_only=True)
    field_count = serializers.IntegerField(read_only=True)
    created_by = serializers.CharField(source="created_by.username", read_only=True)

    class Meta:
        model = Training
        fields = read_only_fields = [
            *("id", "title", "assay", "settings", "classes", "field_count", "simulated"),
            *("job", "model", "created_by", "created_at"),
        ]


class LossSerializer(serializers.Serializer[Any]):
    stage = serializers.CharField()
    step = serializers.IntegerField()
    steps = serializers.IntegerField()
    loss = serializers.FloatField()


class TrainingSerializer(TrainingSummarySerializer):
    losses = LossSerializer(many=True, read_only=True)
    pattern = pydantic_field(Pattern, read_only=True, allow_null=True, help_text="As it is now")

    class Meta(TrainingSummarySerializer.Meta):
        fields = read_only_fields = [
            *TrainingSummarySerializer.Meta.fields,
            *("losses", "pattern", "objective_na"),
        ]


class TrainingViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, ScopedViewSet[Training]):
    """Training runs, newest first. Cancel or retry one through its job."""

    queryset = (
        Training.objects.select_related("job", "created_by")
        .annotate(field_count=Count("fields"))
        .order_by("-created_at", "id")
    )

    def get_serializer_class(self) -> type[TrainingSummarySerializer]:
        return TrainingSummarySerializer if self.action == "list" else TrainingSerializer

    @extend_schema(request=NewTrainingSerializer, responses={202: TrainingSerializer})
    def create(self, request: Request) -> Response:
        """Train on the slides' fully labelled fields, as a model manager."""
        require_role_somewhere(self.user, Role.MODEL_MANAGER)
        details = validated(NewTrainingSerializer, request)
        training = request_training(
            _select(details), title=details["title"], settings=details["settings"], user=self.user
        )
        data = self.get_serializer(self.get_queryset().get(id=training.id)).data
        return Response(data, status=202)

    @extend_schema(request=SelectionSerializer, responses=PreviewSerializer)
    @action(detail=False, methods=["post"])
    def preview(self, request: Request) -> Response:
        """What training on these slides would use, or why it would be refused."""
        require_role_somewhere(self.user, Role.MODEL_MANAGER)
        selection = _select(validated(SelectionSerializer, request))
        preview = {
            "label_counts": selection.label_counts,
            "field_count": selection.fields.count(),
            "left_out_count": selection.left_out_count,
            "refusal": "",
        }
        try:
            require_trainable(selection)
        except TrainingError as error:
            preview["refusal"] = str(error)
        return Response(preview)


def _select(details: dict[str, Any]) -> Selection:
    return select(get_assay(details["assay"]), details["slides"], details.get("classes"))
