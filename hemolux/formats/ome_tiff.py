"""Writing computed pictures as tiled OME-TIFF, a tile at a time."""

import math
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import tifffile
from numpy.typing import NDArray

from hemolux.formats.pixels import reading

# Takes rows and columns, and gives colours × rows × columns.
ReadPart = Callable[[slice, slice], NDArray[np.float32]]

TILE_PIXELS = 256
_LARGEST_PLAIN_TIFF_BYTES = 3 << 30


def write_channels(
    path: Path,
    channels: Mapping[str, ReadPart],
    *,
    shape: tuple[int, ...],
    pixel_size_um: float,
    description: str,
) -> None:
    """Write named float32 channels of colours × rows × columns, whole or not at all."""
    colours, height, width = shape

    def tiles() -> Iterator[NDArray[np.float32]]:
        for read in channels.values():
            for top in range(0, height, TILE_PIXELS):
                for left in range(0, width, TILE_PIXELS):
                    part = read(slice(top, top + TILE_PIXELS), slice(left, left + TILE_PIXELS))
                    yield np.moveaxis(part, 0, -1).astype(np.float32, order="C")

    samples = (colours,) if colours > 1 else ()
    with tempfile.TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as scratch:
        written = Path(scratch) / path.name
        tifffile.imwrite(
            written,
            tiles(),
            shape=(len(channels), height, width, *samples),
            dtype=np.float32,
            tile=(TILE_PIXELS, TILE_PIXELS),
            photometric="rgb" if colours == 3 else "minisblack",
            planarconfig="contig" if samples else None,
            bigtiff=4 * len(channels) * math.prod(shape) > _LARGEST_PLAIN_TIFF_BYTES,
            ome=True,
            metadata={
                "axes": "CYXS" if samples else "CYX",
                "Description": description,
                "Channel": {"Name": list(channels)},
                "PhysicalSizeX": pixel_size_um,
                "PhysicalSizeY": pixel_size_um,
            },
        )
        written.replace(path)


def channel_names(path: Path) -> tuple[str, ...]:
    """None at all for a file that is not OME-TIFF."""
    not_ome = suppress(tifffile.TiffFileError, ElementTree.ParseError)
    with reading(path.name), not_ome, tifffile.TiffFile(path) as tiff:
        ome = ElementTree.fromstring(tiff.ome_metadata or "")
        return tuple(channel.get("Name", "") for channel in ome.iterfind(".//{*}Channel"))
    return ()
