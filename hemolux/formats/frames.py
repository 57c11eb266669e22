"""frames.csv: the light behind each frame."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from hemolux.errors import InputError
from hemolux.formats.tables import Table, describe_invalid
from hemolux.optics.capture import Light

_CHOICES = ("role", "mode")
_NUMBERS = ("na_x", "na_y", "wavelength_nm", "exposure_ms")


@dataclass(frozen=True, slots=True)
class FrameRow:
    """One frame. `file` and `field` are as typed, and empty in all rows or in none."""

    light: Light
    file: str
    field: str


def read_frames(path: str | Path, *, name: str | None = None) -> list[FrameRow]:
    name = name or Path(path).name
    table = Table(Path(path), name, texts=("file", "field", *_CHOICES), numbers=_NUMBERS)
    frames: list[FrameRow] = []
    for row in table:
        stated: dict[str, Any] = {key: row.word(key) or None for key in _CHOICES}
        stated |= {key: row.number(key) for key in _NUMBERS}
        if (stated["na_x"] is None) != (stated["na_y"] is None):
            raise row.error("na_x and na_y must be given together")
        try:
            light = Light(**{key: value for key, value in stated.items() if value is not None})
        except ValidationError as error:
            raise row.error(describe_invalid(error)) from error
        frame = FrameRow(light, row.text("file"), row.text("field"))
        if frame.field and not frame.file:
            raise row.error("a field groups files, so the row needs a file too")
        for column in ("file", "field"):
            if frames and bool(getattr(frame, column)) != bool(getattr(frames[0], column)):
                raise row.error(f"{column} must be given in every row or in none")
        frames.append(frame)
    if not frames:
        raise InputError(f"{name}: there are no rows under the header")
    return frames
