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
    model: type[Row], key: Mapping[str, Any], content: Mapping[str, Any], **extra: Any
) -> tuple[Row, bool]:
    """Create a row under a key that a client minted, or find it if this request is a repeat.

    A repeat has the same `content`, which must tie the row to a site. `extra` is not compared.
    """
    row, created = model._default_manager.get_or_create(**key, defaults={**content, **extra})
    if any(getattr(row, name) != value for name, value in content.items()):
        raise IdTakenError
    return row, created
