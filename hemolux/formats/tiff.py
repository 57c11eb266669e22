"""TIFF in all its dialects. The frames are the file's own pages, in the file's order."""

import math
import struct
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray
from tifffile import COMPRESSION, PHOTOMETRIC, TiffFile, TiffPage

from hemolux.errors import InputError
from hemolux.formats.limits import check_capture_size, check_unpacked_size
from hemolux.formats.pixels import LazyPixels, RawArray, check_complete, stack_planes
from hemolux.formats.tiff_optics import stated_description
from hemolux.optics.capture import EVERYTHING, Capture

# Gives a region of one page as separate samples × rows × columns × interleaved samples.
_ReadPage = Callable[[slice, slice], NDArray[Any]]
_ToFrames = Callable[[NDArray[Any]], NDArray[Any]]


def open_alone(path: Path) -> TiffFile:
    """These dialects' readers would look for companion files, which may be someone else's."""
    return TiffFile(path, is_mmstack=False, is_ndtiff=False, _multifile=False)


def open_tiff(path: Path, name: str) -> Capture:
    with open_alone(path) as tiff:
        pages = _full_size_pages(tiff, name)
        first = pages[0]
        readers = _page_readers(tiff, pages, path, name)
        to_frames, is_colour = _interpretation(tiff, first, name)
        stated = stated_description(tiff, first)
        orientation = int(first.tags.valueof("Orientation", 1))

    def read_plane(index: int, rows: slice, columns: slice) -> NDArray[Any]:
        samples = np.moveaxis(readers[index](rows, columns), 3, 1)
        return to_frames(samples.reshape(-1, *samples.shape[2:]))

    pixel = to_frames(np.zeros((first.samplesperpixel, 1, 1), first.dtype))
    shape = (len(readers) * len(pixel), first.imagelength, first.imagewidth)
    read = stack_planes(read_plane, frames_per_plane=len(pixel))
    pixels = LazyPixels(name, shape, pixel.dtype, read).upright(orientation)
    # Another program may have kept the description and dropped frames.
    lights = stated.lights if len(stated.lights) == shape[0] else ()
    return Capture(pixels, stated.optics, lights, is_colour and len(readers) == 1, name)


def _full_size_pages(tiff: TiffFile, name: str) -> list[TiffPage]:
    pages: list[TiffPage] = []
    for entry in tiff.pages:
        page = entry.aspage()
        if page.is_reduced or page.is_mask:
            continue
        pages.append(page)
        check_capture_size(name, len(pages), page.imagelength, page.imagewidth)
        first = pages[0]
        if (page.shaped, page.dtype) != (first.shaped, first.dtype):
            raise InputError(
                f"{name}: page {len(pages)} is {page.shape} {page.dtype}, but page 1 is "
                f"{first.shape} {first.dtype}. The frames of a capture must be alike."
            )
    if not pages or next_page_offset(tiff):
        raise InputError(f"{name}: the file is truncated: page {len(pages) + 1} is missing")
    if pages[0].dtype is None or pages[0].imagedepth > 1:
        raise InputError(f"{name}: an unsupported kind of TIFF. Save it as plain pages.")
    return pages


def next_page_offset(tiff: TiffFile) -> int:
    """Zero after the true last page. tifffile only logs a chain of pages that breaks off."""
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    return struct.unpack(tiff.tiff.offsetformat, tiff.filehandle.read(tiff.tiff.offsetsize))[0]


def _page_readers(tiff: TiffFile, pages: list[TiffPage], path: Path, name: str) -> list[_ReadPage]:
    readers: list[_ReadPage] = []
    for page in pages:
        if page.is_final:
            separate, _, height, width, interleaved = page.shaped
            dtype = np.dtype(page.dtype).newbyteorder(tiff.byteorder)
            raw = RawArray(path, page.dataoffsets[0], (separate, height, width, interleaved), dtype)
            count = planes_behind_one_page(tiff, page) if len(pages) == 1 else 1
            check_capture_size(name, count, height, width)
            step = raw.end - raw.offset
            check_complete(name, path, raw.offset + count * step)
            planes = (replace(raw, offset=raw.offset + index * step) for index in range(count))
            readers += [partial(_read_raw, plane) for plane in planes]
        else:
            ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))
            check_complete(name, path, max(ends))
            check_unpacked_size(name, math.prod(page.chunks) * np.dtype(page.dtype).itemsize)
            readers.append(partial(_read_segments, path, page, page.decode))
    return readers


