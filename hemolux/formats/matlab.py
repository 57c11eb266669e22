"""The numeric arrays of MAT files from version 5 to 7.

SciPy's reader crashes the whole process on one damaged type code, and can't read a region.
"""

import math
import struct
import zlib
from functools import partial
from pathlib import Path

import numpy as np

from hemolux.errors import InputError
from hemolux.formats.array_files import ReadArray, Variable, open_raw
from hemolux.formats.limits import check_unpacked_size
from hemolux.formats.pixels import RawArray, check_complete

_FILE_HEADER_BYTES = 128
_ARRAY_HEADER_BYTES = 1024  # Ample for the flags, the shape and a name of 63 characters.
_COMPRESSED = 15
_COMPLEX = 0x800
_CLASSES = dict(enumerate(["f8", "f4", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"], start=6))
# MATLAB stores an array in a narrower type than its class when the values fit.
_STORED_TYPES = {
    **dict(enumerate(["i1", "u1", "i2", "u2", "i4", "u4", "f4"], start=1)),
    **{9: "f8", 12: "i8", 13: "u8"},
}


def list_mat(path: Path, name: str) -> dict[str, Variable]:
    variables = {}
    with path.open("rb") as file:
        order = {b"IM": "<", b"MI": ">"}[file.read(_FILE_HEADER_BYTES)[-2:]]
        while tag := file.read(8):
            kind, size = struct.unpack(f"{order}II", tag)
            start = file.tell()
            check_complete(name, path, start + size)
            header = file.read(min(size, 4 * _ARRAY_HEADER_BYTES))
            file.seek(start + size)
            if kind == _COMPRESSED:
                header = zlib.decompressobj().decompress(header, _ARRAY_HEADER_BYTES)[8:]
            if not (array := _parse_array(header, order)):
                continue
            key, shape, dtype, stored, offset = array
            if kind == _COMPRESSED:
                raw = RawArray(path, 8 + offset, shape, stored, "F")
                opener = partial(_unpack, raw, start, size, name)
            else:
                raw = RawArray(path, start + offset, shape, stored, "F")
                opener = partial(open_raw, raw, name)
            variables[key] = Variable(shape, dtype, opener, is_matlab=True)
    return variables


def _parse_array(
    header: bytes, order: str
) -> tuple[str, tuple[int, ...], np.dtype, np.dtype, int] | None:
    """Name, shape, type, stored type and where the values start. `None` if it holds no numbers."""
    position = 0

    def next_element() -> tuple[int, int, int]:
        nonlocal position
        kind, size = struct.unpack_from(f"{order}II", header, position)
        if kind >> 16:  # Up to four bytes are kept inside the tag.
            position += 8
            return kind & 0xFFFF, position - 4, kind >> 16
        start = position + 8
        position = start + math.ceil(size / 8) * 8
        return kind, start, size

    (flags,) = struct.unpack_from(f"{order}I", header, next_element()[1])
    if flags & 0xFF not in _CLASSES:
        return None
    _, start, size = next_element()
    shape = struct.unpack_from(f"{order}{size // 4}I", header, start)
    _, start, size = next_element()
    key = header[start : start + size].decode()
    kind, start, size = next_element()
    if kind not in _STORED_TYPES:
        raise ValueError(f"{key} has no known type")
    stored = np.dtype(order + _STORED_TYPES[kind])
    if size != math.prod(shape) * stored.itemsize:
        raise ValueError(f"the size of {key} does not fit its shape")
    dtype = np.dtype("c16" if flags & _COMPLEX else _CLASSES[flags & 0xFF])
    return (key, shape, dtype, stored, start) if key else None  # MATLAB's own data have no name.


def _unpack(raw: RawArray, start: int, size: int, name: str) -> ReadArray:
    """`raw` places the values within the unpacked element."""
    check_unpacked_size(name, raw.end)
    unpacker = zlib.decompressobj()
    with raw.path.open("rb") as file:
        file.seek(start)
        content = unpacker.decompress(file.read(size), raw.end + 8)
    if not unpacker.eof:  # The checksum comes last.
        raise InputError(f"{name}: the file is truncated or damaged (an array has no end)")
    values = np.frombuffer(content, raw.dtype, math.prod(raw.shape), raw.offset)
    return values.reshape(raw.shape, order="F").__getitem__
