"""A signature freezes the report that its signer was shown, or is refused."""

from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from backend.accounts.access import require_role
from backend.accounts.models import Role, User
from backend.core.errors import ConflictError, IdTakenError
from backend.labels.versions import lock_slides
from backend.reports.drafts import ARRIVING, Draft
from backend.reports.listing import draft_of
from backend.reports.models import Report
from backend.slides.models import Slide
from hemolux.clinical.result import Call
from hemolux.errors import InputError


def obstacles(draft: Draft) -> list[str]:
    """Why the slide cannot be signed as it stands."""
    slide = draft.slide
    reasons = [
        (slide.withdrawn_at, _("This slide has been withdrawn.")),
        (slide.clash, _("Another slide has the same accession number. Settle that first.")),
        (slide.state in ARRIVING, _("Some fields are still on their way.")),
        (draft.to_sign.call == Call.NEEDS_REVIEW, _("Some cells still need a verdict.")),
    ]
    return [reason for applies, reason in reasons if applies]


@transaction.atomic
def sign(
    slide: Slide, *, id: UUID, sha256: str, user: User, comment: str, amendment_reason: str
) -> tuple[Report, bool]:
    """Says whether the report is new. Signing a signed slide amends it."""
    require_role(user, Role.EXPERT, slide.site_id)
    lock_slides([slide.id])
    if repeat := Report.objects.filter(id=id).first():
        if (repeat.slide_id, repeat.sha256, repeat.signed_by_id) != (slide.id, sha256, user.id):
            raise IdTakenError
        return repeat, False
    draft = draft_of(slide)
    report = draft.to_sign
    if report.sha256 != sha256:
        raise ConflictError(_("The report has changed since it was shown. Read it again."))
    if reasons := obstacles(draft):
        raise ConflictError(" ".join(reasons))
    if draft.signed and not amendment_reason:
        raise InputError(_("An amendment needs a reason."))
    report.id, report.signed_by = id, user
    report.signer_name = user.full_name or user.username
    report.comment = comment
    report.amendment_reason = amendment_reason if draft.signed else ""
    report.cells = draft.cells()
    report.save(force_insert=True)
    report.used_models.set(draft.models)
    return report, True
