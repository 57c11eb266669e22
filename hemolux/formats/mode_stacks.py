"""A field saved as a stack for each mode, under names that end in _T, _R and _S."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from hemolux.errors import InputError
from hemolux.formats.images import PHOTO_SUFFIXES, open_capture
from hemolux.formats.names import suffix_of
from hemolux.formats.pixels import LazyPixels, stack_planes
from hemolux.formats.setup import Setup
from hemolux.optics.bands import MODES, WAVELENGTHS_NM, Mode
from hemolux.optics.capture import Capture, Light

_ROLES = ("sample", "dark", "bright")
_NAME = re.compile(r"(?:(?P<field>.*?)_)??(?:(?P<role>dark|bright)_)?(?P<mode>[trs])", re.I)


@dataclass(frozen=True)
class ModeStack:
    """`light` has the role and the mode that the file's name gives."""

    name: str
    light: Light


def group_mode_stacks(names: Iterable[str]) -> dict[str, list[ModeStack]]:
    """By field, such as `a` for a_T.tif, a_S.tif, a_dark_T.tif and the folder's bright_S.tif.

    A stack with no companion is left out, since its name may end so by chance.
    """
    found: dict[tuple[str, str], dict[tuple[str, Mode], str]] = defaultdict(dict)
    titles: dict[tuple[str, str], str] = {}
    for name in names:
        folder, base = posixpath.split(name)
        parts = _NAME.fullmatch(posixpath.splitext(base)[0])
        if parts and (parts["field"] or parts["role"]) and suffix_of(name) not in PHOTO_SUFFIXES:
            key = folder, (parts["field"] or "").casefold()
            titles.setdefault(key, posixpath.join(folder, parts["field"] or ""))
            mode = MODES["trs".index(parts["mode"].lower())]
            found[key].setdefault(((parts["role"] or "sample").lower(), mode), name)
    fields = {}
    for (folder, field), own in found.items():
        files = found.get((folder, ""), {}) | own
        stacks = [
            ModeStack(files[role, mode], Light.model_validate({"role": role, "mode": mode}))
            for role in _ROLES
            for mode in MODES
            if (role, mode) in files and ("sample", mode) in files
        ]
        if len(stacks) > 1:
            fields[titles[folder, field]] = stacks
    return fields


def open_mode_stacks(
    stacks: Sequence[tuple[ModeStack, Path]], *, name: str, setup: Setup, rows: Sequence[Light]
) -> Capture:
    """`rows` are those of a frames.csv with no `file`. Without one, the LEDs are paper 002's."""
    parts = [open_capture(path, setup=setup, name=stack.name) for stack, path in stacks]
    first = parts[0]
    lights: list[Light] = []
    for (stack, _), part in zip(stacks, parts, strict=True):
        if (part.height, part.width, part.dtype) != (first.height, first.width, first.dtype):
            raise InputError(
                f"{part.name}: it is {part.width} × {part.height} {part.dtype}, but {first.name} "
                f"is {first.width} × {first.height} {first.dtype}. A field's stacks must be alike."
            )
        lights += _lights_of(stack, part.frames, rows)
    frames = [(part, frame) for part in parts for frame in range(part.frames)]

    def read_frame(index: int, down: slice, across: slice) -> NDArray[Any]:
        part, frame = frames[index]
        return part.read(slice(frame, frame + 1), down, across)

    shape = (len(frames), first.height, first.width)
    pixels = LazyPixels(name, shape, first.dtype, stack_planes(read_frame))
    return Capture(pixels, first.optics, tuple(lights), name=name)


def _lights_of(stack: ModeStack, frames: int, rows: Sequence[Light]) -> list[Light]:
    """Rows that name no other mode describe the stack of every mode."""
    role, mode = stack.light.role, stack.light.mode
    if any(row.mode != "transmission" for row in rows):
        rows = [row for row in rows if row.mode == mode]
    elif not rows:
        rows = [Light(wavelength_nm=wavelength_nm) for wavelength_nm in WAVELENGTHS_NM]
    if role == "dark" and frames == 1 and len(rows) > 1:
        return [stack.light]
    samples = [row for row in rows if row.role == "sample"]
    # A stack of samples may hold its references too, where the rows say so.
    described = rows if role == "sample" and len(rows) == frames else samples
    if len(described) != frames:
        wavelengths = ", ".join(f"{row.wavelength_nm or 0:g}" for row in samples) or "no"
        raise InputError(
            f"{stack.name}: it has {frames} frames, but {mode} has {len(samples)} bands "
            f"({wavelengths} nm). Add the missing frames, or list this stack's in frames.csv."
        )
    changes = {"mode": mode} | ({} if role == "sample" else {"role": role})
    return [row.model_copy(update=changes) for row in described]
