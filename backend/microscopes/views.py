from typing import Any
from uuid import UUID

import django_filters
from django.conf import settings
from django.db.models import Max
from django.http import Http404
from drf_spectacular.utils import extend_schema
from pydantic import RootModel
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer
from rest_framework.views import APIView

from backend.accounts.access import ScopedViewSet, require_role
from backend.accounts.models import Role
from backend.accounts.throttling import throttled_attempt
from backend.core.api import Filters, validated
from backend.microscopes import enrolment, serializers
from backend.microscopes.models import Microscope
from hardware_agent.protocol.enrolment import is_loopback
from hardware_agent.protocol.messages import Description
from hemolux.optics.calibration import CalibrationSummary


class CalibrationHistory(RootModel[list[CalibrationSummary]]):
    """Newest first."""


class MicroscopeFilter(Filters):
    site = django_filters.UUIDFilter()


class MicroscopeViewSet(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.CreateModelMixin,
    ScopedViewSet[Microscope],
):
    """A site's instruments. Its admins add and enrol them."""

    queryset = (
        Microscope.objects.select_related("site")
        .defer("instrument")
        .annotate(calibrated_at=Max("calibrations__made_at"))
        .order_by("name", "id")
    )
    serializer_class = serializers.MicroscopeSerializer
    filterset_class = MicroscopeFilter

    def perform_create(self, serializer: BaseSerializer[Any]) -> None:
        require_role(self.user, Role.ADMIN, serializer.validated_data["site"].id)
        serializer.save()

    @extend_schema(responses=Description)
    @action(detail=True)
    def instrument(self, request: Request, pk: UUID) -> Response:
        """Its LEDs, camera and optics. 404 until its agent has described them."""
        if not (instrument := self.get_object().instrument):
            raise Http404
        return Response(instrument)

    @extend_schema(responses=CalibrationHistory)
    @action(detail=True, pagination_class=None, filter_backends=[])
    def calibrations(self, request: Request, pk: UUID) -> Response:
        """Every calibration, newest first."""
        history = self.get_object().calibrations.order_by("-made_at")
        return Response(list(history.values_list("summary", flat=True)))

    @extend_schema(request=None, responses={201: serializers.EnrolmentCodeSerializer})
    @action(detail=True, methods=["post"], url_path="enrolment-code")
    def enrolment_code(self, request: Request, pk: UUID) -> Response:
        """A code that works once, for three days. Using it ends any earlier credential."""
        microscope = self._administered()
        code = enrolment.issue_code(microscope)
        server = settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"
        command = f"hemolux-agent enrol {server} {code}"
        issued = {"code": code, "expires_at": microscope.code_expires_at, "command": command}
        return Response(serializers.EnrolmentCodeSerializer(issued).data, status=201)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def revoke(self, request: Request, pk: UUID) -> Response:
        """End its credential, its code and its link. Its agent keeps what it has not sent."""
        enrolment.revoke(self._administered())
        return self.retrieve(request)

    def _administered(self) -> Microscope:
        microscope = self.get_object()
        require_role(self.user, Role.ADMIN, microscope.site_id)
        return microscope


class EnrolmentView(APIView):
    authentication_classes = []
    permission_classes = []

    @extend_schema(
        request=serializers.EnrolmentRequestSerializer,
        responses={201: serializers.EnrolledSerializer},
    )
    def post(self, request: Request) -> Response:
        """An agent trades a one-time code for its microscope's credential."""
        if not (request.is_secure() or is_loopback(request.META["REMOTE_ADDR"])):
            raise PermissionDenied("A credential is sent only over https.")
        details = validated(serializers.EnrolmentRequestSerializer, request)
        with throttled_attempt(request):
            enrolled = enrolment.spend_code(**details)
        return Response(enrolled.model_dump(mode="json"), status=201)
