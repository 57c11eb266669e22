"""A site's register, dashboard, rules and re-checks."""

from datetime import date, timedelta
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet, SignedInViewSet, require_role
from backend.accounts.models import Role, Site
from backend.core.api import validated
from backend.reports.dashboard import DashboardSerializer, dashboard, with_signed_calls
from backend.reports.drafts import site_rules
from backend.reports.inputs import InputSerializer, ValuesSerializer, checked_values, inputs_of
from backend.reports.models import SiteRules
from backend.reports.register import write_register
from backend.reviews.sampling import draw_slides
from backend.reviews.serializers import NewSampleSerializer
from backend.slides.models import Slide
from hemolux.assays import ASSAY_NAMES, get_assay
from hemolux.errors import InputError

_DEFAULT_DAYS = 30
_MOST_DAYS = 3660


class PeriodSerializer(serializers.Serializer[Any]):
    since = serializers.DateField(required=False, help_text="The default gives 30 days")
    until = serializers.DateField(required=False, help_text="Included. The default is today.")
    assay = serializers.ChoiceField(ASSAY_NAMES, required=False)


class AssayRulesSerializer(serializers.Serializer[Any]):
    assay = serializers.CharField()
    rules = InputSerializer(many=True)


class NewRulesSerializer(ValuesSerializer):
    assay = serializers.ChoiceField(ASSAY_NAMES)


class SiteReportsViewSet(ScopedViewSet[Site]):
    queryset = Site.objects.all()
    pagination_class = None
    filter_backends = []

    @extend_schema(parameters=[PeriodSerializer], responses=DashboardSerializer)
    @action(detail=True)
    def dashboard(self, request: Request, pk: UUID) -> Response:
        """Volume, positivity, turnaround and re-check agreement."""
        site = self.get_object()
        return Response(DashboardSerializer(dashboard(site, *self._period(site))).data)

    @extend_schema(parameters=[PeriodSerializer], responses={(200, "text/csv"): OpenApiTypes.STR})
    @action(detail=True)
    def register(self, request: Request, pk: UUID) -> HttpResponse:
        """A row for each slide received in the period."""
        site = self.get_object()
        slides, since, until = self._period(site)
        name = f"register-{slugify(site.name)}-{since}-{until}.csv"
        response: Any = HttpResponse(content_type="text/csv; charset=utf-8")
        response["Content-Disposition"] = content_disposition_header(True, name)
        response.write("\ufeff")  # Or Excel would not read it as UTF-8.
        write_register(slides, response)
        return response

    @extend_schema(responses=AssayRulesSerializer(many=True))
    @action(detail=True)
    def rules(self, request: Request, pk: UUID) -> Response:
        """What the site may set for each assay's results."""
        site = self.get_object()
        own = site_rules([site.id])
        rows = [
            {"assay": name, "rules": inputs_of(get_assay(name).rules, own.get((site.id, name), {}))}
            for name in ASSAY_NAMES
        ]
        return Response(AssayRulesSerializer(rows, many=True).data)

    @extend_schema(request=NewRulesSerializer, responses=AssayRulesSerializer(many=True))
    @rules.mapping.put
    def set_rules(self, request: Request, pk: UUID) -> Response:
        """For the site's admin. Slides that are signed keep the rules that they had."""
        site = self.get_object()
        require_role(self.user, Role.ADMIN, site.id)
        given = validated(NewRulesSerializer, request)
        rules = checked_values(get_assay(given["assay"]).rules, given["values"])
        SiteRules.objects.create(site=site, assay=given["assay"], rules=rules, author=self.user)
        return self.rules(request, pk)

    def _period(self, site: Site) -> tuple[QuerySet[Slide], date, date]:
        query = PeriodSerializer(data=self.request.query_params)
        query.is_valid(raise_exception=True)
        given = query.validated_data
        until = given.get("until", timezone.now().date())
        span = timedelta(min(_DEFAULT_DAYS, until.toordinal()) - 1)
        since = given.get("since", until - span)
        if not 0 <= (until - since).days < _MOST_DAYS:
            raise InputError(_("A period runs forwards, for ten years at most."))
        slides = Slide.objects.filter(site=site, created_at__date__range=(since, until))
        return slides.filter(assay=given["assay"]) if "assay" in given else slides, since, until


class NewRecheckSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(help_text="Of the sample")


class RecheckViewSet(SignedInViewSet[Slide]):
    @extend_schema(request=NewSampleSerializer, responses={201: NewRecheckSerializer})
    def create(self, request: Request) -> Response:
        """Draw signed slides at random, to be read again blind."""
        wanted = validated(NewSampleSerializer, request)
        slides = Slide.objects.filter(site=wanted["site"], assay=wanted["assay"])
        calls = dict(with_signed_calls(slides).values_list("id", "call"))
        sample = draw_slides(**wanted, calls=calls, user=self.user)
        return Response(NewRecheckSerializer(sample).data, status=201)
