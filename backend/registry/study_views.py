from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet, require_role_somewhere, sites_of, user_of
from backend.accounts.models import Role
from backend.core.api import validated
from backend.core.schema import pydantic_field
from backend.jobs.serializers import JobSerializer
from backend.registry.dataset_views import DatasetSerializer, dataset_id_field
from backend.registry.models import Study
from backend.registry.studies import StudyResult, request_study
from hemolux.assays import get_assay
from hemolux.formats.study_files import write_rows


class NewStudySerializer(serializers.Serializer[Any]):
    dataset = dataset_id_field()
    settings = serializers.DictField(default=dict, help_text="As in the assay's settings_schema")
    study_settings = serializers.DictField(default=dict, help_text="As in its study_schema")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        assay = get_assay(attrs["dataset"].assay)
        schemas = {"settings": assay.settings, "study_settings": assay.study_settings}
        return attrs | {
            name: pydantic_field(schema).to_internal_value(attrs[name])
            for name, schema in schemas.items()
        }


class StudySummarySerializer(serializers.ModelSerializer[Study]):
    job = JobSerializer(read_only=True)
    dataset = DatasetSerializer(read_only=True)
    settings = serializers.DictField(read_only=True)
    study_settings = serializers.DictField(read_only=True)
    created_by = serializers.CharField(source="created_by.username", read_only=True)

    class Meta:
        model = Study
        fields = read_only_fields = [
            *("id", "dataset", "settings", "study_settings", "job", "created_by", "created_at")
        ]


class StudySerializer(StudySummarySerializer):
    result = serializers.SerializerMethodField()

    class Meta(StudySummarySerializer.Meta):
        fields = read_only_fields = [*StudySummarySerializer.Meta.fields, "result"]

    @extend_schema_field(pydantic_field(StudyResult, allow_null=True))
    def get_result(self, study: Study) -> dict[str, Any] | None:
        """Pictures of specimens are only for those who may see every field of the dataset."""
        if not study.result:
            return None
        result = StudyResult(**study.result)
        sites = sites_of(user_of(self.context["request"]))
        if study.dataset.entries.exclude(site__in=sites).exists():
            result.figures = [figure for figure in result.figures if not figure.shows_specimens]
        return result.model_dump()


class StudyViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, ScopedViewSet[Study]):
    """Studies, newest first. Cancel or resume one through its job."""

    queryset = (
        Study.objects.select_related("job", "created_by", "dataset__created_by")
        .defer("result")
        .order_by("-created_at", "id")
    )

    def get_serializer_class(self) -> type[StudySummarySerializer]:
        return StudySummarySerializer if self.action == "list" else StudySerializer

    @extend_schema(request=NewStudySerializer, responses={202: StudySerializer})
    def create(self, request: Request) -> Response:
        """Train under each kind of light and compare the results, as a model manager."""
        require_role_somewhere(self.user, Role.MODEL_MANAGER)
        study = request_study(**validated(NewStudySerializer, request), user=self.user)
        return Response(self.get_serializer(study).data, status=202)

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    @action(detail=True, url_path="tables/<int:index>")
    def table(self, request: Request, pk: UUID, index: int) -> HttpResponse:
        """One of the result's tables in full, counted from 0."""
        study = self.get_object()
        result = StudyResult(**study.result) if study.result else None
        if not result or index >= len(result.tables):
            raise Http404
        table, source = result.tables[index], {"simulated": str(result.simulated).lower()}
        headers = {"Content-Disposition": content_disposition_header(True, f"{table.name}.csv")}
        response = HttpResponse(content_type="text/csv; charset=utf-8", headers=headers)
        write_rows(response, [row | source for row in table.rows])  # type: ignore[arg-type]
        return response
