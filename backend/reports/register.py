"""A site's slides as one table, a row for each."""

from collections.abc import Iterator
from typing import Any, TextIO

from django.db.models import Prefetch, QuerySet

from backend.reports import wording
from backend.reports.listing import in_register, refresh_summaries
from backend.reports.models import Report
from backend.slides.models import Slide
from hemolux.formats.tables import write_rows

_COLUMNS = (
    *("accession_number", "patient_code", "assay", "received_at", "status", "call", "severe"),
    *("version", "signed_by", "signed_at", "changed_since_signed", "species", "comment"),
    *("amendment_reason", "simulated", "slide_id"),
)


def write_register(slides: QuerySet[Slide], out: TextIO) -> None:
    """The columns never change with the language. Each assay's result lines add their own."""
    slides = in_register(slides)
    refresh_summaries(slides)
    newest_first = Report.objects.defer("cells").order_by("-version")
    listed = (
        slides.exclude(summary=None)
        .select_related("summary")
        .prefetch_related(Prefetch("reports", newest_first, to_attr="signed"))
        .order_by("created_at", "id")
    )
    rows = [dict(_entries(slide)) for slide in listed.iterator(chunk_size=500)]
    header = list(dict.fromkeys([*_COLUMNS, *(column for row in rows for column in row)]))
    write_rows(out, header, ([row.get(column, "") for column in header] for row in rows))


def _entries(slide: Any) -> Iterator[tuple[str, str | float]]:
    summary, report = slide.summary, next(iter(slide.signed), None)
    # A signed result stays under the number that it was signed for.
    identity = report.content if report else vars(slide)
    for name in ("accession_number", "patient_code", "assay"):
        yield name, identity[name]
    yield "received_at", slide.created_at.isoformat(timespec="seconds")
    yield "status", "withdrawn" if slide.withdrawn_at else summary.status
    yield "simulated", _yes_or_no(slide.simulated)
    yield "slide_id", str(slide.id)
    if slide.withdrawn_at:
        return
    yield "call", summary.call
    yield "severe", _yes_or_no(summary.is_severe)
    if report:
        yield "version", report.version
        yield "signed_by", report.signer_name
        yield "signed_at", report.created_at.isoformat(timespec="seconds")
        yield "changed_since_signed", _yes_or_no(summary.is_outdated)
        yield "species", " ".join(report.content["species"])
        yield "comment", report.comment
        yield "amendment_reason", report.amendment_reason
    for line in summary.lines:
        code = line["name"]["code"]
        yield code, wording.rounded(line["value"])
        if line["interval"]:
            ends = map(wording.rounded, line["interval"])
            yield from zip((f"{code}_low", f"{code}_high"), ends, strict=True)


def _yes_or_no(flag: bool) -> str:
    return "yes" if flag else "no"
