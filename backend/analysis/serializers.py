from functools import cached_property
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from backend.analysis.advice import translated
from backend.analysis.models import Analysis, FieldState, Finding
from backend.registry.serializers import ModelSummarySerializer, model_id_field
from backend.slides.models import Field
from backend.slides.serializers import CaptureSerializer


class AnalyseSerializer(serializers.Serializer[Any]):
    model = model_id_field(required=False, help_text="The default is the model deployed now")


class FaultSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.SerializerMethodField()

    def get_message(self, fault: dict[str, str]) -> str:
        return translated(fault["code"], fault["message"])


class AnalysisSerializer(serializers.ModelSerializer[Analysis]):
    model = ModelSummarySerializer(read_only=True)
    state = serializers.ChoiceField(FieldState.choices, read_only=True)
    reason = serializers.SerializerMethodField(help_text="Why it is unsuitable, or failed")
    faults = FaultSerializer(many=True, read_only=True)
    examined = serializers.DictField(
        child=serializers.FloatField(), read_only=True, help_text="Amounts by unit"
    )

    class Meta:
        model = Analysis
        fields = read_only_fields = [
            *("id", "field", "model", "job", "is_current", "state", "reason", "faults"),
            *("examined", "finding_count", "min_score", "created_at"),
        ]

    def get_reason(self, analysis: Analysis) -> str:
        return _reason(analysis)


class FieldSerializer(serializers.ModelSerializer[Field]):
    slide = serializers.UUIDField(source="session.slide_id", read_only=True)
    state = serializers.ChoiceField(FieldState.choices, read_only=True)
    reason = serializers.SerializerMethodField(help_text="Why it is unsuitable, or failed")
    job = serializers.SerializerMethodField(help_text="Its latest job: the one to retry")
    capture = CaptureSerializer(read_only=True, allow_null=True, help_text="null until stored")
    analysis = serializers.SerializerMethodField(help_text="Its current analysis")
    label_count = serializers.IntegerField(read_only=True)
    complete_classes = serializers.SerializerMethodField(
        help_text="The classes for which it is fully labelled"
    )

    class Meta:
        model = Field
        fields = read_only_fields = [
            *("id", "slide", "session", "position", "name", "state", "reason", "job"),
            *("capture", "analysis"),
            *("label_count", "complete_classes", "label_problem", "source_slide"),
        ]

    def get_reason(self, field: Field) -> str:
        analysis = _current_analysis(field)
        return _reason(analysis) if analysis else field.failure

    def get_job(self, field: Field) -> UUID | None:
        return (_current_analysis(field) or field).job_id

    @extend_schema_field(AnalysisSerializer(allow_null=True))
    def get_analysis(self, field: Field) -> dict[str, Any] | None:
        analysis = _current_analysis(field)
        return self._analysis_serializer.to_representation(analysis) if analysis else None

    def get_complete_classes(self, field: Field) -> list[str]:
        return sorted(completion.class_name for completion in field.completions.all())

    @cached_property
    def _analysis_serializer(self) -> AnalysisSerializer:
        return AnalysisSerializer()


def _reason(analysis: Analysis) -> str:
    faults = [translated(fault["code"], fault["message"]) for fault in analysis.faults]
    return " ".join(faults) or analysis.reason


def _current_analysis(field: Field) -> Analysis | None:
    return next((analysis for analysis in field.analyses.all() if analysis.is_current), None)


class FindingSerializer(serializers.ModelSerializer[Finding]):
    field = serializers.UUIDField(read_only=True)

    class Meta:
        model = Finding
        fields = read_only_fields = [
            *("id", "field", "class_name", "x", "y", "width", "height", "score", "frame")
        ]
