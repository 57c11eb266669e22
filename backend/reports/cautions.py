"""What a copy of a report must say before anything else, since it travels without its page."""

from django.utils.translation import gettext as _

from backend.reports.listing import clashing_with, sharing_images_with
from backend.reports.models import Report
from backend.slides.models import Field


def cautions(report: Report) -> list[str]:
    slide, is_signed = report.slide, bool(report.signed_at)
    applying = [
        (slide.withdrawn_at, _("This slide has been withdrawn. Do not use this report.")),
        (
            is_signed and slide.reports.filter(version__gt=report.version).exists(),
            _("A later version replaces this report."),
        ),
        (
            is_signed and _is_mixed_up(report),
            _("This slide was corrected after signing. This report may be another patient's."),
        ),
        (not is_signed, _("No expert has signed this result.")),
        (
            not is_signed and clashing_with(slide).exists(),
            _("Another slide has the same accession number."),
        ),
        (
            not is_signed and sharing_images_with(slide).exists(),
            _("Another slide has the very same image. One may be of another patient."),
        ),
        (report.content["simulated"], _("This slide is simulated, and is of no patient.")),
    ]
    return [text for applies, text in applying if applies]


def _is_mixed_up(report: Report) -> bool:
    """Its slide now has another number or patient, or has lost fields that it counted."""
    slide, content = report.slide, report.content
    names = ("accession_number", "patient_code")
    if any(content[name] and content[name] != getattr(slide, name) for name in names):
        return True
    counted = Field.objects.filter(id__in=[field["id"] for field in content["counted"]])
    return counted.exclude(session__slide=slide).exists()
