"""Adding versions of labels, so that none is ever overwritten unseen."""

import copy
import uuid
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from backend.accounts.access import member_sites
from backend.accounts.models import Role, User
from backend.labels.marks import add_marks
from backend.labels.models import CONTENT, PLACE, Label, LabelSource, Mark, MarkKind, Verdict
from backend.slides.models import Field, Slide
from hemolux import fields


def standing(labels: QuerySet[Label]) -> QuerySet[Label]:
    """One row for each label that is not deleted, whatever its verdict."""
    return labels.filter(stands=True)


def lock_slides(ids: Iterable[UUID]) -> None:
    """Writers to a slide take turns, so its rows are committed in the order of their numbers."""
    list(Slide.objects.select_for_update().filter(id__in=ids).order_by("id").values_list("id"))


def _insert(labels: Iterable[fields.Label], like: Label) -> None:
    """First versions, alike but for what a file says. A model for each would take far longer."""
    database = transaction.get_connection()
    columns = [column for column in Label._meta.concrete_fields if not column.primary_key]
    shared = {
        column.name: column.get_db_prep_save(getattr(like, column.attname), database)
        for column in columns
    }
    id_column = Label._meta.get_field("id")

    def row(label: fields.Label) -> tuple[Any, ...]:
        values = shared | {name: getattr(label, name, "") for name in (*PLACE, "species", "stage")}
        values["id"] = values["version"] = id_column.get_db_prep_save(uuid.uuid4(), database)
        # Files have one column for both, so there a verdict takes the place of the class.
        is_verdict = label.class_name in (fields.UNSURE, fields.ARTEFACT)
        values["verdict" if is_verdict else "class_name"] = label.class_name
        return tuple(values.values())

    names = ", ".join(database.ops.quote_name(str(column.column)) for column in columns)
    slots = ", ".join(["%s"] * len(columns))
    with database.cursor() as cursor:
        statement = f"INSERT INTO {Label._meta.db_table} ({names}) VALUES ({slots})"
        cursor.executemany(statement, map(row, labels))


@transaction.atomic
def import_labels(
    field: Field, labels: Iterable[fields.Label], *, complete_classes: Collection[str], author: User
) -> None:
    lock_slides([field.session.slide_id])
    by_expert = member_sites(author, Role.EXPERT).filter(id=field.session.slide.site_id).exists()
    source = LabelSource.IMPORTED
    _insert(labels, Label(field=field, author=author, by_expert=by_expert, source=source))
    add_marks(
        [
            Mark(field=field, kind=MarkKind.COMPLETE, class_name=name, author=author)
            for name in sorted(complete_classes)
            if name not in Verdict.values
        ]
    )


def add_versions(changes: Sequence[tuple[Label, Collection[UUID]]]) -> Mapping[UUID, bool]:
    """Add unsaved versions in order, each with the versions that its author had seen.

    One that is there already is skipped. Gives, for each version, whether its label is now in
    conflict. The caller holds the slides' locks.
    """
    sides: dict[UUID, list[Label]] = defaultdict(list)
    stored = list(Label.objects.filter(id__in={new.id for new, _ in changes}, replaced=False))
    for side in stored:
        sides[side.id].append(side)
    repeats = Label.objects.filter(version__in=[new.version for new, _ in changes])
    known = set(repeats.values_list("version", flat=True))
    added = []
    for new, bases in changes:
        if new.version not in known:
            known.add(new.version)
            before = sides[new.id]
            sides[new.id] = _take_sides(before, new, bases)
            added.append(new)
            if any(_is_seconded(side, new, bases) for side in before):
                # Neither author has seen this version, so neither can change it over the other.
                joint = copy.copy(new)
                joint.version = uuid.uuid5(new.version, "agreed")
                sides[new.id] = _take_sides(sides[new.id], joint, [new.version])
                added.append(joint)
    Label.objects.bulk_update(stored, ["replaced", "in_conflict", "stands"])
    Label.objects.bulk_create(added)
    return {new.version: len(sides[new.id]) > 1 for new, _ in changes}


def _is_seconded(side: Label, new: Label, bases: Collection[UUID]) -> bool:
    """Whether `new` has replaced a colleague's word only by saying the same, unaware of it."""
    is_unseen = side.version not in bases and side.author_id != new.author_id
    return side.replaced and is_unseen and not side.deleted


def _take_sides(before: list[Label], new: Label, bases: Collection[UUID]) -> list[Label]:
    """Set the flags of a label's sides for the arrival of `new`, and give those that remain."""
    for side in before:
        agrees = (side.deleted and (new.deleted or not bases)) or all(
            getattr(side, name) == getattr(new, name) for name in CONTENT
        )
        side.replaced = agrees or side.version in bases
    after = [*(side for side in before if not side.replaced), new]
    first = next((side for side in after if not side.deleted), None)
    for side in (*before, new):
        side.in_conflict = len(after) > 1 and not side.replaced
        side.stands = side is first
    return after
