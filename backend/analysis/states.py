"""The state of analyses, fields and slides.

It is derived from the job rows on every read, so that no failure, cancellation or dead worker can
leave a stale state behind that looks like a negative.
"""

from typing import Any

from django.db import models
from django.db.models import Case, Exists, F, Func, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce

from backend.analysis.models import Analysis, FieldState
from backend.jobs.models import STOPPED, UNFINISHED, Job
from backend.labels.models import Label
from backend.labels.versions import standing
from backend.slides.models import AWAITED, Field, File, Session, Slide
from hemolux.formats.label_files import LABEL_SUFFIXES

_JOB_STOPPED = Q(job__state__in=STOPPED)
_FAILED = Value(FieldState.FAILED.value)


class SlideState(models.TextChoices):
    """Only `analysed` means that all that was sent, and not dismissed, has been searched."""

    EMPTY = "empty"
    UPLOADING = "uploading"
    ANALYSING = "analysing"
    ANALYSED = "analysed"
    INCOMPLETE = "incomplete"


def analyses_with_state() -> QuerySet[Any]:
    return Analysis.objects.annotate(
        state=Case(When(_JOB_STOPPED, then=_FAILED), default=F("outcome"))
    )


def fields_with_state() -> QuerySet[Any]:
    current = analyses_with_state().filter(field=OuterRef("id"), is_current=True)
    failed = _JOB_STOPPED | ~Q(problem="")
    dismissed = Exists(File.objects.filter(fields=OuterRef("id")).exclude(dismissed_at=None))
    before_analysis = Case(
        When(failed & dismissed, then=Value(FieldState.DISMISSED.value)),
        When(failed, then=_FAILED),
        default=Value(FieldState.PENDING.value),
    )
    return Field.objects.annotate(
        state=Coalesce(Subquery(current.values("state")), before_analysis),
        label_count=_total("COUNT", standing(Label.objects.filter(field=OuterRef("id")))),
    )


def slides_with_state() -> QuerySet[Slide]:
    sessions = Session.objects.filter(slide=OuterRef("id"))
    files = File.objects.filter(session__slide=OuterRef("id"))
    fields = fields_with_state().filter(session__slide=OuterRef("id"))
    fields = fields.exclude(state=FieldState.DISMISSED)
    working = Exists(Job.objects.filter(slide=OuterRef("id"), state__in=UNFINISHED))
    unplanned = Exists(files.filter(session__job__state__in=STOPPED, dismissed_at=None))
    analyses = Analysis.objects.filter(field__session__slide=OuterRef("id"), is_current=True)
    # A file of a field fails with that field, and a bad label hides no parasite.
    of_labels = [Q(name__iendswith=ending) for ending in ("labels.csv", *LABEL_SUFFIXES)]
    unusable_files = files.filter(fields=None, ignored=False, dismissed_at=None).exclude(
        Q(Q(problem=""), *of_labels, _connector=Q.OR)
    )
    # An agent sends its results first, and the frames behind them may trail by days.
    analysed = Analysis.objects.filter(field__files=OuterRef("id"), is_current=True)
    arriving = Exists(files.filter(AWAITED, ~Exists(analysed))) | Exists(
        sessions.filter(is_open=True)
    )
    stored_fields = fields.exclude(stored_at=None).order_by("session__created_at", "position")
    return (
        Slide.objects.annotate(
            field_count=_total("COUNT", fields),
            **{
                f"{state}_field_count": _total("COUNT", fields.filter(state=state))
                for state in FieldState.values
                if state != FieldState.DISMISSED
            },
            unusable_file_count=_total("COUNT", unusable_files),
            dismissed_file_count=_total("COUNT", files.exclude(dismissed_at=None)),
            thumbnail_field=Subquery(stored_fields.values("id")[:1]),
        )
        .alias(findings_so_far=_total("SUM", analyses, "finding_count"))
        .annotate(
            state=Case(
                When(arriving, then=Value(SlideState.UPLOADING.value)),
                When(
                    Exists(sessions.filter(job__state__in=UNFINISHED))
                    | Q(pending_field_count__gt=0)
                    # A slide that the server itself is making has a job before any session.
                    | (working & ~Exists(sessions)),
                    then=Value(SlideState.ANALYSING.value),
                ),
                When(~Exists(files.filter(dismissed_at=None)), then=Value(SlideState.EMPTY.value)),
                When(
                    ~unplanned
                    & Q(field_count__gt=0, field_count=F("analysed_field_count"))
                    & Q(unusable_file_count=0),
                    then=Value(SlideState.ANALYSED.value),
                ),
                default=Value(SlideState.INCOMPLETE.value),
            ),
            # Zero would read as a negative, so only a slide searched in full may say it.
            finding_count=Case(
                When(
                    Q(findings_so_far__gt=0) | Q(state=SlideState.ANALYSED),
                    then=F("findings_so_far"),
                )
            ),
        )
    )


def _total(function: str, rows: QuerySet[Any], column: str = "id") -> Subquery:
    # A plain Func, since Django would group an aggregate by each row.
    total = Func(F(column), function=function, output_field=models.IntegerField())
    return Subquery(rows.order_by().annotate(total=total).values("total"))
