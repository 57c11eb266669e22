"""One capture from the files that users keep apart: colours, backgrounds and loose frames."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from hemolux.errors import InputError
from hemolux.formats.folder import find_fields
from hemolux.formats.images import open_frames
from hemolux.formats.pixels import LazyPixels, stack_planes
from hemolux.formats.setup import Setup
from hemolux.optics.capture import Capture, Light
from hemolux.reconstruct.files import is_reconstruction
from hemolux.reconstruct.hologram.settings import sample_frames
from hemolux.reconstruct.result import Method

Role = Literal["sample", "dark", "bright"]

_ROLE_BY_NAME: dict[Role, str] = {
    "bright": r"(bg|background|bright|flat)[\W_]*\d*",
    "dark": r"(df|dark)[\W_]*\d*",
}


def open_input(method: Method, paths: Sequence[str | Path], overrides: Setup) -> Capture:
    """Files and folders, with the setup.toml and frames.csv beside them."""
    plan = find_fields(paths, overrides=overrides)
    name = ", ".join(map(str, paths))
    if plan.problems:
        raise InputError(plan.problems[0][1])
    # The output of an earlier run often lies beside its input.
    fields = [field for field in plan.fields if not is_reconstruction(field.files[0][1])]
    if not fields:
        raise InputError(f"{name}: there is no raw image to reconstruct")
    if len(fields) == 1:
        return fields[0].open()
    if method == "hologram":
        roles = [role_by_name(field.name) for field in fields]
        if roles.count("sample") == 1:
            return with_backgrounds([field.open() for field in fields], roles)
        raise InputError(
            f"{name}: there are {roles.count('sample')} holograms. Name one of them, with any "
            "backgrounds (bg1, bg2, …) and dark frames (dark1, …)."
        )
    if not any(field.lights or "/" in field.name for field in fields):
        files = [file for field in fields for file in field.files]
        return open_frames(files, name=name, setup=fields[0].setup)
    if len(fields) == 3 and are_colours(stacks := [field.open() for field in fields]):
        return replace(join_colours(stacks), name=name)
    raise InputError(
        f"{name}: there are {len(fields):,} fields. Name one of them, or three stacks of one "
        "size that differ in wavelength_nm."
    )


def are_colours(stacks: Sequence[Capture]) -> bool:
    """Whether these are three LED stacks that differ only in their one wavelength."""
    wavelengths = [
        {light.wavelength_nm or stack.optics.wavelength_nm for light in stack.lights}
        for stack in stacks
    ]
    instruments = {
        (stack.height, stack.width, stack.optics.model_copy(update={"wavelength_nm": None}))
        for stack in stacks
    }
    return (
        [len(each) for each in wavelengths] == [1, 1, 1]
        and len(set.union(*wavelengths) - {None}) == 3
        and len(instruments) == 1
    )


def join_colours(stacks: Sequence[Capture]) -> Capture:
    frames = [
        (
            stack,
            frame,
            light.model_copy(
                update={"wavelength_nm": light.wavelength_nm or stack.optics.wavelength_nm}
            ),
        )
        for stack in stacks
        for frame, light in enumerate(stack.lights)
    ]
    joined = _joined(stacks[0], frames)
    return replace(joined, optics=joined.optics.model_copy(update={"wavelength_nm": None}))


def role_by_name(name: str) -> Role:
    stem = Path(name).stem.casefold()
    return next(
        (role for role, rule in _ROLE_BY_NAME.items() if re.fullmatch(rule, stem)), "sample"
    )


def with_backgrounds(captures: Sequence[Capture], roles: Sequence[Role]) -> Capture:
    hologram = captures[roles.index("sample")]
    # The hologram comes first, so that its frames keep their numbers.
    ordered = sorted(zip(captures, roles, strict=True), key=lambda pair: pair[1] != "sample")
    frames = [
        (capture, frame, Light(role=role))
        for capture, role in ordered
        for frame in sample_frames(replace(capture, optics=hologram.optics))
    ]
    return _joined(hologram, frames)


def _joined(main: Capture, frames: Sequence[tuple[Capture, int, Light]]) -> Capture:
    for other, _, _ in frames:
        if (other.height, other.width) != (main.height, main.width):
            raise InputError(
                f"{other.name}: it is {other.width} × {other.height}, but {main.name} is "
                f"{main.width} × {main.height}. They must be the same size."
            )
    dtype = np.result_type(*{capture.dtype for capture, _, _ in frames})

    def read_frame(index: int, rows: slice, columns: slice) -> NDArray[Any]:
        capture, frame, _ = frames[index]
        return capture.read(slice(frame, frame + 1), rows, columns).astype(dtype, copy=False)

    shape = (len(frames), main.height, main.width)
    pixels = LazyPixels(main.name, shape, dtype, stack_planes(read_frame))
    return Capture(pixels, main.optics, tuple(light for _, _, light in frames), name=main.name)
