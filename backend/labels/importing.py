"""Importing label files into a slide: all of them, or nothing."""

import io
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import UUID

from django.db import transaction

from backend.accounts.models import User
from backend.core.errors import TooLargeError
from backend.labels.classes import offered
from backend.labels.exporting import fields_by_name, size_of
from backend.labels.models import PLACE
from backend.labels.models import Label as Version
from backend.labels.versions import import_labels, lock_slides
from backend.slides.models import Field, Slide
from hemolux.errors import InputError
from hemolux.fields import ARTEFACT, UNSURE, Label
from hemolux.formats.label_file import LabelFile, renamed
from hemolux.formats.label_files import LABEL_SUFFIXES, read_label_files
from hemolux.formats.label_matching import LabelMatcher, describe_failures
from hemolux.formats.labels import read_labels
from hemolux.formats.limits import MAX_TABLE_BYTES, MAX_TABLE_ROWS
from hemolux.formats.names import is_hidden, parts_of, suffix_of
from hemolux.formats.pixels import reading
from hemolux.formats.plan import FRAMES

_EXAMPLE_LABELS = 500

ByField = dict[Field, tuple[Label, ...]]


@dataclass(frozen=True)
class FoundClass:
    """`becomes` is empty where the class is left out, and `None` until someone has chosen."""

    name: str
    count: int
    becomes: str | None


@dataclass(frozen=True)
class Imported:
    formats: list[str]
    choices: list[str]
    classes: list[FoundClass]
    field_count: int
    new_count: int
    existing_count: int
    unmatched_count: int
    problems: list[str]
    example_field: UUID | None
    example_labels: tuple[Label, ...]


def import_files(
    slide: Slide,
    files: Sequence[Mapping[str, Any]],
    *,
    classes: Mapping[str, str],
    skip_unmatched: bool,
    mark_complete: bool,
    preview: bool,
    author: User,
    field: Field | None = None,
) -> Imported:
    """A label is passed over where one is or was, so a repeat undoes no move or deletion."""
    label_files, problems = _read(files)
    fields = fields_by_name(slide)
    placed, unmatched = _place(label_files, fields, field, problems)
    if unmatched and not (skip_unmatched and placed):
        problems.append(f"Some labels fit no field of this slide: {describe_failures(unmatched)}.")
    choices = [*offered(slide.site_id, slide.assay), UNSURE, ARTEFACT]
    counts = Counter(label.class_name for labels in placed.values() for label in labels)
    found = [
        FoundClass(
            name,
            counts[name],
            becomes if (becomes := classes.get(name, name)) in ("", *choices) else None,
        )
        for name in sorted({name for each in label_files for name in each.classes})
    ]
    if unknown := [each.name for each in found if each.becomes is None and each.count]:
        problems.append(f"Choose what these classes become: {', '.join(unknown[:20])}.")
    if problems and not preview:
        raise InputError(f"Nothing was imported. {' '.join(problems[:3])}")
    new_names = {each.name: each.becomes for each in found if each.becomes is not None}
    wanted = {fields[name]: renamed(labels, new_names) for name, labels in placed.items()}
    complete = set(new_names.values()) - {""} if mark_complete else set()
    new = _not_present(wanted) if preview else _save(slide, wanted, complete, author)
    new_count = sum(map(len, new.values()))
    example = max(new, key=lambda field: len(new[field]), default=None)
    return Imported(
        formats=sorted({each.format for each in label_files}),
        choices=choices,
        classes=found,
        field_count=len(new),
        new_count=new_count,
        existing_count=sum(map(len, wanted.values())) - new_count,
        unmatched_count=len(unmatched),
        problems=problems[:20],
        example_field=example.id if example else None,
        example_labels=new[example][:_EXAMPLE_LABELS] if example else (),
    )


@transaction.atomic
def _save(slide: Slide, wanted: ByField, complete: set[str], author: User) -> ByField:
    lock_slides([slide.id])
    new = _not_present(wanted)
    for field, labels in new.items():
        import_labels(field, labels, complete_classes=complete, author=author)
    return new


