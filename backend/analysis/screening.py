"""Finding the fields of a slide that show the same ground."""

from dataclasses import asdict
from typing import Any

from backend.slides.models import Field
from hemolux.clinical.overlap import Ground, find_overlaps


def screen_field(
    field: Field, *, fingerprint: bytes, width: int, height: int, pixel_size_um: float | None
) -> None:
    """Call it before the field's analysis is kept, and outside any transaction.

    Each field shows itself before it looks at the others, so of two that arrive together at least
    one sees the other.
    """
    field.fingerprint = fingerprint
    field.screening = {"width": width, "height": height, "pixel_size_um": pixel_size_um}
    field.save(update_fields=["fingerprint", "screening"])
    match_field(field)


def match_field(field: Field) -> None:
    """Note under `overlaps`, by the other field's id, how this one lies on each of the others."""
    others = list(
        Field.objects.filter(session__slide=field.session.slide_id, screening__isnull=False)
        .exclude(id=field.id)
        .only("session", "fingerprint", "screening", "stage_x_um", "stage_y_um")
    )
    found = find_overlaps(_ground(field), [_ground(other) for other in others])
    overlaps = {str(others[index].id): asdict(overlap) for index, overlap in found.items()}
    field.screening = {**(field.screening or {}), "overlaps": overlaps}
    field.save(update_fields=["screening"])


def _ground(field: Field) -> Ground:
    screening: Any = field.screening
    x_um, y_um = field.stage_x_um, field.stage_y_um
    return Ground(
        screening["width"],
        screening["height"],
        bytes(field.fingerprint or b""),
        session=str(field.session_id),
        stage_um=None if x_um is None or y_um is None else (x_um, y_um),
        pixel_size_um=screening["pixel_size_um"],
    )
