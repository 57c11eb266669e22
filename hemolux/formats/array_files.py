"""The arrays in NPY, NPZ and HDF5 files, listed from their headers."""

import math
import struct
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from hemolux.errors import InputError
from hemolux.formats.limits import check_unpacked_size
from hemolux.formats.pixels import RawArray, check_complete

ReadArray = Callable[[tuple[int | slice, ...]], NDArray[Any]]


@dataclass(frozen=True)
class Variable:
    """One array of a file. Nothing is read or unpacked until `open` is called."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    open: Callable[[], ReadArray]
    is_matlab: bool = False


def list_npy(path: Path, name: str) -> dict[str, Variable]:
    with path.open("rb") as stream:
        raw = _read_npy_header(stream, path, 0)
    return {"": Variable(raw.shape, raw.dtype, partial(open_raw, raw, name))}


def list_npz(path: Path, name: str) -> dict[str, Variable]:
    variables = {}
    with zipfile.ZipFile(path) as archive, path.open("rb") as file:
        for member in archive.infolist():
            if not member.filename.endswith(".npy"):
                continue
            # A member's bytes follow its 30-byte local header, its name and its extra field.
            file.seek(member.header_offset + 26)
            start = member.header_offset + 30 + sum(struct.unpack("<HH", file.read(4)))
            with archive.open(member) as stream:
                raw = _read_npy_header(stream, path, start)
            key = member.filename.removesuffix(".npy")
            is_raw = member.compress_type == zipfile.ZIP_STORED
            opener = partial(open_raw, raw, name) if is_raw else partial(_unpack, raw, key, name)
            variables[key] = Variable(raw.shape, raw.dtype, opener)
    return variables


def _read_npy_header(stream: IO[bytes], path: Path, start: int) -> RawArray:
    npy = np.lib.format
    is_first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, is_fortran, dtype = read_header(stream)
    return RawArray(path, start + stream.tell(), shape, dtype, "F" if is_fortran else "C")


def open_raw(raw: RawArray, name: str) -> ReadArray:
    check_complete(name, raw.path, raw.end)
    return raw.__getitem__


def _unpack(raw: RawArray, key: str, name: str) -> ReadArray:
    check_unpacked_size(name, raw.end - raw.offset)
    with np.load(raw.path, allow_pickle=False) as archive:
        return archive[key].__getitem__


def list_hdf5(path: Path, name: str) -> dict[str, Variable]:
    """HDF5, and MAT 7.3, which is HDF5 with its axes in reverse."""
    import h5py

    def read(key: str, is_matlab: bool, index: tuple[int | slice, ...]) -> NDArray[Any]:
        with h5py.File(path, "r", locking=False) as file:
            return file[key][index[::-1]].T if is_matlab else file[key][index]

    def describe(key: str, dataset: Any) -> None:
        if not isinstance(dataset, h5py.Dataset) or not dataset.shape or key.startswith("#"):
            return
        is_elsewhere = dataset.is_virtual or dataset.external
        is_matlab = "MATLAB_class" in dataset.attrs
        chunk_bytes = math.prod(dataset.chunks or ()) * dataset.dtype.itemsize

        def open_dataset() -> ReadArray:
            if is_elsewhere:
                raise InputError(f"{name}: {key} is kept in other files. Save it in this one.")
            check_unpacked_size(name, chunk_bytes)
            return partial(read, key, is_matlab)

        shape = dataset.shape[::-1] if is_matlab else dataset.shape
        variables[key] = Variable(shape, dataset.dtype, open_dataset, is_matlab)

    variables: dict[str, Variable] = {}
    with h5py.File(path, "r", locking=False) as file:
        file.visititems(describe)  # Follows hard links only, so it never leaves the file.
    return variables