def planes_behind_one_page(tiff: TiffFile, page: TiffPage) -> int:
    """MetaMorph, and ImageJ past 4 GB, describe the first plane and just append the others."""
    if tiff.is_ome:
        return 1
    if tiff.is_imagej:
        return int((tiff.imagej_metadata or {}).get("images", 1))
    return tiff.series[0].size // page.size if tiff.is_stk or tiff.is_shaped else 1


def _read_raw(plane: RawArray, rows: slice, columns: slice) -> NDArray[Any]:
    return plane[EVERYTHING, rows, columns]


def _read_segments(
    path: Path, page: TiffPage, decode: Callable[..., Any], rows: slice, columns: slice
) -> NDArray[Any]:
    """Decode only the strips or tiles that the region touches."""
    separate, _, height, width, interleaved = page.shaped
    tall, wide = (page.tilelength, page.tilewidth) if page.is_tiled else (page.rowsperstrip, width)
    grid = (separate, math.ceil(height / tall), math.ceil(width / wide))
    touched = np.arange(math.prod(grid)).reshape(grid)[
        :,
        rows.start // tall : math.ceil(rows.stop / tall),
        columns.start // wide : math.ceil(columns.stop / wide),
    ]
    shape = (separate, rows.stop - rows.start, columns.stop - columns.start, interleaved)
    region = np.empty(shape, page.dtype)
    with path.open("rb") as file:
        for index in touched.ravel().tolist():
            file.seek(page.dataoffsets[index])
            packed = file.read(page.databytecounts[index])
            if not packed or len(packed) < page.databytecounts[index]:
                raise EOFError(f"part of page {page.index + 1} is missing")
            segment, (sample, _, top, left, _), _ = decode(
                packed, index, jpegtables=page.jpegtables, jpegheader=page.jpegheader
            )
            y, x = max(top, rows.start), max(left, columns.start)
            part = segment[0, y - top : rows.stop - top, x - left : columns.stop - left]
            y, x = y - rows.start, x - columns.start
            region[sample, y : y + part.shape[0], x : x + part.shape[1]] = part
    return region


def _interpretation(tiff: TiffFile, page: TiffPage, name: str) -> tuple[_ToFrames, bool]:
    """How a page's samples become frames, and whether those are red, green and blue."""
    kind = page.photometric
    if kind == PHOTOMETRIC.RGB and tiff.is_shaped and page.shaped[0] == 4:
        # tifffile marks any array of four frames as RGBA unless it is told otherwise.
        return (lambda samples: samples), False
    is_jpeg = page.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG)
    if kind == PHOTOMETRIC.RGB or (kind == PHOTOMETRIC.YCBCR and is_jpeg):
        return (lambda samples: samples[:3]), True
    if kind == PHOTOMETRIC.SEPARATED and page.samplesperpixel >= 4:
        return _cmyk_to_rgb, True
    # In microscopy's dialects a palette or an inversion only says how to display measured values.
    if kind in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.CFA) or tiff.is_imagej or tiff.is_ome:
        alphas = sum(extra != tifffile.EXTRASAMPLE.UNSPECIFIED for extra in page.extrasamples)
        return (lambda samples: samples[: len(samples) - alphas]), False
    if kind == PHOTOMETRIC.MINISWHITE and np.dtype(page.dtype).kind in "bu":
        white = 2**page.bitspersample - 1
        return (lambda samples: samples[:1] ^ samples.dtype.type(white)), False
    if kind == PHOTOMETRIC.PALETTE and page.colormap is not None:
        palette = page.colormap
        if page.bitspersample <= 8:
            palette = (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)
        is_colour = bool((palette != palette[0]).any())
        palette = palette if is_colour else palette[:1]
        return (lambda samples: palette.take(samples[0], axis=1)), is_colour
    raise InputError(
        f"{name}: the TIFF colour space {getattr(kind, 'name', kind)} is not supported. "
        "Save it as RGB or grey."
    )


def _cmyk_to_rgb(inks: NDArray[Any]) -> NDArray[Any]:
    full = np.float32(np.iinfo(inks.dtype).max)
    return np.rint((full - inks[:3]) * (full - inks[3]) / full).astype(inks.dtype)
