"""A slide's report: reading it, signing it, and taking it away."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as drf
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet, sites_of
from backend.accounts.models import Role
from backend.core.api import validated
from backend.reports import corrections, serializers, signing
from backend.reports.counting import Cell
from backend.reports.fhir import diagnostic_report
from backend.reports.inputs import ValuesSerializer, checked_values, inputs_of
from backend.reports.listing import clashing_with, draft_of, sharing_images_with
from backend.reports.models import Report
from backend.slides.models import Slide
from hemolux.assays import get_assay

PROVISIONAL = 0


class VersionQuerySerializer(drf.Serializer[Any]):
    version = drf.IntegerField(
        min_value=PROVISIONAL,
        max_value=2**31,
        required=False,
        help_text="0 is the slide as it is now. The default is its newest signed report, if any.",
    )


class CellQuerySerializer(VersionQuerySerializer):
    classes = drf.ListField(child=drf.CharField(), required=False)


class ReportViewSet(ScopedViewSet[Slide]):
    queryset = Slide.objects.all()
    filter_backends = []

    @extend_schema(responses=serializers.SlideReportsSerializer)
    @action(detail=True)
    def report(self, request: Request, pk: UUID) -> Response:
        """The provisional report, every signed one, and the slide's record."""
        slide = self.get_object()
        draft = draft_of(slide)
        may_sign = sites_of(self.user, Role.EXPERT).filter(id=slide.site_id).exists()
        reports = {
            "provisional": draft.provisional,
            "to_sign": draft.to_sign if may_sign else None,
            "obstacles": signing.obstacles(draft),
            "signed": slide.reports.defer("cells").order_by("-version"),
            "is_outdated": draft.is_outdated,
            "measurements": inputs_of(get_assay(slide.assay).measurements, draft.measured),
            "clashes": clashing_with(slide),
            "same_images": sharing_images_with(slide),
            "changes": slide.changes.select_related("author").order_by("-created_at"),
        }
        return Response(serializers.SlideReportsSerializer(reports).data)

    @extend_schema(request=ValuesSerializer, responses=serializers.SlideReportsSerializer)
    @action(detail=True, methods=["put"])
    def measurements(self, request: Request, pk: UUID) -> Response:
        """Enter what was measured of the blood, such as its white cell count."""
        slide = self.get_object()
        values = validated(ValuesSerializer, request)["values"]
        measured = checked_values(get_assay(slide.assay).measurements, values)
        corrections.measure(slide, measured, user=self.user)
        return self.report(request, pk)

    @extend_schema(
        request=serializers.SignatureSerializer,
        responses={200: serializers.ReportSerializer, 201: serializers.ReportSerializer},
    )
    @action(detail=True, methods=["post"], url_path="report/sign")
    def sign(self, request: Request, pk: UUID) -> Response:
        """Sign or amend. It is refused with 409 if the report has changed since it was read."""
        slide = self.get_object()
        signature = validated(serializers.SignatureSerializer, request)
        report, created = signing.sign(slide, user=self.user, **signature)
        return Response(serializers.ReportSerializer(report).data, status=201 if created else 200)

    @extend_schema(
        parameters=[CellQuerySerializer], responses=serializers.CellSerializer(many=True)
    )
    @action(detail=True, url_path="report/cells")
    def cells(self, request: Request, pk: UUID) -> Response:
        """The cells behind a report's numbers, reviewed ones first."""
        _, cells = self._chosen()
        if classes := request.query_params.getlist("classes"):
            cells = [cell for cell in cells if cell.class_name in classes]
        page = self.paginate_queryset(cells)
        return self.get_paginated_response(serializers.CellSerializer(page, many=True).data)

    @extend_schema(
        parameters=[VersionQuerySerializer],
        responses={(200, "application/pdf"): OpenApiTypes.BINARY},
    )
    @action(detail=True, url_path="report/pdf")
    def pdf(self, request: Request, pk: UUID) -> HttpResponse:
        """One page, with pictures of the evidence."""
        from backend.reports.pdf import report_pdf

        report, cells = self._chosen()
        response = HttpResponse(report_pdf(report, cells), content_type="application/pdf")
        return _as_file(response, report, "pdf")

    @extend_schema(
        parameters=[VersionQuerySerializer],
        responses={(200, "application/fhir+json"): OpenApiTypes.OBJECT},
    )
    @action(detail=True, url_path="report/fhir")
    def fhir(self, request: Request, pk: UUID) -> HttpResponse:
        """A FHIR R4 DiagnosticReport that contains its Observations."""
        report, _ = self._chosen()
        response = JsonResponse(diagnostic_report(report), content_type="application/fhir+json")
        return _as_file(response, report, "json")

    def _chosen(self) -> tuple[Report, list[Cell]]:
        slide = self.get_object()
        query = VersionQuerySerializer(data=self.request.query_params)
        query.is_valid(raise_exception=True)
        version = query.validated_data.get("version", slide.reports.count())
        if version == PROVISIONAL:
            draft = draft_of(slide)
            return draft.provisional, draft.cells()
        report = get_object_or_404(slide.reports, version=version)
        return report, [Cell(*cell) for cell in report.cells]


def _as_file(response: HttpResponse, report: Report, suffix: str) -> HttpResponse:
    version = f"v{report.version}" if report.signed_at else report.status
    name = f"report-{slugify(report.content['accession_number'])}-{version}.{suffix}"
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response
