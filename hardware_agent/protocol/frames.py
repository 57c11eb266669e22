"""A frame as it is spooled and sent: a lossless TIFF that records the light that made it."""

import io
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from hemolux.errors import InputError
from hemolux.formats.pixels import LazyPixels, reading, stack_planes
from hemolux.optics.capture import Capture, Optics
from hemolux.optics.correction import FrameRecord

SUFFIX = ".tif"


def frame_name(index: int, record: FrameRecord) -> str:
    """Such as `0012_na+0.120-0.040_530nm.tif`. The file itself lists every source's level."""
    light = record.light
    is_one_led = light.na_x is not None and light.na_y is not None
    parts = [
        f"{index:04}",
        light.role if light.role != "sample" else "",
        f"na{light.na_x:+.3f}{light.na_y:+.3f}" if is_one_led else f"{len(record.drive)}-sources",
        f"{light.wavelength_nm:.0f}nm" if light.wavelength_nm else "",
    ]
    return "_".join(filter(None, parts)) + SUFFIX


def encode_frame(pixels: NDArray[Any], record: FrameRecord) -> bytes:
    file = io.BytesIO()
    tifffile.imwrite(
        file,
        pixels,
        photometric="minisblack",
        compression="zstd",
        compressionargs={"level": 1},
        predictor=True,
        description=record.model_dump_json(),
        metadata=None,
    )
    return file.getvalue()


def read_record(path: Path) -> FrameRecord:
    with reading(path.name), tifffile.TiffFile(path) as tiff:
        return FrameRecord.model_validate_json(tiff.pages.first.description)


def open_frames(
    paths: Sequence[Path], optics: Optics, *, name: str
) -> tuple[Capture, list[FrameRecord]]:
    """The raw capture, read on demand, and the record of each frame."""
    records, forms = [], set()
    for path in paths:
        with reading(name), tifffile.TiffFile(path) as tiff:
            page = tiff.pages.first
            records.append(FrameRecord.model_validate_json(page.description))
            forms.add((page.shape, np.dtype(page.dtype)))
    shape, dtype = forms.pop()
    if forms or len(shape) != 2:
        raise InputError(f"{name}: its frames must be grey, and all of one size and type")

    # Analysis reads a photograph's three frames band by band.
    @lru_cache(maxsize=3)
    def frame(index: int) -> NDArray[Any]:
        return tifffile.imread(paths[index], key=0)

    read = stack_planes(lambda index, rows, columns: frame(index)[None, rows, columns])
    pixels = LazyPixels(name, (len(paths), shape[0], shape[1]), dtype, read)
    lights = tuple(record.light for record in records)
    return Capture(pixels, optics, lights, records[0].is_colour, name), records
