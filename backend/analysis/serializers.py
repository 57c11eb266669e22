from functools import cached_property
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from backend.analysis.models import Analysis, FieldState, Finding
from backend.analysis.states import SlideState
from backend.registry.serializers import ModelSummarySerializer, model_id_field
from backend.slides.models import Field, Slide
from backend.slides.serializers import CaptureSerializer


class SlideSerializer(serializers.ModelSerializer[Slide]):
    site_name = serializers.CharField(source="site.name", read_only=True)
    created_by = serializers.CharField(
        source="created_by.username", read_only=True, allow_null=True
    )
    state = serializers.ChoiceField(SlideState.choices, read_only=True)
    field_count = serializers.IntegerField(read_only=True)
    pending_field_count = serializers.IntegerField(read_only=True)
    analysed_field_count = serializers.IntegerField(read_only=True)
    unsuitable_field_count = serializers.IntegerField(read_only=True)
    failed_field_count = serializers.IntegerField(read_only=True)
    unusable_file_count = serializers.IntegerField(
        read_only=True, help_text="Files that could not become a field"
    )
    finding_count = serializers.IntegerField(
        read_only=True,
        allow_null=True,
        help_text="At the models' thresholds. Never 0, but null, unless the state is analysed.",
    )
    dismissed_file_count = serializers.IntegerField(
        read_only=True, help_text="Failed files that someone chose to do without"
    )
    thumbnail_field = serializers.UUIDField(
        read_only=True, allow_null=True, help_text="Its first stored field"
    )

    class Meta:
        model = Slide
        fields = read_only_fields = [
            *("id", "site", "site_name", "accession_number", "assay", "simulated", "state"),
            *("field_count", "pending_field_count", "analysed_field_count"),
            *("unsuitable_field_count", "failed_field_count", "unusable_file_count"),
            *("finding_count", "dismissed_file_count", "thumbnail_field"),
            *("created_by", "created_at"),
        ]


class AnalyseSerializer(serializers.Serializer[Any]):
    model = model_id_field(required=False, help_text="The default is the model deployed now")


class FaultSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()


class AnalysisSerializer(serializers.ModelSerializer[Analysis]):
    model = ModelSummarySerializer(read_only=True)
    state = serializers.ChoiceField(FieldState.choices, read_only=True)
    reason = serializers.CharField(read_only=True, help_text="Why it is unsuitable, or failed")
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
        return analysis.reason if analysis else field.failure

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


def _current_analysis(field: Field) -> Analysis | None:
    return next((analysis for analysis in field.analyses.all() if analysis.is_current), None)


class FindingSerializer(serializers.ModelSerializer[Finding]):
    field = serializers.UUIDField(read_only=True)

    class Meta:
        model = Finding
        fields = read_only_fields = [
            *("id", "field", "class_name", "x", "y", "width", "height", "score")
        ]
