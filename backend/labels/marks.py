"""Which classes of a field are fully labelled, and which of its areas were searched."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import QuerySet

from backend.labels.models import PLACE, Completion, Mark, MarkKind
from backend.slides.models import Field

_GRID = 200


def add_marks(marks: Sequence[Mark]) -> None:
    """Add unsaved marks in order. A repeat is skipped, so it cannot undo a later mark."""
    known = set(
        Mark.objects.filter(id__in=[mark.id for mark in marks]).values_list("id", flat=True)
    )
    new = list({mark.id: mark for mark in marks if mark.id not in known}.values())
    Mark.objects.bulk_create(new)
    latest = {(mark.field_id, mark.class_name): mark for mark in new if mark.class_name}
    for mark in latest.values():
        if mark.kind == MarkKind.INCOMPLETE:
            Completion.objects.filter(field=mark.field, class_name=mark.class_name).delete()
    Completion.objects.bulk_create(
        (
            Completion(field=mark.field, class_name=mark.class_name, author=mark.author)
            for mark in latest.values()
            if mark.kind == MarkKind.COMPLETE
        ),
        ignore_conflicts=True,
    )


def field_marks(fields: QuerySet[Field]) -> list[dict[str, Any]]:
    complete: dict[UUID, list[str]] = defaultdict(list)
    for completion in Completion.objects.filter(field__in=fields).order_by("class_name"):
        complete[completion.field_id].append(completion.class_name)
    searched: dict[UUID, list[dict[str, Any]]] = defaultdict(list)
    areas = Mark.objects.filter(field__in=fields, kind=MarkKind.SEARCHED).order_by("row")
    for field_id, *place in areas.values_list("field", *PLACE):
        searched[field_id].append(dict(zip(PLACE, place, strict=True)))
    return [
        {
            "field": field_id,
            "complete_classes": complete[field_id],
            "searched": searched[field_id],
            "searched_share": _share(searched[field_id], capture) if capture else 0,
        }
        for field_id, capture in fields.values_list("id", "capture")
    ]


def _share(areas: list[dict[str, Any]], capture: dict[str, Any]) -> float:
    """Of the points of a grid, so that overlapping areas count once."""
    steps = (np.arange(_GRID) + 0.5) / _GRID
    covered = np.zeros((_GRID, _GRID), bool)
    for area in areas:
        rows = np.abs(steps * capture["height"] - area["y"]) <= area["height"] / 2
        columns = np.abs(steps * capture["width"] - area["x"]) <= area["width"] / 2
        covered |= rows[:, None] & columns
    return float(covered.mean())
