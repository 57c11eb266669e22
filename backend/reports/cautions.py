"""What a copy of a report must say before anything else, since it travels without its page."""

from django.utils.translation import gettext as _

from backend.reports.listing import clashing_with
from backend.reports.models import Report


def cautions(report: Report) -> list[str]:
    slide, is_signed = report.slide, bool(report.signed_at)
    applying = [
        (slide.withdrawn_at, _("This slide has been withdrawn. Do not use this report.")),
        (
            is_signed and slide.reports.filter(version__gt=report.version).exists(),
            _("A later version replaces this report."),
        ),
        (not is_signed, _("No expert has signed this result.")),
        (
            not is_signed and clashing_with(slide).exists(),
            _("Another slide has the same accession number."),
        ),
        (report.content["simulated"], _("This slide is simulated, and is of no patient.")),
    ]
    return [text for applies, text in applying if applies]
