"""A recording as it is spooled and sent: runs of frames, each one lossless TIFF page."""

import io
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from hemolux.errors import InputError
from hemolux.formats.limits import check_frame_size
from hemolux.formats.pixels import LazyPixels, reading
from hemolux.optics.capture import Capture, Optics, Recording


def encode_run(frames: Sequence[NDArray[Any]]) -> bytes:
    """The frames lie one below the other, a strip each."""
    file = io.BytesIO()
    tifffile.imwrite(
        file,
        np.concatenate(frames),
        photometric="minisblack",
        rowsperstrip=len(frames[0]),
        compression="zstd",
        compressionargs={"level": 1},
        predictor=True,
        metadata=None,
    )
    return file.getvalue()


def open_runs(paths: Sequence[Path], optics: Optics, recording: Recording, name: str) -> Capture:
    counts, forms = [], set()
    for path in paths:
        with reading(name), tifffile.TiffFile(path) as tiff:
            page = tiff.pages.first
            check_frame_size(name, page.imagelength, page.imagewidth)
            counts.append(page.imagelength // page.rowsperstrip)
            forms.add((page.rowsperstrip, page.imagewidth, np.dtype(page.dtype)))
    height, width, dtype = forms.pop()
    if forms:
        raise InputError(f"{name}: its frames must all be of one size and type")
    starts = [0, *accumulate(counts)]

    def read(frames: slice, rows: slice, columns: slice) -> NDArray[Any]:
        first, last = (bisect_right(starts, at) - 1 for at in (frames.start, frames.stop - 1))
        runs = np.concatenate([tifffile.imread(path, key=0) for path in paths[first : last + 1]])
        wanted = slice(frames.start - starts[first], frames.stop - starts[first])
        return runs.reshape(-1, height, width)[wanted, rows, columns]

    pixels = LazyPixels(name, (starts[-1], height, width), dtype, read, is_recording=True)
    return Capture(pixels, optics, name=name, recording=recording)
