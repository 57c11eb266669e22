from typing import Any

from rest_framework import serializers

from backend.core.schema import pydantic_field
from backend.fleet.history import EventKind
from backend.fleet.standing import RolloutState
from backend.fleet.trends import Measure
from backend.microscopes.models import Microscope
from backend.registry.serializers import ModelSummarySerializer
from hemolux.optics.pattern import Pattern


class RunningSerializer(serializers.Serializer[Any]):
    assay = serializers.CharField()
    state = serializers.ChoiceField(RolloutState.choices)
    wanted = ModelSummarySerializer(source="wanted.model")
    running = ModelSummarySerializer(allow_null=True, help_text="As its agent last acknowledged")
    running_since = serializers.DateTimeField(source="acknowledged.created_at", allow_null=True)
    live = ModelSummarySerializer(help_text="The running model or, with none, the wanted one")
    problem = serializers.CharField(help_text="Why the agent cannot run the wanted model")
    passed_over = serializers.CharField(
        source="wanted.passed_over", help_text="Why a nearer or newer deployment is not wanted"
    )


class LitRunningSerializer(RunningSerializer):
    light = pydantic_field(
        Pattern,
        source="wanted.light.pattern.model_dump",
        allow_null=True,
        help_text="The wanted model's pattern, on this microscope's own array",
    )
    fit = serializers.CharField(source="wanted.fit_note")


class FleetMicroscopeSerializer(serializers.ModelSerializer[Microscope]):
    """What its agent has never reported is null."""

    site_name = serializers.CharField(source="site.name", read_only=True)
    is_online = serializers.BooleanField(read_only=True)
    backlog_fields = serializers.IntegerField(
        source="reported.spool.backlog_fields", allow_null=True
    )
    backlog_bytes = serializers.IntegerField(source="reported.spool.backlog_bytes", allow_null=True)
    problem = serializers.CharField(source="reported.problem", allow_null=True)
    calibrated_at = serializers.DateTimeField(
        source="described.calibration.made_at", allow_null=True
    )
    objective_na = serializers.FloatField(source="described.optics.objective_na", allow_null=True)
    assays = RunningSerializer(many=True)

    class Meta:
        model = Microscope
        fields = read_only_fields = [
            *("id", "name", "site", "site_name", "is_online", "last_contact_at", "problem"),
            *("backlog_fields", "backlog_bytes", "calibrated_at", "objective_na", "assays"),
        ]


class FleetMicroscopeDetailSerializer(FleetMicroscopeSerializer):
    assays = LitRunningSerializer(many=True)


class FleetEventSerializer(serializers.Serializer[Any]):
    at = serializers.DateTimeField()
    kind = serializers.ChoiceField(EventKind.choices)
    assay = serializers.CharField(source="model.assay")
    model = ModelSummarySerializer()
    by = serializers.CharField()
    note = serializers.CharField()


class TrendDaySerializer(serializers.Serializer[Any]):
    day = serializers.DateField()
    mean = serializers.FloatField()
    slide_count = serializers.IntegerField()


class TrendSerializer(serializers.Serializer[Any]):
    microscope = serializers.UUIDField()
    assay = serializers.CharField()
    measure = serializers.ChoiceField(Measure.choices)
    days = TrendDaySerializer(many=True, source="trend.days")
    usual = serializers.FloatField(source="trend.usual", allow_null=True)
    recent = serializers.FloatField(
        source="trend.recent", allow_null=True, help_text="Over the last 7 days"
    )
    has_drifted = serializers.BooleanField(
        source="trend.has_drifted", allow_null=True, help_text="null: too few slides to tell"
    )
