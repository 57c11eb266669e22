"""JPEG, PNG, BMP and HEIC: one picture a file, decoded whole."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import BmpImagePlugin, ExifTags, Image, ImageFile, JpegImagePlugin, PngImagePlugin

from hemolux.errors import InputError
from hemolux.formats.pixels import LazyPixels
from hemolux.optics.capture import Capture


def open_jpeg(path: Path, name: str) -> Capture:
    return _open_with_pillow(JpegImagePlugin.JpegImageFile, path, name)


def open_png(path: Path, name: str) -> Capture:
    return _open_with_pillow(PngImagePlugin.PngImageFile, path, name)


def open_bmp(path: Path, name: str) -> Capture:
    return _open_with_pillow(BmpImagePlugin.BmpImageFile, path, name)


def open_heic(path: Path, name: str) -> Capture:
    import pillow_heif

    def open_header() -> Any:
        return pillow_heif.open_heif(path, convert_hdr_to_8bit=False)

    header = open_header()
    is_colour = header.mode.startswith("RGB")
    dtype = np.uint16 if ";16" in header.mode else np.uint8
    # libheif applies the container's own rotation, which the EXIF tag merely repeats.
    return _photo(name, header.size, dtype, is_colour, 1, lambda: np.array(open_header()))


def _open_with_pillow(plugin: type[ImageFile.ImageFile], path: Path, name: str) -> Capture:
    # Naming the plugin, unlike Image.open, leaves the size limit to us.
    with plugin(path) as header:
        if getattr(header, "is_animated", False):
            raise InputError(f"{name}: an animated PNG. Save a stack as TIFF or as one file each.")
        # The PNG plugin's own getexif decodes the whole picture.
        orientation = Image.Image.getexif(header).get(ExifTags.Base.Orientation, 1)
        raw_mode = str(header.tile[0].args)
        size, is_colour = header.size, _is_colour(header)

    if plugin is PngImagePlugin.PngImageFile and ";16" in raw_mode:
        import imagecodecs  # Pillow would cut colour to 8 bits.

        def decode_16_bits() -> NDArray[Any]:
            return imagecodecs.png_decode(path.read_bytes())

        return _photo(name, size, np.uint16, "RGB" in raw_mode, orientation, decode_16_bits)

    def decode() -> NDArray[Any]:
        mode = "RGB" if is_colour else "L"
        with plugin(path) as image:
            image.info.pop("transparency", None)
            return np.asarray(image if image.mode == mode else image.convert(mode))

    return _photo(name, size, np.uint8, is_colour, orientation, decode)


def _is_colour(header: Image.Image) -> bool:
    if header.mode == "P" and header.palette is not None:
        entries = np.frombuffer(bytes(header.palette.palette), np.uint8)
        entries = entries.reshape(-1, len(header.palette.rawmode or "RGB"))
        return bool((entries[:, 1:3] != entries[:, :1]).any())
    return header.mode not in ("1", "L", "LA")


def _photo(
    name: str,
    size: tuple[int, int],
    dtype: type[np.generic],
    is_colour: bool,
    orientation: int,
    decode: Callable[[], NDArray[Any]],
) -> Capture:
    def read(frames: slice, rows: slice, columns: slice) -> NDArray[Any]:
        # Alpha comes last, so no frame selects it.
        return np.moveaxis(np.atleast_3d(decode()), 2, 0)[frames, rows, columns]

    width, height = size
    pixels = LazyPixels(name, (3 if is_colour else 1, height, width), np.dtype(dtype), read)
    return Capture(pixels.upright(orientation), is_colour=is_colour, name=name)
