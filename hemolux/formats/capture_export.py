"""A capture as a stream of bytes, a piece at a time. Only its pixels, optics and lights go in."""

import io
import math
import tempfile
import uuid
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from hemolux.formats.tiff_optics import OwnDescription
from hemolux.optics.capture import Capture

_PIECE_BYTES = 4 << 20
# OME has no names for the others, and these hold them exactly, or as nearly as any can.
_OME_TYPES = {"float16": "float32", "int64": "float64", "uint64": "float64"}


def ome_tiff_pieces(capture: Capture) -> Iterator[bytes]:
    """Uncompressed, so that where each frame goes is known before any is read."""
    dtype = np.dtype(_OME_TYPES.get(capture.dtype.name, capture.dtype.name)).newbyteorder("<")
    metadata: dict[str, Any] = {
        "axes": "SYX" if capture.is_colour else "CYX",
        # The default would hold this machine's network address.
        "UUID": str(uuid.uuid4()),
        "Description": OwnDescription(optics=capture.optics, lights=capture.lights).model_dump_json(
            exclude_defaults=True
        ),
    }
    if size_um := capture.optics.pixel_size_um:
        metadata |= {"PhysicalSizeX": size_um, "PhysicalSizeY": size_um}
    with tempfile.TemporaryDirectory() as scratch:
        # A sparse file, with everything but the pixels.
        hollow = Path(scratch) / "empty.ome.tif"
        start, _ = tifffile.imwrite(  # type: ignore[misc]
            hollow,
            shape=capture.pixels.shape,
            dtype=dtype,
            byteorder="<",
            bigtiff=True,
            photometric="rgb" if capture.is_colour else "minisblack",
            planarconfig="separate" if capture.is_colour else None,
            metadata=metadata,
            returnoffset=True,
        )
        with hollow.open("rb") as file:
            head = file.read(start)
            file.seek(start + math.prod(capture.pixels.shape) * dtype.itemsize)
            tail = file.read()
    yield head
    step = max(_PIECE_BYTES // (capture.width * dtype.itemsize), 1)
    for frame in range(capture.frames):
        pixels = capture.read(slice(frame, frame + 1))[0]
        for top in range(0, capture.height, step):
            yield pixels[top : top + step].astype(dtype, copy=False).tobytes()
    yield tail


def ome_zarr_pieces(stored: Path) -> Iterator[bytes]:
    """A stored capture as a zip, which Zarr opens as it is or unpacked."""
    paths = sorted(
        (path for path in stored.rglob("*") if path.is_file()), key=lambda path: len(path.parts)
    )
    return zip_pieces((path.relative_to(stored).as_posix(), _file_pieces(path)) for path in paths)


def zip_pieces(
    members: Iterable[tuple[str, Iterable[bytes]]], compression: int = zipfile.ZIP_STORED
) -> Iterator[bytes]:
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", compression) as archive:
        for name, pieces in members:
            with archive.open(name, "w", force_zip64=True) as member:
                for piece in pieces:
                    member.write(piece)
                    yield pipe.take()
    yield pipe.take()


def _file_pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while piece := file.read(_PIECE_BYTES):
            yield piece


class _Pipe(io.RawIOBase):
    """It cannot seek, so zipfile writes each member once, from front to back."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, piece: Any) -> int:
        self._pieces.append(bytes(piece))
        return len(piece)

    def take(self) -> bytes:
        taken, self._pieces = b"".join(self._pieces), []
        return taken
