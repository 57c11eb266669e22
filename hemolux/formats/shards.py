"""Reading a stored capture's shards directly: zarr spends longer on a chunk than zstd does."""

import math
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_INDEX_ENTRY = np.dtype([("offset", "<u8"), ("length", "<u8")])
_INDEX_CHECKSUM_BYTES = 4


def read_shard(
    path: Path, shape: tuple[int, int], chunk_pixels: int, top: int, left: int, out: NDArray[Any]
) -> None:
    """Fill `out` from row `top` and column `left` of a frame of `shape` in square zstd chunks."""
    from imagecodecs import zstd_decode

    grid = [math.ceil(side / chunk_pixels) for side in shape]
    index_bytes = math.prod(grid) * _INDEX_ENTRY.itemsize
    stored = out.dtype.newbyteorder("<")
    with path.open("rb", buffering=0) as shard:
        shard.seek(-index_bytes - _INDEX_CHECKSUM_BYTES, os.SEEK_END)
        end = shard.tell()
        index = np.frombuffer(shard.read(index_bytes), _INDEX_ENTRY).reshape(grid)
        for row, chunk_rows, rows in _overlaps(top, out.shape[0], chunk_pixels):
            for column, chunk_columns, columns in _overlaps(left, out.shape[1], chunk_pixels):
                offset, length = index[row, column].item()
                if offset + length > end:
                    raise EOFError("a chunk lies past the end of its shard")
                shard.seek(offset)
                chunk = np.frombuffer(zstd_decode(shard.read(length)), stored)
                out[rows, columns] = chunk.reshape(chunk_pixels, -1)[chunk_rows, chunk_columns]


def _overlaps(start: int, length: int, chunk_pixels: int) -> list[tuple[int, slice, slice]]:
    """Each chunk that a span meets, with their shared part as the chunk and the span count it."""
    overlaps = []
    for chunk in range(start // chunk_pixels, math.ceil((start + length) / chunk_pixels)):
        origin = chunk * chunk_pixels
        low, high = max(start, origin), min(start + length, origin + chunk_pixels)
        overlaps.append(
            (chunk, slice(low - origin, high - origin), slice(low - start, high - start))
        )
    return overlaps
