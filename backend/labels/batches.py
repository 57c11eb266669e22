"""Saving what a browser's outbox sends. A bad change is refused alone, and blocks no other."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any
from uuid import UUID

from django.db import transaction
from django.http import Http404

from backend.accounts.access import require_role, visible
from backend.accounts.models import Role, User
from backend.core.errors import IdTakenError
from backend.labels.classes import choices
from backend.labels.marks import add_marks
from backend.labels.models import PLACE, ClassKind, Label, Mark, MarkKind, Verdict
from backend.labels.versions import add_versions, lock_slides
from backend.slides.models import Field
from hemolux.errors import HemoluxError, InputError

Details = Mapping[str, Any]


@transaction.atomic
def save_batch(
    labels: Sequence[Details], marks: Sequence[Details], author: User
) -> list[dict[str, Any]]:
    """The outcome of each label's change, and then of each mark."""
    fields = _fields({each["field"] for each in (*labels, *marks)}, author)
    lock_slides({field.session.slide_id for field in fields.values()})
    checker = _Checker(labels)
    refusals: dict[UUID, str] = {}
    changes, new_marks = [], []
    for details in labels:
        content = {**details, "field": fields[details["field"]]}
        bases = content.pop("bases")
        try:
            changes.append((checker.label(Label(**content, author=author)), bases))
        except HemoluxError as error:
            refusals[details["version"]] = str(error)
    for details in marks:
        content = {**details, "field": fields[details["field"]]}
        try:
            new_marks.append(checker.mark(Mark(**content, author=author)))
        except HemoluxError as error:
            refusals[details["id"]] = str(error)
    in_conflict = add_versions(changes)
    add_marks(new_marks)
    return [
        {
            "id": id,
            "status": "refused"
            if id in refusals
            else "conflict"
            if in_conflict.get(id)
            else "saved",
            "message": refusals.get(id, ""),
        }
        for id in (*(each["version"] for each in labels), *(each["id"] for each in marks))
    ]


def _fields(ids: set[UUID], author: User) -> dict[UUID, Field]:
    fields = visible(Field.objects.select_related("session__slide"), author).in_bulk(ids)
    if len(fields) < len(ids):
        raise Http404
    for site_id in {field.session.slide.site_id for field in fields.values()}:
        require_role(author, Role.EXPERT, site_id)
    return fields


class _Checker:
    def __init__(self, labels: Iterable[Details]) -> None:
        self._choices = cache(choices)
        rows = Label.objects.filter(id__in={each["id"] for each in labels})
        self._field_of = dict(rows.values_list("id", "field"))
        # An import may have brought a name that the site lacks, and undoing must restore it.
        self._held = {
            (id, kind, name)
            for id, *names in rows.values_list("id", "class_name", "species", "stage")
            for kind, name in zip(ClassKind, names, strict=True)
        }
        repeats = Label.objects.filter(version__in={each["version"] for each in labels})
        self._label_of = dict(repeats.values_list("version", "id"))

    def label(self, label: Label) -> Label:
        if (
            self._field_of.setdefault(label.id, label.field_id) != label.field_id
            or self._label_of.setdefault(label.version, label.id) != label.id
        ):
            raise IdTakenError
        _check_place(label)
        if label.verdict == Verdict.CONFIRMED and not label.class_name:
            raise InputError("A confirmed label needs a class.")
        names = (label.class_name, label.species, label.stage)
        for kind, name in zip(ClassKind, names, strict=True):
            if name and (label.id, kind, name) not in self._held:
                self._require(label.field, kind, name)
        return label

    def mark(self, mark: Mark) -> Mark:
        _check_place(mark)
        if mark.kind == MarkKind.SEARCHED:
            if mark.width is None or mark.class_name:
                raise InputError("A searched area has x, y, width and height, and no class.")
        elif mark.kind == MarkKind.COMPLETE or not mark.class_name:
            self._require(mark.field, ClassKind.CLASS, mark.class_name)
        return mark

    def _require(self, field: Field, kind: ClassKind, name: str) -> None:
        """A retired name passes: the label may have been made offline, before it was retired."""
        slide = field.session.slide
        names = [
            each.name for each in self._choices(slide.site_id, slide.assay) if each.kind == kind
        ]
        if name not in names:
            raise InputError(f"There is no {kind} {name!r}. Use one of: {', '.join(names)}.")


def _check_place(row: Label | Mark) -> None:
    given = {name for name in PLACE if getattr(row, name) is not None}
    if given not in (set(), {"x", "y"}, set(PLACE)):
        raise InputError("Give x and y, with both width and height for a box.")
    capture = row.field.capture
    if not capture:
        # An agent's findings arrive before their pixels, and can be judged from their crops.
        if isinstance(row, Label) and row.finding:
            return
        raise InputError(f"{row.field.name} has no pixels yet.")
    width, height = capture["width"], capture["height"]
    if not (0 <= (row.x or 0) <= width and 0 <= (row.y or 0) <= height):
        raise InputError(
            f"x={row.x:g}, y={row.y:g} is outside {row.field.name}, which is {width} × {height} "
            "pixels."
        )
