"""Base classes of the database's rows."""

import uuid
from collections.abc import Mapping
from typing import Any, TypeVar

from django.db import models
from django.utils import timezone

from backend.core.errors import IdTakenError


class Record(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        abstract = True


Row = TypeVar("Row", bound=models.Model)


def create_once(
    model: type[Row], *, id: uuid.UUID, defaults: Mapping[str, Any], **content: Any
) -> tuple[Row, bool]:
    """Create a row under an id that a client minted, or find it if this request is a repeat.

    A repeat has the same `content`, which must tie the row to a site. `defaults` may differ.
    """
    row, created = model._default_manager.get_or_create(id=id, defaults={**content, **defaults})
    if any(getattr(row, name) != value for name, value in content.items()):
        raise IdTakenError
    return row, created
