"""labels.csv, and the findings files that share its columns."""

import csv
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from hemolux.errors import InputError
from hemolux.fields import Finding, Label
from hemolux.formats.tables import Row, Table, as_spreadsheet_text
from hemolux.optics.capture import Capture

_PLACE = ("x", "y", "width", "height")


@dataclass(frozen=True)
class LabelTable:
    """Labels and slides by file name as typed. No labels means a field with nothing in it."""

    labels: dict[str, tuple[Label, ...]]
    slides: dict[str, str]


def read_labels(path: str | Path, *, name: str | None = None) -> LabelTable:
    """Read labels or findings. One bad row refuses the file, so no field is half labelled."""
    table = Table(
        Path(path),
        name or Path(path).name,
        texts=("file", "class", "slide"),
        numbers=_PLACE,
        required=("file", "class"),
    )
    labels: dict[str, list[Label]] = {}
    slides: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for row in table:
        file = row.text("file")
        if not file:
            raise row.error("the file name is missing")
        label = _parse_label(row)
        if file in labels and bool(labels[file]) != bool(label):
            raise row.error(f"{file} has both labels and an empty class, which means nothing in it")
        labels.setdefault(file, []).extend([label] if label else [])
        if slide := row.text("slide"):
            # One slide under two spellings would land on both sides of a split.
            slide = spellings.setdefault(slide.casefold(), slide)
            if slides.setdefault(file, slide) != slide:
                raise row.error(f"{file} is on slide {slide} here, and on {slides[file]} above")
    return LabelTable({file: tuple(found) for file, found in labels.items()}, slides)


def _parse_label(row: Row) -> Label | None:
    if "class" not in row.cells:
        raise row.error("the row stops before the class. For an empty class, end it with a comma.")
    class_name = sys.intern(row.word("class"))
    x, y, width, height = map(row.number, _PLACE)
    if (x is None) != (y is None):
        raise row.error("x and y must be given together")
    if (width is None) != (height is None):
        raise row.error("width and height must be given together")
    if width is not None and height is not None:
        if x is None:
            raise row.error("width and height need x and y, the centre of the box")
        if min(width, height) < 0:
            raise row.error("width and height cannot be negative")
    if not class_name and x is not None:
        raise row.error("there is a place but no class")
    return Label(class_name, x, y, width, height) if class_name else None


def check_labels(labels: Iterable[Label] | None, capture: Capture) -> None:
    """Refuse a label whose centre is outside the image. Its box may run past the edge."""
    for label in labels or ():
        if label.x is None or label.y is None:
            continue
        if not (0 <= label.x <= capture.width and 0 <= label.y <= capture.height):
            raise InputError(
                f"{capture.name}: the {label.class_name} label at x={label.x:g}, y={label.y:g} is "
                f"outside the image, which is {capture.width} × {capture.height} pixels"
            )


def write_findings(stream: TextIO, rows: Iterable[tuple[str, Finding | None]]) -> None:
    """Write (file name, finding) pairs as CSV that `read_labels` reads back.

    No finding, or one with no class, is a field with nothing in it.
    """
    plain = csv.writer(stream, lineterminator="\n")
    quoted = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    plain.writerow(["file", "class", *_PLACE, "score"])
    for file, finding in rows:
        name = finding.class_name if finding else ""
        texts = [as_spreadsheet_text(file), as_spreadsheet_text(name)]
        place = [round(float(getattr(finding, column)), 2) if name else "" for column in _PLACE]
        # Some spreadsheets split cells at these, and what follows could be a formula.
        writer = quoted if {";", "\t"} & set("".join(texts)) else plain
        writer.writerow([*texts, *place, round(float(finding.score), 6) if finding else ""])
