"""Putting a mixed-up slide right. Each step leaves a `Change`, and alters no signed report."""

from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework.exceptions import PermissionDenied

from backend.accounts.access import sites_of
from backend.accounts.models import Role, User
from backend.analysis.models import Analysis
from backend.analysis.results import request_analysis
from backend.core.errors import ConflictError
from backend.jobs.models import UNFINISHED, Job
from backend.labels.versions import lock_slides
from backend.registry.rollout import deployed_model
from backend.reports.drafts import counted_field_ids
from backend.reports.listing import clashing_with, draft_of
from backend.reports.models import Change, ChangeKind
from backend.slides.models import AWAITED, Field, Session, Slide
from hemolux.errors import InputError


@transaction.atomic
def correct(slide: Slide, *, user: User, reason: str, **wanted: Any) -> None:
    """`wanted` has any of `accession_number`, `patient_code`, `assay` and `withdrawn`."""
    _lock(slide, user=user)
    changes = []
    for kind in (ChangeKind.ACCESSION_NUMBER, ChangeKind.PATIENT_CODE, ChangeKind.ASSAY):
        before = getattr(slide, kind)
        if (after := wanted.get(kind, before)) != before:
            setattr(slide, kind, after)
            changes.append(Change(kind=kind, before=before, after=after))
    was_withdrawn = bool(slide.withdrawn_at)
    if wanted.get("withdrawn", was_withdrawn) != was_withdrawn:
        slide.withdrawn_at = None if was_withdrawn else timezone.now()
        changes.append(Change(kind=ChangeKind.RESTORED if was_withdrawn else ChangeKind.WITHDRAWN))
    if not changes:
        raise InputError(_("Nothing was changed."))
    slide.save(update_fields=["accession_number", "patient_code", "assay", "withdrawn_at"])
    for change in changes:
        change.slide, change.author, change.reason = slide, user, reason
        change.save()
        if change.kind == ChangeKind.ASSAY:
            _analyse_for(slide, list(slide.sessions.all()))


@transaction.atomic
def move_session(session: Session, *, to: Slide, user: User, reason: str) -> None:
    """For fields that were added to the wrong slide. Their labels go with them."""
    source = session.slide
    _lock(source, to, user=user)
    if to.id == source.id or to.site_id != source.site_id or to.withdrawn_at:
        raise InputError(_("Choose another slide of the same site, which is not withdrawn."))
    if to.simulated != source.simulated:
        raise InputError(_("Simulated and real fields cannot share a slide."))
    _require_at_rest(source, [session])
    session.slide = to
    session.save(update_fields=["slide"])
    fields = list(session.fields.filter(screening__isnull=False).only("screening"))
    for field in fields:
        (field.screening or {}).pop("overlaps", None)
    Field.objects.bulk_update(fields, ["screening"])
    Job.objects.filter(field__in=session.fields.values("id")).update(slide=to.id)
    Job.objects.filter(session=session).update(slide=to.id)
    if to.assay != source.assay:
        _analyse_for(to, [session])
    numbers = {"before": source.accession_number, "after": to.accession_number}
    for slide, kind, other in (source, ChangeKind.MOVED_OUT, to), (to, ChangeKind.MOVED_IN, source):
        slide.changes.create(kind=kind, other_slide=other, reason=reason, author=user, **numbers)


@transaction.atomic
def share_number(slide: Slide, *, other: Slide, user: User, reason: str) -> None:
    """Say that two slides rightly have one number, as a patient's thick and thin film may."""
    lock_slides([slide.id, other.id])
    if not clashing_with(slide).filter(id=other.id).exists():
        raise ConflictError(_("These two slides do not clash."))
    for one, another in (slide, other), (other, slide):
        one.changes.create(
            kind=ChangeKind.NUMBER_SHARED,
            after=one.accession_number,
            other_slide=another,
            reason=reason,
            author=user,
        )


@transaction.atomic
def measure(slide: Slide, measured: dict[str, float], *, user: User) -> None:
    lock_slides([slide.id])
    draft = draft_of(slide)
    slide.changes.create(
        kind=ChangeKind.MEASURED,
        before=_listed(draft.slide.measured),
        after=_listed(measured),
        counted_fields=counted_field_ids(draft.ground),
        author=user,
    )
    Slide.objects.filter(id=slide.id).update(measured=measured)


def _listed(measured: dict[str, float]) -> str:
    return "; ".join(f"{name} = {value:.10g}" for name, value in measured.items())


def _lock(*slides: Slide, user: User) -> None:
    lock_slides([slide.id for slide in slides])
    for slide in slides:
        slide.refresh_from_db()
        if slide.reports.exists() and not sites_of(user, Role.EXPERT).filter(id=slide.site_id):
            raise PermissionDenied(_("What an expert has signed, only an expert may correct."))


def _require_at_rest(slide: Slide, sessions: list[Session]) -> None:
    if Job.objects.filter(slide=slide.id, state__in=UNFINISHED).exists() or any(
        session.is_open or session.files.filter(AWAITED).exists() for session in sessions
    ):
        raise ConflictError(_("Wait until these fields have arrived and been analysed."))


def _analyse_for(slide: Slide, sessions: list[Session]) -> None:
    """Another assay's findings say nothing of this slide."""
    _require_at_rest(slide, sessions)
    fields = Field.objects.filter(session__in=sessions).select_related("session__slide")
    Analysis.objects.filter(field__in=fields).update(is_current=False)
    for field in fields.exclude(stored_at=None):
        request_analysis(field, deployed_model(field))
