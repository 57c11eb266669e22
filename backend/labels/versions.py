"""Adding labels, and reading the ones that stand."""

from collections.abc import Collection, Iterable
from dataclasses import asdict
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from backend.accounts.models import User
from backend.core.errors import ConflictError, IdTakenError
from backend.labels.models import Completion, Label
from backend.slides.models import Field
from hemolux import fields
from hemolux.formats.labels import check_labels
from hemolux.formats.ome_zarr import open_stored


def standing(labels: QuerySet[Label]) -> QuerySet[Label]:
    """The newest version of each label, unless that deletes it."""
    newer = Label.objects.filter(id=OuterRef("id"), version__gt=OuterRef("version"))
    return labels.filter(~Exists(newer), deleted=False)


def import_labels(
    field: Field, labels: Iterable[fields.Label], *, complete_classes: Collection[str], author: User
) -> None:
    Label.objects.bulk_create(
        Label(field=field, author=author, **asdict(label)) for label in labels
    )
    Completion.objects.bulk_create(
        Completion(field=field, class_name=name, author=author) for name in complete_classes
    )


def add_version(
    label: fields.Label, *, id: UUID, version: int, field: Field, author: User, deleted: bool
) -> tuple[Label, bool]:
    """Add the next version of a label, or find it if this is a repeat. Says whether it is new."""
    if not field.stored_at:
        raise ConflictError(f"{field.name} has no pixels yet.")
    check_labels([label], open_stored(field.capture_path))
    content = {**asdict(label), "field": field, "author": author, "deleted": deleted}
    with transaction.atomic():
        versions = Label.objects.filter(id=id)
        if versions.exclude(field=field).exists():
            raise IdTakenError
        if repeat := versions.filter(version=version, **content).first():
            return repeat, False
        expected = versions.count() + 1
        if version != expected:
            raise ConflictError(
                f"The next version of this label is {expected}, not {version}. "
                "Someone else may have changed it."
            )
        return Label.objects.create(id=id, version=version, **content), True
