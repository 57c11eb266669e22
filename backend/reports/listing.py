"""Slides with their reports in brief.

A summary carries a stamp of all that went into it. The database works the stamp out afresh at each
read, so no writer has to remember to bring a summary up to date.
"""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.core.cache import cache
from django.db.models import (
    Count,
    Exists,
    F,
    Func,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextField,
    Value,
)
from django.db.models.functions import JSONArray, Upper
from django.utils import timezone

from backend.analysis.models import Analysis, FieldState
from backend.analysis.states import slides_with_state
from backend.jobs.models import UNFINISHED, Job
from backend.labels.models import Label
from backend.microscopes.models import Calibration
from backend.reports.drafts import Draft, drafts_of
from backend.reports.models import Change, ChangeKind, Report, ReportStatus, SiteRules, Summary
from backend.slides.models import AWAITED, Field, File, Session, Slide

_SLIDES_AT_ONCE = 25
_RECENT = timedelta(days=7)
_WHOLE_CHECK_SECONDS = 600


def slides_in_full() -> QuerySet[Any]:
    """With `clash`, and all that `drafts_of` needs."""
    others = _same_number(OuterRef("site"), OuterRef("accession_number"), OuterRef("id"))
    return (
        slides_with_state()
        .annotate(clash=Q(Exists(others), withdrawn_at=None))
        .select_related("site", "created_by", "summary")
    )


def clashing_with(slide: Slide) -> QuerySet[Slide]:
    if slide.withdrawn_at:
        return Slide.objects.none()
    others = _same_number(slide.site_id, Value(slide.accession_number), slide.id)
    return others.order_by("created_at")


def sharing_images_with(slide: Slide) -> QuerySet[Slide]:
    """The site's other slides with the very same image, as when the last patient's is sent again.

    A field of several files is passed over, since every patient may share its darks and flats.
    """
    if slide.withdrawn_at:
        return Slide.objects.none()
    fields = Field.objects.filter(session__slide=slide).alias(file_count=Count("files"))
    images = File.objects.filter(fields__in=fields.filter(file_count=1).values("id"))
    copies = File.objects.filter(sha256__in=images.values("sha256"))
    return (
        Slide.objects.filter(id__in=copies.values("session__slide"))
        .filter(~Q(id=slide.id), site=slide.site_id, withdrawn_at=None)
        .order_by("created_at")
    )


def _same_number(site: Any, number: Any, id: Any) -> QuerySet[Slide]:
    """The site's other slides of this number, but for those that a person has said may share it."""
    accepted = Change.objects.filter(
        kind=ChangeKind.NUMBER_SHARED,
        slide=OuterRef("id"),
        other_slide=OuterRef(id) if isinstance(id, OuterRef) else id,
    )
    return Slide.objects.alias(number=Upper("accession_number")).filter(
        ~Exists(accepted), ~Q(id=id), site=site, number=Upper(number), withdrawn_at=None
    )


def draft_of(slide: Slide) -> Draft:
    return drafts_of([slides_in_full().get(id=slide.id)])[0]


def refresh_summaries(slides: QuerySet[Slide]) -> None:
    stamped = Slide.objects.filter(id__in=slides.values("id")).annotate(stamp=_stamp())
    rows = stamped.values_list("id", "stamp", "summary__stamp")
    stamps = {id: stamp for id, stamp, kept in rows if stamp != kept}
    ids = list(stamps)
    for start in range(0, len(ids), _SLIDES_AT_ONCE):
        batch = list(slides_in_full().filter(id__in=ids[start : start + _SLIDES_AT_ONCE]))
        Summary.objects.bulk_create(
            [_summary(draft, stamps[draft.slide.id]) for draft in drafts_of(batch)],
            update_conflicts=True,
            unique_fields=["slide"],
            update_fields=[column.name for column in Summary._meta.fields[1:]],
        )


def possibly_waiting(slides: QuerySet[Slide], user_id: UUID) -> QuerySet[Slide]:
    """Those to check for a queue. Old signed slides seldom change, and are checked seldom."""
    if cache.add(f"whole-queue-checked:{user_id}", True, _WHOLE_CHECK_SECONDS):
        return slides
    settled = Q(
        summary__status__in=[ReportStatus.SIGNED, ReportStatus.AMENDED],
        summary__is_outdated=False,
        created_at__lt=timezone.now() - _RECENT,
    )
    return slides.exclude(settled)


def in_register(slides: QuerySet[Slide]) -> QuerySet[Slide]:
    """Simulated slides stay out of a real site's figures."""
    return slides.filter(Q(simulated=False) | Q(site__simulated=True))


def _summary(draft: Draft, stamp: list[Any]) -> Summary:
    shown, now = draft.signed or draft.provisional, draft.provisional.content["result"]
    return Summary(
        slide_id=draft.slide.id,
        stamp=stamp,
        status=shown.status,
        call=shown.call,
        lines=shown.content["result"]["lines"],
        is_severe=shown.content["result"]["is_severe"],
        is_outdated=draft.is_outdated,
        urgency=now["urgency"],
    )


def _stamp() -> JSONArray:
    def of(function: str, rows: QuerySet[Any], column: str = "pk") -> Subquery:
        value = Func(F(column), function=function, output_field=TextField())
        return Subquery(rows.order_by().annotate(value=value).values("value"))

    slide = OuterRef("id")
    analyses = Analysis.objects.filter(field__session__slide=slide, is_current=True)
    return JSONArray(
        of("MAX", Label.objects.filter(field__session__slide=slide), "row"),
        of("COUNT", Field.objects.filter(session__slide=slide)),
        of("COUNT", analyses.exclude(outcome=FieldState.PENDING)),
        of("MIN", analyses, "created_at"),
        of("MAX", analyses, "created_at"),
        of("COUNT", Job.objects.filter(slide=slide, state__in=UNFINISHED)),
        of("COUNT", File.objects.filter(AWAITED, session__slide=slide)),
        of("COUNT", Session.objects.filter(slide=slide, is_open=True)),
        of("COUNT", Change.objects.filter(slide=slide)),
        of("COUNT", Report.objects.filter(slide=slide)),
        of("COUNT", SiteRules.objects.filter(site=OuterRef("site"), assay=OuterRef("assay"))),
        of("COUNT", Calibration.objects.filter(microscope__session__slide=slide)),
        F("simulated"),
        F("measured"),
    )
