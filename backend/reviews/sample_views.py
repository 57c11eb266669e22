"""Samples and their results, for experts who are not reading blind."""

from uuid import UUID

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import ScopedViewSet, sites_of
from backend.accounts.models import Role, User
from backend.core.api import validated
from backend.reviews import readings, serializers
from backend.reviews.models import Item, Reading, ReadingState, Sample
from backend.reviews.results import adjudicate, results_of
from backend.reviews.sampling import draw_cells

_HAS_READ = Q(readings__reading_state=ReadingState.FINISHED, readings__questions__answer__gt="")


class SampleViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, ScopedViewSet[Sample]):
    """Samples for blind reading at the sites where you are an expert, newest first."""

    queryset = Sample.objects.select_related("site", "created_by").order_by("-created_at", "id")
    serializer_class = serializers.SampleSerializer

    def get_queryset(self) -> QuerySet[Sample]:
        own = Reading.objects.filter(sample=OuterRef("id"), reader=self.user)
        sizes = Item.objects.filter(sample=OuterRef("id")).values("sample").annotate(n=Count("id"))
        return (
            super()
            .get_queryset()
            .filter(site__in=sites_of(self.user, Role.EXPERT))
            .annotate(
                size=Subquery(sizes.values("n")),
                reader_count=Count("readings", filter=_HAS_READ, distinct=True),
                reading_state=Subquery(own.values("reading_state")),
            )
        )

    @extend_schema(
        request=serializers.NewCellSampleSerializer, responses={201: serializers.SampleSerializer}
    )
    def create(self, request: Request) -> Response:
        """Draw cells at random."""
        details = validated(serializers.NewCellSampleSerializer, request)
        sample = self.get_queryset().get(id=draw_cells(**details, user=self.user).id)
        return Response(self.get_serializer(sample).data, status=201)

    @extend_schema(request=None, responses=serializers.ReadingSerializer)
    @action(detail=True, methods=["post"])
    def read(self, request: Request, pk: UUID) -> Response:
        """Start or resume your reading. Until you pause or finish it, all else answers 403."""
        reading = readings.open_reading(self.get_object(), self.user)
        return Response(serializers.ReadingSerializer(reading).data)

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post"])
    def waive(self, request: Request, pk: UUID) -> Response:
        """Give up reading this sample, or the rest of it, so as to see its results."""
        readings.finish(self.get_object(), self.user)
        return Response(status=204)

    @extend_schema(responses=serializers.SampleResultsSerializer)
    @action(detail=True)
    def results(self, request: Request, pk: UUID) -> Response:
        """Everyone's answers and their agreement, once you can no longer read the sample."""
        sample = self.get_object()
        _require_done(sample, self.user)
        return Response(serializers.SampleResultsSerializer(results_of(sample)).data)


class SampleItemViewSet(ScopedViewSet[Item]):
    queryset = Item.objects.select_related("sample", "field__session")

    def get_queryset(self) -> QuerySet[Item]:
        return super().get_queryset().filter(sample__site__in=sites_of(self.user, Role.EXPERT))

    @extend_schema(request=serializers.AnswerSerializer, responses={204: None})
    @action(detail=True, methods=["post"])
    def adjudicate(self, request: Request, pk: UUID) -> Response:
        """Give the last word, which becomes a cell's label and closes the sample to readers."""
        item = self.get_object()
        _require_done(item.sample, self.user)
        adjudicate(item, validated(serializers.AnswerSerializer, request)["answer"], self.user)
        return Response(status=204)


def _require_done(sample: Sample, user: User) -> None:
    finished = sample.readings.filter(reader=user, reading_state=ReadingState.FINISHED)
    if not (sample.closed_at or finished.exists()):
        raise PermissionDenied("Read this sample, or give up reading it, to see its answers.")
