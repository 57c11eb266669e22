"""Which array of a file is the image, and which of its axes are rows, columns and frames."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hemolux.errors import InputError
from hemolux.formats.array_files import Variable
from hemolux.formats.pixels import LazyPixels, stack_planes
from hemolux.formats.setup import Setup
from hemolux.optics.capture import Capture

# A shorter axis counts frames, or the columns of a table, rather than pixels.
_SHORTEST_SIDE = 16
# A longer side is that of a field, rather than of a cut-out cell.
_LONGEST_CELL_SIDE = 128
# No camera's frame is this many times as wide as it is high.
_TIME_OVER_SIDE = 8
CELL_AXIS = "E"


def choose_array(
    variables: Mapping[str, Variable], name: str, setup: Setup, light_count: int
) -> tuple[Variable, str]:
    """The array that holds the pixels, and a letter for each of its axes."""
    variable = _choose_variable(variables, name, setup.variable)
    shape = variable.shape
    if setup.recording and not setup.axes and len(shape) == 3:
        is_time_last = variable.is_matlab or shape[2] > _TIME_OVER_SIDE * max(shape[:2])
        return variable, "YXT" if is_time_last else "TYX"
    axes = setup.axes or _evident_axes(variable, name, light_count)
    if len(shape) == 2:  # MATLAB drops the frame axis of a single frame.
        axes = "".join(axis for axis in axes if axis in "YX")
    if len(shape) == len(axes) - 1:  # Likewise a last axis that counts a single cell.
        axes = axes.removesuffix(CELL_AXIS)
    if len(axes) != len(shape):
        raise InputError(
            f'{name}: axes = "{axes}" needs one letter for each axis of the array, '
            f"which is {_spell(shape)}"
        )
    if "S" in axes and shape[axes.index("S")] != 3:
        raise InputError(
            f'{name}: S in axes = "{axes}" means red, green and blue, but the array is '
            f"{_spell(shape)}. Use C for frames."
        )
    return variable, axes


def open_array(variable: Variable, axes: str, name: str, *, is_recording: bool = False) -> Capture:
    shape = variable.shape
    if CELL_AXIS in axes:
        raise InputError(
            f"{name}: the array ({_spell(shape)}) holds {shape[axes.index(CELL_AXIS)]:,} cut-out "
            "cells, and is not one field. Such a file is for hemolux train, evaluate, compare and "
            "analyse --cells. If it is one field after all, set `axes` in setup.toml, without E."
        )
    row_axis, column_axis = axes.index("Y"), axes.index("X")
    # Frames are counted with the last of these axes running fastest.
    frame_axes = [n for n, axis in enumerate(axes) if axis not in "YX" and shape[n] > 1]
    count = math.prod(size for size, axis in zip(shape, axes, strict=True) if axis not in "YX")

    def read_block(frames: tuple[slice, ...], rows: slice, columns: slice) -> NDArray[Any]:
        key = dict(zip(frame_axes, frames, strict=False)) | {row_axis: rows, column_axis: columns}
        block = read_array(tuple(key.get(axis, slice(None)) for axis in range(len(shape))))
        block = np.moveaxis(block, (row_axis, column_axis), (-2, -1))
        return block.reshape(-1, *block.shape[-2:])

    def read_frame(index: int, rows: slice, columns: slice) -> NDArray[Any]:
        places = np.unravel_index(index, [shape[axis] for axis in frame_axes])
        return read_block(tuple(slice(int(n), int(n) + 1) for n in places), rows, columns)

    def read_run(frames: slice, rows: slice, columns: slice) -> NDArray[Any]:
        return read_block((frames,), rows, columns)

    read = stack_planes(read_frame) if len(frame_axes) > 1 else read_run
    size = (count, shape[row_axis], shape[column_axis])
    pixels = LazyPixels(name, size, variable.dtype, read, is_recording=is_recording)
    read_array = variable.open()  # Only now that the size and the type have been accepted.
    return Capture(pixels, is_colour="S" in axes and count == 3, name=name)


def _choose_variable(variables: Mapping[str, Variable], name: str, wanted: str | None) -> Variable:
    held = ", ".join(
        f"{key} ({_spell(variable.shape)} {variable.dtype.name})".lstrip()
        for key, variable in list(variables.items())[:12]
    )
    if wanted and "" not in variables:  # The one array of an NPY file has no name.
        if wanted.strip("/") not in variables:
            raise InputError(f'{name}: there is no variable "{wanted}". It holds {held or "none"}.')
        return variables[wanted.strip("/")]
    for side in (_SHORTEST_SIDE, 2):
        images = [
            variable
            for variable in variables.values()
            if not variable.dtype.hasobject and sum(size >= side for size in variable.shape) >= 2
        ]
        if len(images) == 1:
            return images[0]
        if images:
            raise InputError(
                f"{name}: several arrays could be the image: {held}. "
                "Name one with `variable` in setup.toml."
            )
    raise InputError(f"{name}: no array of numbers in it is an image. It holds {held or 'none'}.")


def _evident_axes(variable: Variable, name: str, light_count: int) -> str:
    long_axes = [axis for axis, size in enumerate(variable.shape) if size > 1]
    sizes = [variable.shape[axis] for axis in long_axes]
    letters = "YX" if len(sizes) == 2 else None
    if len(sizes) == 3:
        letters = _evident_stack_axes(sizes, variable, light_count)
    if len(sizes) == 4:
        letters = _evident_cell_axes(sizes, variable, light_count)
    if letters is None:
        raise InputError(
            f"{name}: the array is {_spell(variable.shape)}, and it is not clear which axes are "
            'rows (Y) and columns (X). Set `axes` in setup.toml: "CYX" has frames first, "YXC" '
            'has them last, "YXS" is a colour photograph, and "YXCE" has cut-out cells along E.'
        )
    known = dict(zip(long_axes, letters, strict=True))
    return "".join(known.get(axis, "C") for axis in range(len(variable.shape)))


def _evident_stack_axes(sizes: list[int], variable: Variable, light_count: int) -> str | None:
    first, middle, last = sizes
    if (first == light_count) != (last == light_count):
        return "CYX" if first == light_count else "YXC"
    if last == 3 and first > 3:
        # Only 8-bit values mark a photograph: other types are as likely to be three exposures.
        return "YXS" if variable.dtype == np.uint8 else None
    usual, unusual = ("YXC", "CYX") if variable.is_matlab else ("CYX", "YXC")
    usual_end, other_end = (last, first) if variable.is_matlab else (first, last)
    if usual_end < min(middle, other_end) or middle == other_end != usual_end:
        return usual
    return unusual if other_end < _SHORTEST_SIDE <= min(middle, usual_end) else None


def _evident_cell_axes(sizes: list[int], variable: Variable, light_count: int) -> str | None:
    """Cut-outs are small and square. The authors of paper 000 store rows × columns × N × cells."""
    layouts = [
        letters
        for row, letters in enumerate(["YXCE", "EYXC", "ECYX"])
        if _SHORTEST_SIDE <= sizes[row] == sizes[row + 1] <= _LONGEST_CELL_SIDE
    ]
    if not (len(layouts) == 1 or (variable.is_matlab and "YXCE" in layouts)):
        return None
    letters = layouts[0]
    frames, cells = (sizes[letters.index(axis)] for axis in "CE")
    if cells == light_count != frames:
        return letters.translate(str.maketrans("CE", "EC"))
    if frames == 3 != light_count:
        return letters.replace("C", "S") if variable.dtype == np.uint8 else None
    return letters


def _spell(shape: tuple[int, ...]) -> str:
    return " × ".join(map(str, shape)) or "1"
