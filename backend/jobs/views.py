from uuid import UUID

import django_filters
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet, require_role
from backend.accounts.models import Role
from backend.core.api import Filters
from backend.jobs import queueing
from backend.jobs.models import Job, JobState
from backend.jobs.serializers import JobSerializer


class JobFilter(Filters):
    site = django_filters.UUIDFilter()
    slide = django_filters.UUIDFilter()
    field = django_filters.UUIDFilter()
    kind = django_filters.CharFilter()
    state = django_filters.MultipleChoiceFilter(choices=JobState.choices, distinct=False)


class JobViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, ScopedViewSet[Job]):
    """Background work, newest first. /ws/v1/jobs/ sends the same rows as they change."""

    queryset = Job.objects.order_by("-created_at", "id")
    serializer_class = JobSerializer
    filterset_class = JobFilter

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: UUID) -> Response:
        """A queued job ends at once, and a running one at its next report of progress."""
        queueing.cancel(self._job_to_change(), reason=f"Cancelled by {self.user.username}.")
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: UUID) -> Response:
        """Queue a failed or cancelled job again."""
        queueing.retry(self._job_to_change())
        return self.retrieve(request)

    def _job_to_change(self) -> Job:
        job = self.get_object()
        if job.role:
            require_role(self.user, Role(job.role), job.site_id)
        return job
