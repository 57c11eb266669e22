"""labels.csv, and the findings files that share its columns."""

import sys
from collections.abc import Iterable, Mapping
from itertools import starmap
from pathlib import Path
from typing import TextIO

from hemolux.fields import Finding, Label
from hemolux.formats.label_file import DescribedLabel, ImageLabels, LabelFile
from hemolux.formats.tables import Row, Table, write_rows

_PLACE = ("x", "y", "width", "height")
_DESCRIPTION = ("species", "stage")


def read_labels(path: str | Path, *, name: str | None = None) -> LabelFile:
    """Read labels or findings. One bad row refuses the file, so no field is half labelled."""
    table = Table(
        Path(path),
        name or Path(path).name,
        texts=("file", "class", "slide"),
        numbers=_PLACE,
        required=("file", "class"),
        extras=_DESCRIPTION,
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
    images = {file: ImageLabels(tuple(found), slides.get(file)) for file, found in labels.items()}
    return LabelFile(table.name, "csv", images)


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
    if class_name and any(map(row.cells.get, _DESCRIPTION)):
        return DescribedLabel(class_name, x, y, width, height, *map(row.word, _DESCRIPTION))
    return Label(class_name, x, y, width, height) if class_name else None


def write_labels(stream: TextIO, images: Mapping[str, ImageLabels]) -> None:
    write_rows(
        stream,
        ["file", "class", *_PLACE, "slide", *_DESCRIPTION],
        (
            [
                *(file, label.class_name, *(_plain(getattr(label, column)) for column in _PLACE)),
                *(image.slide or "", *(getattr(label, column, "") for column in _DESCRIPTION)),
            ]
            for file, image in images.items()
            for label in image.labels or [Label("")]
        ),
    )


def _plain(number: float | None) -> float | str:
    return "" if number is None else float(number)


def write_findings(
    stream: TextIO, rows: Iterable[tuple[str, Finding | None]], *, with_frames: bool = False
) -> None:
    """Write (file name, finding) pairs as CSV that `read_labels` reads back.

    No finding, or one with no class, is a field with nothing in it.
    """

    def cells(file: str, finding: Finding | None) -> list[str | float]:
        name = finding.class_name if finding else ""
        place = [round(float(getattr(finding, column)), 2) if name else "" for column in _PLACE]
        score = round(float(finding.score), 6) if finding else ""
        frame = "" if finding is None or finding.frame is None else finding.frame
        return [file, name, *place, score, *[frame] * with_frames]

    columns = ["file", "class", *_PLACE, "score", *["frame"] * with_frames]
    write_rows(stream, columns, starmap(cells, rows))
