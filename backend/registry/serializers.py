from typing import Any

from rest_framework import serializers

from backend.core.schema import pydantic_field
from backend.registry.models import Model
from hemolux.formats.model_file import Card
from hemolux.optics.pattern import Pattern


class AssaySerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    classes = serializers.ListField(child=serializers.CharField())
    healthy_classes = serializers.ListField(
        child=serializers.CharField(), help_text="No sign of disease, so left out of counts"
    )
    is_quantitative = serializers.BooleanField(help_text="Its result is a count against a range")
    reads_recordings = serializers.BooleanField(help_text="Its fields are frames in time")
    needs_labels = serializers.BooleanField(help_text="If not, it trains on its own simulator")
    explores = serializers.BooleanField(help_text="Its fields have spectra to explore")
    asked_optics = serializers.ListField(
        child=serializers.CharField(), help_text="Those that change its result"
    )
    settings_schema = serializers.DictField(
        source="settings.model_json_schema", help_text="JSON Schema of a training's settings"
    )
    study_schema = serializers.DictField(
        source="study_settings.model_json_schema", help_text="JSON Schema of a study's settings"
    )


class ModelSummarySerializer(serializers.ModelSerializer[Model]):
    title = serializers.CharField(source="card.title", read_only=True)
    simulated = serializers.BooleanField(
        source="card.simulated", read_only=True, help_text="Trained on simulated data"
    )
    exposures = serializers.IntegerField(
        read_only=True, allow_null=True, help_text="In its pattern, if it has one"
    )
    frames = serializers.IntegerField(
        read_only=True, allow_null=True, help_text="In the stack that its pattern was made for"
    )

    class Meta:
        model = Model
        fields = read_only_fields = [
            *("id", "title", "version", "threshold", "is_starter", "simulated"),
            *("exposures", "frames"),
        ]


class ModelSerializer(ModelSummarySerializer):
    classes = serializers.ListField(child=serializers.CharField(), read_only=True)
    card = pydantic_field(Card, read_only=True)
    pattern = pydantic_field(Pattern, read_only=True, allow_null=True)
    is_promoted = serializers.BooleanField(read_only=True, help_text="So it can be deployed")

    class Meta(ModelSummarySerializer.Meta):
        fields = read_only_fields = [
            *ModelSummarySerializer.Meta.fields,
            *("sha256", "assay", "classes", "card", "pattern", "objective_na"),
            *("is_promoted", "created_at"),
        ]


def model_id_field(**options: Any) -> serializers.PrimaryKeyRelatedField[Model]:
    return serializers.PrimaryKeyRelatedField(
        queryset=Model.objects.all(), pk_field=serializers.UUIDField(), **options
    )