def _read(files: Sequence[Mapping[str, Any]]) -> tuple[list[LabelFile], list[str]]:
    with tempfile.TemporaryDirectory() as scratch:
        paths: dict[str, Path] = {}
        for number, (name, content) in enumerate(_unpacked(files)):
            if name in paths:
                raise InputError(f"Two of the files are named {name}.")
            paths[name] = Path(scratch) / str(number)
            paths[name].write_bytes(content)
        label_files, faults = read_label_files(paths)
        problems = [message for _, message in faults]
        for name, path in paths.items():
            if suffix_of(name) == ".csv" and parts_of(name)[-1].casefold() != FRAMES:
                try:
                    label_files.append(read_labels(path, name=name))
                except InputError as error:
                    problems.append(str(error))
    if not (label_files or problems):
        problems.append("No file holds labels as CSV, GeoJSON, COCO, Pascal VOC, YOLO or CVAT XML.")
    if (
        sum(len(image.labels) for each in label_files for image in each.images.values())
        > MAX_TABLE_ROWS
    ):
        raise TooLargeError(f"An import may hold {MAX_TABLE_ROWS:,} labels at most.")
    return label_files, problems


def _unpacked(files: Iterable[Mapping[str, Any]]) -> Iterator[tuple[str, bytes]]:
    """Of a zip, only the files that could hold labels."""
    unpacked_bytes = 0
    for file in files:
        if suffix_of(file["name"]) != ".zip":
            yield file["name"], file["content"]
            continue
        with reading(file["name"]), zipfile.ZipFile(io.BytesIO(file["content"])) as archive:
            members = [
                member
                for member in archive.infolist()
                if suffix_of(member.filename) in (".csv", *LABEL_SUFFIXES)
                and not is_hidden(member.filename)
            ]
            unpacked_bytes += sum(member.file_size for member in members)
            if unpacked_bytes > MAX_TABLE_BYTES:
                raise TooLargeError(f"Labels may unpack to {MAX_TABLE_BYTES >> 20} MiB at most.")
            yield from ((member.filename, archive.read(member)) for member in members)


def _place(
    label_files: list[LabelFile],
    fields: dict[str, Field],
    chosen: Field | None,
    problems: list[str],
) -> tuple[dict[str, tuple[Label, ...]], dict[str, str]]:
    """Labels in pixels by field name, and why each other image has no field."""
    if chosen and (
        chosen not in fields.values() or sum(len(each.images) for each in label_files) > 1
    ):
        raise InputError("Only the labels of one image can be sent to a stored field of the slide.")
    matcher = LabelMatcher(list(fields))
    placed: dict[str, tuple[Label, ...]] = {}
    unmatched: dict[str, str] = {}
    for label_file in label_files:
        if chosen:
            names = [name for name, field in fields.items() if field == chosen]
            found = dict(zip(names, label_file.images.values(), strict=False))
        else:
            found, failures = matcher.match(label_file)
            unmatched |= failures
        for name, image in found.items():
            try:
                labels = image.canvas.place(image.labels, name, *size_of(fields[name]))
            except InputError as error:
                problems.append(f"{error}.")
                continue
            if placed.setdefault(name, labels) != labels:
                problems.append(f"{name} has labels in {label_file.name} and in another file.")
    return placed, unmatched


def _not_present(wanted: ByField) -> ByField:
    def key(field_id: UUID, *place: float | None) -> tuple[object, ...]:
        return field_id, *(round(value or 0, 3) for value in place)

    versions = Version.objects.filter(field__in=[field.id for field in wanted])
    taken = {key(*row) for row in versions.values_list("field", *PLACE).iterator()}
    return {
        field: tuple(
            label
            for label in labels
            if key(field.id, label.x, label.y, label.width, label.height) not in taken
        )
        for field, labels in wanted.items()
    }
