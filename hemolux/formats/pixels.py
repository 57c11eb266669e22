"""Pixels that stay on disk until they are read."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from hemolux.errors import HemoluxError, InputError
from hemolux.formats.limits import check_capture_size

# Takes frames, rows and columns as ascending, non-empty slices within the image.
ReadRegion = Callable[[slice, slice, slice], NDArray[Any]]

# EXIF orientation: whether to reverse the stored rows, reverse the stored columns, then transpose.
_TURNS = {
    2: (False, True, False),
    3: (True, True, False),
    4: (True, False, False),
    5: (False, False, True),
    6: (True, False, True),
    7: (True, True, True),
    8: (False, True, True),
}


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Report any failure of a decoder as a fault of the file called `name`."""
    try:
        yield
    except (HemoluxError, MemoryError):
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"{name}: cannot be read: {error.strerror or 'no such file'}") from error
    except Exception as error:  # Decoders raise nearly every type on damaged bytes.
        raise InputError(f"{name}: the file is truncated or damaged ({error})") from error


def pixel_type(name: str, stored: np.dtype[Any]) -> np.dtype[Any]:
    """The type in which stored values are handed out."""
    if stored.kind not in "buif":
        raise InputError(f"{name}: pixels must be real numbers, and these are {stored.name}")
    return np.dtype(np.uint8) if stored.kind == "b" else np.dtype(stored.name)


class LazyPixels:
    """Frames × rows × columns, within the limits, read on demand in native byte order."""

    def __init__(
        self,
        name: str,
        shape: tuple[int, int, int],
        dtype: np.dtype[Any],
        read: ReadRegion,
        *,
        is_recording: bool = False,
    ) -> None:
        check_capture_size(name, 1 if is_recording else shape[0], *shape[1:])
        self.name = name
        self.shape = shape
        self.dtype = pixel_type(name, dtype)
        self._read = read

    def __getitem__(self, key: tuple[slice, slice, slice], /) -> NDArray[Any]:
        frames, rows, columns = (range(n)[part] for part, n in zip(key, self.shape, strict=True))
        if frames and rows and columns and frames.step == rows.step == columns.step == 1:
            return self._region(frames, rows, columns)
        picked = np.empty((len(frames), len(rows), len(columns)), self.dtype)
        for place, frame in enumerate(frames if picked.size else ()):
            region = self._region(range(frame, frame + 1), rows, columns)
            picked[place] = region[0, :: rows.step, :: columns.step]
        return picked

    def _region(self, *wanted: range) -> NDArray[Any]:
        spans = [slice(min(part[0], part[-1]), max(part[0], part[-1]) + 1) for part in wanted]
        with reading(self.name):
            return self._read(*spans).astype(self.dtype, copy=False)

    def upright(self, orientation: int) -> "LazyPixels":
        """Apply an EXIF orientation. Values other than 2 to 8 mean upright already."""
        if orientation not in _TURNS:
            return self
        reverse_rows, reverse_columns, transpose = _TURNS[orientation]
        count, height, width = self.shape

        def read(frames: slice, rows: slice, columns: slice) -> NDArray[Any]:
            if transpose:
                rows, columns = columns, rows
            if reverse_rows:
                rows = slice(height - rows.stop, height - rows.start)
            if reverse_columns:
                columns = slice(width - columns.stop, width - columns.start)
            region = self._read(frames, rows, columns)
            region = region[:, :: -1 if reverse_rows else 1, :: -1 if reverse_columns else 1]
            return region.swapaxes(1, 2) if transpose else region

        shape = (count, width, height) if transpose else self.shape
        return LazyPixels(self.name, shape, self.dtype, read)


def stack_planes(
    read_plane: Callable[[int, slice, slice], NDArray[Any]], *, frames_per_plane: int = 1
) -> ReadRegion:
    """Read regions from planes that are each decoded in one piece, as frames × rows × columns."""

    def read(frames: slice, rows: slice, columns: slice) -> NDArray[Any]:
        region: NDArray[Any] | None = None
        filled, count = 0, frames.stop - frames.start
        while filled < count:
            plane, first = divmod(frames.start + filled, frames_per_plane)
            part = read_plane(plane, rows, columns)[first : first + count - filled]
            if len(part) == count:
                return part
            if region is None:
                region = np.empty((count, *part.shape[1:]), part.dtype.name)
            region[filled : filled + len(part)] = part
            filled += len(part)
        assert region is not None
        return region

    return read


@dataclass(frozen=True)
class RawArray:
    """An uncompressed array inside a file.

    It is mapped for one read at a time, so that neither a descriptor nor the pages stay held.
    """

    path: Path
    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    order: Literal["C", "F"] = "C"

    @property
    def end(self) -> int:
        return self.offset + math.prod(self.shape) * self.dtype.itemsize

    def __getitem__(self, key: tuple[int | slice, ...]) -> NDArray[Any]:
        mapped = np.memmap(self.path, self.dtype, "r", self.offset, self.shape, self.order)
        return np.array(mapped[key], self.dtype.name)


def check_complete(name: str, path: Path, end: int) -> None:
    """Refuse a file that stops before the byte at which its header says that the pixels end."""
    size = path.stat().st_size
    if size < end:
        raise InputError(f"{name}: the file is truncated: it has {size:,} of {end:,} bytes")
