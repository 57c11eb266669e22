"""A report's words and numbers in the reader's language. Pages, PDF and FHIR all use these."""

import string
from collections.abc import Mapping
from typing import Any

from django.utils.formats import get_format
from django.utils.translation import gettext, gettext_lazy

from backend.analysis.advice import translated
from backend.reports.models import ReportStatus
from hemolux.clinical.result import Call

NOTICE = gettext_lazy("Research software, not a certified medical device.")

CALLS: dict[str, Any] = {
    Call.POSITIVE: gettext_lazy("Positive"),
    Call.NEGATIVE: gettext_lazy("Negative"),
    Call.LOW: gettext_lazy("Low"),
    Call.NORMAL: gettext_lazy("Normal"),
    Call.HIGH: gettext_lazy("High"),
    Call.COUNTED: gettext_lazy("Counted"),
    Call.INSUFFICIENT: gettext_lazy("Insufficient"),
    Call.NEEDS_REVIEW: gettext_lazy("Needs review"),
}
STATUSES: dict[str, Any] = {
    ReportStatus.PROVISIONAL: gettext_lazy("Provisional report"),
    ReportStatus.SIGNED: gettext_lazy("Signed report"),
    ReportStatus.AMENDED: gettext_lazy("Amended report"),
}


class _LocalNumbers(string.Formatter):
    """A French reader would take 8,000 for eight."""

    def format_field(self, value: Any, format_spec: str) -> str:
        text = format(value, format_spec)
        if isinstance(value, str):
            return text
        marks = {",": get_format("THOUSAND_SEPARATOR"), ".": get_format("DECIMAL_SEPARATOR")}
        return text.translate(str.maketrans(marks))


def fill(template: str, **values: Any) -> str:
    return _LocalNumbers().format(template, **values)


def say(message: Mapping[str, Any]) -> str:
    """One of the library's messages, as a report keeps it."""
    template = translated(message["code"], message["template"])
    return fill(template, **message["values"]) if message["values"] else template


def in_words(identifier: str) -> str:
    return identifier.replace("_per_ul", " per µL").replace("_", " ")


def name_of(identifier: str) -> str:
    return gettext(in_words(identifier))


def rounded(value: float) -> float:
    """Whole from 100 up, and otherwise to three digits."""
    return round(value) if value >= 100 else float(f"{value:.3g}")


def figure(value: float) -> str:
    return fill("{value:,.15g}", value=rounded(value))


def amount(line: Mapping[str, Any]) -> str:
    """Such as "5,634 /µL"."""
    unit = line["unit"].replace("uL", "µL").replace("10*", "× 10^")
    return f"{figure(line['value'])}\u00a0{unit}".strip()


def span(line: Mapping[str, Any]) -> str:
    if not line["interval"]:
        return ""
    low, high = map(figure, line["interval"])
    return gettext("{low} to {high}").format(low=low, high=high)


def field_sentences(content: Mapping[str, Any]) -> list[str]:
    """What was counted, and what was not."""
    counts = [
        (gettext("Fields counted: {count:,}."), len(content["counted"])),
        (
            gettext("Overlapping fields, whose shared cells count once: {count:,}."),
            sum(field["new_share"] < 1 for field in content["counted"]),
        ),
        (gettext("Fields that do not count: {count:,}."), len(content["left_out"])),
        (gettext("Files that could not be read: {count:,}."), content["unusable_file_count"]),
        (
            gettext("Findings that an expert rejected or changed: {count:,}."),
            content["rejected_count"],
        ),
    ]
    return [fill(text, count=n) for index, (text, n) in enumerate(counts) if n or not index]
