"""Labels as a browser loads and follows them."""

from typing import Any

from django.db.models import F, Max, QuerySet, TextField
from django.db.models.functions import Cast, NullIf

from backend.labels.marks import field_marks
from backend.labels.models import PLACE, Label
from backend.labels.versions import standing
from backend.slides.models import Field

_PLAIN_COLUMNS = ("class_name", "verdict", "species", "stage", "source", *PLACE)
# Read as text, since making a UUID of each would be half of the work.
_ID_COLUMNS = {
    "id": Cast("id", TextField()),
    "version": Cast(NullIf(F("version"), F("id")), TextField()),
    "finding": Cast("finding", TextField()),
}


def sides(labels: QuerySet[Label]) -> QuerySet[Label]:
    """The versions that nothing has replaced, deletions too."""
    return labels.filter(replaced=False).select_related("author").order_by("row")


def cursor_of(fields: QuerySet[Field]) -> int:
    return Label.objects.filter(field__in=fields).aggregate(last=Max("row"))["last"] or 0


def labelling(field: Field) -> dict[str, Any]:
    """In columns of plain values: a serializer would take seconds over 50,000 rows."""
    # Read first, so that whatever changes meanwhile is sent again rather than missed.
    cursor = cursor_of(Field.objects.filter(session__slide=field.session.slide_id))
    rows = (
        standing(field.labels.filter(in_conflict=False))
        .order_by("row")
        .values_list(*_PLAIN_COLUMNS, *_ID_COLUMNS.values(), "author__username")
    )
    names = (*_PLAIN_COLUMNS, *_ID_COLUMNS, "author")
    values = list(zip(*rows, strict=True)) or [()] * len(names)
    columns: dict[str, Any] = dict(zip(names, values, strict=True))
    for name in _ID_COLUMNS:
        columns[name] = [value and _with_dashes(value) for value in columns[name]]
    [marks] = field_marks(Field.objects.filter(id=field.id))
    return {"cursor": cursor, "columns": columns, **marks}


def _with_dashes(id: str) -> str:
    """SQLite keeps an id without them."""
    return id if "-" in id else f"{id[:8]}-{id[8:12]}-{id[12:16]}-{id[16:20]}-{id[20:]}"
