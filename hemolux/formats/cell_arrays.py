"""Arrays of cut-out cells, such as the 28 × 28 × N × cells of paper 000's authors."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hemolux.errors import InputError
from hemolux.formats.array_files import Variable
from hemolux.formats.arrays import CELL_AXIS
from hemolux.formats.images import ARRAY_SUFFIXES, find_array
from hemolux.formats.limits import MAX_CELLS, MAX_UNPACKED_BYTES, check_capture_size
from hemolux.formats.names import suffix_of
from hemolux.formats.pixels import pixel_type, reading
from hemolux.formats.setup import Setup


@dataclass(frozen=True, eq=False)
class CellArray:
    """The file is read when the first cell is asked for, and kept for the others."""

    name: str
    variable: Variable
    axes: str

    def __post_init__(self) -> None:
        pixel_type(self.name, self.variable.dtype)
        check_capture_size(self.name, *self._cell_shape)
        size_bytes = math.prod(self.variable.shape) * self.variable.dtype.itemsize
        if not size_bytes:
            raise InputError(f"{self.name}: the array of cells is empty")
        if len(self) > MAX_CELLS or size_bytes > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{self.name}: too large: an array of cells may hold {MAX_CELLS:,} cells and "
                f"{MAX_UNPACKED_BYTES >> 30} GiB. Split it into several files."
            )

    def __len__(self) -> int:
        return self.variable.shape[self.axes.index(CELL_AXIS)]

    def __getitem__(self, index: int) -> NDArray[Any]:
        """One cell, as frames × rows × columns."""
        dtype = pixel_type(self.name, self.variable.dtype)
        return np.ascontiguousarray(self._cells[index], dtype).reshape(self._cell_shape)

    @property
    def is_colour(self) -> bool:
        return "S" in self.axes and self._cell_shape[0] == 3

    @property
    def _cell_shape(self) -> tuple[int, int, int]:
        sizes = list(zip(self.axes, self.variable.shape, strict=True))
        frames = math.prod(size for axis, size in sizes if axis not in ("Y", "X", CELL_AXIS))
        return frames, dict(sizes)["Y"], dict(sizes)["X"]

    @cached_property
    def _cells(self) -> NDArray[Any]:
        with reading(self.name):
            whole = self.variable.open()((slice(None),) * len(self.axes))
        return np.moveaxis(whole, [self.axes.index(a) for a in (CELL_AXIS, "Y", "X")], [0, -2, -1])


def find_cell_array(path: Path, name: str, setup: Setup, light_count: int) -> CellArray | None:
    """`None` for any other image. Only the header is read."""
    if suffix_of(name) not in ARRAY_SUFFIXES:
        return None
    array = find_array(path, name, setup, light_count)
    return CellArray(name, *array) if array and CELL_AXIS in array[1] else None
