"""A TIFF of any number of frames, read by runs of pages with no record kept of each."""

import weakref
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tifffile import TiffFile

from hemolux.errors import InputError
from hemolux.formats.limits import check_frame_size
from hemolux.formats.pixels import LazyPixels, RawArray, check_complete
from hemolux.formats.tiff import next_page_offset, open_alone, planes_behind_one_page
from hemolux.formats.tiff_optics import stated_description
from hemolux.optics.capture import Capture


def open_tiff_recording(path: Path, name: str) -> Capture:
    tiff = open_alone(path)
    try:
        capture = _open(tiff, path, name)
    except BaseException:
        tiff.close()
        raise
    # It stays open, since finding a page again means walking through all before it.
    weakref.finalize(capture.pixels, tiff.close)
    return capture


def _open(tiff: TiffFile, path: Path, name: str) -> Capture:
    count = len(tiff.pages)
    if not count or next_page_offset(tiff):
        raise InputError(f"{name}: the file is truncated: page {count + 1} is missing")
    first, last = tiff.pages.first, tiff.pages[-1].aspage()
    if len(first.shape) != 2 or first.dtype is None:
        raise InputError(f"{name}: a recording is a series of grey frames, and this is in colour")
    check_frame_size(name, *first.shape)
    check_complete(name, path, last.dataoffsets[-1] + last.databytecounts[-1])
    start = first.dataoffsets[0]
    is_one_block = first.is_final and last.dataoffsets[0] == start + (count - 1) * first.nbytes
    if is_one_block and count == 1:
        count = planes_behind_one_page(tiff, first)
    shape = (count, first.imagelength, first.imagewidth)
    raw = RawArray(path, start, shape, first.dtype.newbyteorder(tiff.byteorder))
    if is_one_block:
        check_complete(name, path, raw.end)

    def read(frames: slice, rows: slice, columns: slice) -> NDArray[Any]:
        if is_one_block:
            return raw[frames, rows, columns]
        pages = (tiff.pages[index] for index in range(frames.start, frames.stop))
        return np.stack([_alike(page, shape, name).asarray()[rows, columns] for page in pages])

    pixels = LazyPixels(name, shape, first.dtype, read, is_recording=True)
    return Capture(pixels, stated_description(tiff, first).optics, name=name)


def _alike(page: Any, shape: tuple[int, int, int], name: str) -> Any:
    if page.shape != shape[1:]:
        raise InputError(f"{name}: its frames are not all of one size")
    return page
