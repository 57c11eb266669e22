"""setup.toml: the optics of a folder, and how to read its array files."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError, ValidationInfo, field_validator

from hemolux.errors import InputError
from hemolux.formats.limits import MAX_SETUP_BYTES
from hemolux.formats.tables import as_word, describe_invalid, open_text, plain_key
from hemolux.optics.capture import Optics


class Setup(Optics):
    """Optics, which array of a MAT, NPZ or HDF5 file is the image, and what labels mean."""

    variable: str | None = Field(None, description="Name of the array that holds the image")
    axes: str | None = Field(
        None,
        description="A letter for each axis: Y rows, X columns, S colour, E cells, others frames",
    )
    recording: bool = Field(False, description="Frames follow in time, and may be any number")
    rename_classes: str | None = Field(
        None, description='For the labels, as in "RBC=uninfected,WBC=". No name leaves one out.'
    )

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_true_and_false(cls, value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, bool) and info.field_name not in ("simulated", "recording"):
            raise ValueError("it cannot be true or false")
        return value

    @field_validator("values", mode="before")
    @classmethod
    def _fold_case(cls, value: Any) -> Any:
        return value.strip().casefold() if isinstance(value, str) else value

    @field_validator("axes")
    @classmethod
    def _check_axes(cls, axes: str | None) -> str | None:
        if not axes:
            return None
        axes = axes.strip().upper()
        if not re.fullmatch("[A-Z]+", axes) or not axes.count("Y") == axes.count("X") == 1:
            raise ValueError('it needs a letter for each axis, with one Y and one X, as in "YXC"')
        if axes.count("E") > 1:
            raise ValueError("only one axis can be E, which counts cut-out cells")
        return axes

    @field_validator("rename_classes")
    @classmethod
    def _check_renaming(cls, typed: str | None) -> str | None:
        _new_names(typed)
        return typed

    @property
    def new_class_names(self) -> dict[str, str]:
        return _new_names(self.rename_classes)

    @field_validator("distance_um")
    @classmethod
    def _order_range(cls, distance: Any) -> Any:
        return tuple(sorted(distance)) if isinstance(distance, tuple) else distance

    @classmethod
    def of(cls, optics: Optics) -> Self:
        return cls(**_stated(optics))

    @property
    def optics(self) -> Optics:
        return Optics(**{k: v for k, v in _stated(self).items() if k in Optics.model_fields})

    def overridden_by(self, other: "Setup | None") -> Self:
        """These settings, with the values that `other` sets in their place."""
        return self if other is None else self.model_copy(update=_stated(other))


def _new_names(typed: str | None) -> dict[str, str]:
    pairs = [pair.split("=") for pair in (typed or "").split(",") if pair.strip()]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError('it needs pairs such as "RBC=uninfected,WBC="')
    return {as_word(old): as_word(new) for old, new in pairs}


def _stated(optics: Optics) -> dict[str, Any]:
    return optics.model_dump(exclude_unset=True, exclude_none=True)


def read_setup(path: str | Path, *, name: str | None = None) -> Setup:
    name = name or Path(path).name
    with open_text(Path(path), name, max_bytes=MAX_SETUP_BYTES) as stream:
        # Text pasted from a page brings no-break spaces, which TOML does not allow.
        text = "\n".join(stream.read().replace("\xa0", " ").splitlines())
    try:
        entries = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{name}: not valid TOML: {error}. Write one setting a line, as in "
            'pixel_size_um = 0.25 or values = "amplitude".'
        ) from error
    settings: dict[str, Any] = {}
    for typed, value in entries.items():
        key = plain_key(typed)
        if key not in Setup.model_fields:
            close = difflib.get_close_matches(key, Setup.model_fields, n=1)
            known = ", ".join(Setup.model_fields)
            hint = f"Did you mean {close[0]}?" if close else f"The settings are {known}."
            raise InputError(f'{name}: "{typed}" is not a setting. {hint}')
        if key in settings:
            raise InputError(f"{name}: {key} is set twice")
        settings[key] = value
    try:
        return Setup(**settings)
    except ValidationError as error:
        raise InputError(f"{name}: {describe_invalid(error)}") from error
