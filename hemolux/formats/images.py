"""Open any supported image file, or a series of them, as a capture."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hemolux.errors import InputError
from hemolux.formats import array_files, matlab, photos
from hemolux.formats.arrays import choose_array, open_array
from hemolux.formats.limits import check_capture_size
from hemolux.formats.names import is_hidden, natural_order, suffix_of
from hemolux.formats.pixels import LazyPixels, reading, stack_planes
from hemolux.formats.setup import Setup
from hemolux.optics.capture import Capture, Light, Recording

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".heic", ".heif")
ARRAY_SUFFIXES = (".mat", ".npy", ".npz", ".h5", ".hdf5")
IMAGE_SUFFIXES = (*PHOTO_SUFFIXES, ".tif", ".tiff", *ARRAY_SUFFIXES)

# Phones and chat apps change a picture's format and keep its name, so the first bytes decide.
_PHOTO_SIGNATURES = {
    rb"\xff\xd8\xff": photos.open_jpeg,
    rb"\x89PNG": photos.open_png,
    rb"BM": photos.open_bmp,
    rb"....ftyp(hei|hev|mif1|msf1)": photos.open_heic,
}
_TIFF_SIGNATURE = rb"II[*+]\x00|MM\x00[*+]"
_ARRAY_SIGNATURES = {
    rb"\x93NUMPY": array_files.list_npy,
    rb"PK\x03\x04": array_files.list_npz,
    rb"MATLAB 5": matlab.list_mat,
    rb"MATLAB 7\.3|(.{512}|.{1024})?\x89HDF": array_files.list_hdf5,
}


def is_image_name(name: str) -> bool:
    return suffix_of(name) in IMAGE_SUFFIXES and not is_hidden(name)


def open_capture(
    path: str | Path,
    *,
    setup: Setup | None = None,
    lights: Sequence[Light] = (),
    name: str | None = None,
    exposures: int | None = None,
) -> Capture:
    """Open an image file, or a folder whose images are frames in natural order.

    `setup` overrides the optics that the file states. `name` is the user's name for the file.
    A file with as many frames as `exposures` may hold a pattern's exposures in place of a stack.
    Photographs are decoded at once. Stacks are read on demand, and a read that meets damage
    raises `InputError` as opening does.
    """
    path = Path(path)
    name = name or path.name or str(path)
    if path.is_dir():
        frames = natural_order(file.name for file in path.iterdir() if is_image_name(file.name))
        if not frames:
            raise InputError(f"{name}: the folder holds no images")
        files = [(f"{name}/{frame}", path / frame) for frame in frames]
        return open_frames(files, setup=setup, lights=lights, name=name)
    setup = setup or Setup()
    capture, is_photo = _open_header(path, name, setup, len(lights))
    if is_photo:
        capture = replace(capture, pixels=capture.read())
    if (capture.is_colour or capture.frames == exposures) and len(lights) != capture.frames:
        lights = ()  # They describe the stacks beside this file.
    return _described(capture, setup, lights)


def open_frames(
    files: Sequence[tuple[str, Path]],
    *,
    name: str,
    setup: Setup | None = None,
    lights: Sequence[Light] = (),
) -> Capture:
    """Open files of one frame each, given as (the user's name, path), as one capture."""
    setup = setup or Setup()
    check_capture_size(name, len(files), 1, 1)
    if len(files) == 1 and not lights:
        return replace(open_capture(files[0][1], setup=setup, name=files[0][0]), name=name)
    opened = [_open_header(path, file_name, setup, 0) for file_name, path in files]
    first = opened[0][0]
    for frame, _ in opened:
        if frame.frames > 1 and not frame.is_colour:
            raise InputError(
                f"{frame.name}: it has {frame.frames} frames, but each file of {name} must be one"
            )
        if (frame.height, frame.width, frame.dtype) != (first.height, first.width, first.dtype):
            raise InputError(
                f"{frame.name}: it is {frame.width} × {frame.height} {frame.dtype}, but "
                f"{first.name} is {first.width} × {first.height} {first.dtype}. "
                "The frames of a capture must be alike."
            )

    @lru_cache(maxsize=1)  # So that reading a frame tile by tile decodes it once.
    def decoded(index: int) -> NDArray[Any]:
        return _grey(opened[index][0].read(), files[index][0])

    def read_frame(index: int, rows: slice, columns: slice) -> NDArray[Any]:
        frame, is_photo = opened[index]
        if is_photo:
            # A copy, because a small view would keep the whole frame alive.
            return decoded(index)[:, rows, columns].copy()
        return _grey(frame.read(rows=rows, columns=columns), frame.name)

    shape = (len(files), first.height, first.width)
    pixels = LazyPixels(name, shape, first.dtype, stack_planes(read_frame))
    if first.is_colour:
        read_frame(0, slice(0, first.height), slice(0, first.width))  # Refuse true colour now.
    return _described(Capture(pixels, first.optics, name=name), setup, lights)


def upright_size(path: Path, name: str, setup: Setup, light_count: int) -> tuple[int, int]:
    header, _ = _open_header(path, name, setup, light_count)
    return header.width, header.height


def _grey(channels: NDArray[Any], name: str) -> NDArray[Any]:
    """Camera software often saves a grey frame as three equal channels."""
    if not all(np.array_equal(channel, channels[0]) for channel in channels[1:]):
        raise InputError(f"{name}: a colour photograph cannot be one frame of a stack")
    return channels[:1]


def _described(capture: Capture, setup: Setup, lights: Sequence[Light]) -> Capture:
    optics = Setup.of(capture.optics).overridden_by(setup).optics
    recording = Recording() if setup.recording else None
    return replace(
        capture, optics=optics, lights=tuple(lights) or capture.lights, recording=recording
    )


def _open_header(path: Path, name: str, setup: Setup, light_count: int) -> tuple[Capture, bool]:
    """A lazy capture, and whether it is a photograph, which any read decodes whole."""
    with reading(name):
        start = _first_bytes(path)
        if not start:
            raise InputError(f"{name}: the file is empty")
        if open_photo := _by_signature(_PHOTO_SIGNATURES, start):
            return open_photo(path, name), True
        if re.match(_TIFF_SIGNATURE, start):
            from hemolux.formats.tiff import open_tiff
            from hemolux.formats.tiff_recording import open_tiff_recording

            return (open_tiff_recording if setup.recording else open_tiff)(path, name), False
        if array := find_array(path, name, setup, light_count):
            return open_array(*array, name, is_recording=setup.recording), False
    raise InputError(
        f"{name}: the content is not an image that Hemolux reads "
        "(JPEG, PNG, BMP, HEIC, TIFF, MAT, NPY, NPZ or HDF5)"
    )


def find_array(
    path: Path, name: str, setup: Setup, light_count: int
) -> tuple[array_files.Variable, str] | None:
    """The array that holds the pixels and its axes, or `None` if this is no array file."""
    with reading(name):
        list_variables = _by_signature(_ARRAY_SIGNATURES, _first_bytes(path))
        return list_variables and choose_array(list_variables(path, name), name, setup, light_count)


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(2048)


def _by_signature(readers: Mapping[bytes, Any], start: bytes) -> Any:
    return next((reader for mark, reader in readers.items() if re.match(mark, start, re.S)), None)
