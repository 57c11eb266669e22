"""Stored captures: lossless OME-Zarr 0.5 with a pyramid for viewing."""

import json
import math
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hemolux.durable import sync
from hemolux.errors import InputError
from hemolux.formats.pixels import LazyPixels, ReadRegion, reading, stack_planes
from hemolux.formats.shards import read_shard
from hemolux.optics.capture import Capture, Light, Optics, Recording

FORMAT_VERSION = 1
TILE_PIXELS = 256
_RUN_PIXELS = 1 << 20
_CHANNELS = {"red": "FF0000", "green": "00FF00", "blue": "0000FF"}


@dataclass(frozen=True)
class StoredCapture:
    """What a viewer needs. `levels` are (height, width), each half the last, rounded up."""

    levels: tuple[tuple[int, int], ...]
    display_range: tuple[float, float]


def write_capture(capture: Capture, path: str | Path) -> None:
    """Store a capture one frame at a time, whole or not at all, replacing one stored there."""
    path = Path(path)
    if path.exists() and any(path.iterdir()) and not (path / "zarr.json").exists():
        raise InputError(f"{path}: the folder holds something other than a stored capture")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as scratch:
        written = Path(scratch) / "new"
        (_write_recording if capture.recording else _write)(capture, written)
        for entry in (*written.rglob("*"), written):
            sync(entry)
        if path.exists():
            shutil.move(path, Path(scratch) / "old")
        written.rename(path)
    sync(path.parent)


def _write(capture: Capture, path: Path) -> None:
    import zarr
    from zarr.codecs import ZstdCodec

    levels = [(capture.height, capture.width)]
    while max(levels[-1]) > TILE_PIXELS:
        levels.append((math.ceil(levels[-1][0] / 2), math.ceil(levels[-1][1] / 2)))
    group = zarr.create_group(path, zarr_format=3)
    arrays = [
        group.create_array(
            str(level),
            shape=(capture.frames, *size),
            dtype=capture.dtype,
            chunks=(1, TILE_PIXELS, TILE_PIXELS),
            shards=(1, *(math.ceil(side / TILE_PIXELS) * TILE_PIXELS for side in size)),
            compressors=ZstdCodec(level=1, checksum=True),
            dimension_names=("c", "y", "x"),
            # So that a missing shard is known to be lost, and is never taken for black.
            config={"write_empty_chunks": True},
        )
        for level, size in enumerate(levels)
    ]
    ranges = []
    for index in range(capture.frames):
        frame = np.ascontiguousarray(capture.read(slice(index, index + 1))[0])
        is_photograph = capture.is_colour and capture.dtype == np.uint8
        ranges.append((0.0, 255.0) if is_photograph else _usual_range(frame))
        for level, array in enumerate(arrays):
            frame = _halved(frame) if level else frame
            array[index] = frame
    group.update_attributes(_metadata(capture, levels, ranges))


def _write_recording(capture: Capture, path: Path) -> None:
    """Runs of whole frames, since a file for each of a million would never be written."""
    import zarr
    from zarr.codecs import ZstdCodec

    size = (capture.height, capture.width)
    run = max(_RUN_PIXELS // math.prod(size), 1)
    group = zarr.create_group(path, zarr_format=3)
    array = group.create_array(
        "0",
        shape=(capture.frames, *size),
        dtype=capture.dtype,
        chunks=(run, *size),
        compressors=ZstdCodec(level=1, checksum=True),
        dimension_names=("t", "y", "x"),
        config={"write_empty_chunks": True},
    )
    for start in range(0, capture.frames, run):
        array[start : start + run] = capture.read(slice(start, start + run))
    group.update_attributes(_metadata(capture, [size], [_usual_range(capture.read(slice(1))[0])]))


def _metadata(
    capture: Capture, levels: list[tuple[int, int]], ranges: list[tuple[float, float]]
) -> dict[str, Any]:
    low, high = min(low for low, _ in ranges), max(high for _, high in ranges)
    display_range = (low, high if high > low else low + max(1.0, abs(low)))
    own = {
        "format_version": FORMAT_VERSION,
        "name": capture.name,
        "is_colour": capture.is_colour,
        "optics": capture.optics.model_dump(mode="json", exclude_none=True),
        "lights": [light.model_dump(mode="json", exclude_none=True) for light in capture.lights],
        "levels": levels,
        "display_range": display_range,
    }
    if capture.recording:
        own["recording"] = capture.recording.model_dump()
    return {"ome": _ome_metadata(capture, len(levels), display_range), "hemolux": own}


def _halved(frame: NDArray[Any]) -> NDArray[Any]:
    """The mean of each 2 × 2 block. An odd last row or column counts twice."""
    if frame.shape[0] % 2 or frame.shape[1] % 2:
        frame = np.pad(frame, [(0, side % 2) for side in frame.shape], mode="edge")
    total = frame[::2, ::2].astype(np.result_type(frame.dtype, np.float32))
    with np.errstate(invalid="ignore", over="ignore"):
        for others in (frame[::2, 1::2], frame[1::2, ::2], frame[1::2, 1::2]):
            total += others
        total /= 4
        return (total if frame.dtype.kind == "f" else np.rint(total, out=total)).astype(frame.dtype)


def _usual_range(frame: NDArray[Any]) -> tuple[float, float]:
    """The values of a frame, less the few hot or dead pixels that would flatten its contrast."""
    step = max(1, math.isqrt(frame.size // 250_000)) | 1  # Odd, to meet every colour of a mosaic.
    sample = frame[::step, ::step].astype(np.float64)
    sample = sample[np.isfinite(sample)]
    low, high = np.percentile(sample, (0.05, 99.95)) if sample.size else (0, 0)
    return float(low), float(high)


def _ome_metadata(capture: Capture, levels: int, shown: tuple[float, float]) -> dict[str, Any]:
    pixel = capture.optics.pixel_size_um or 1.0
    unit = {"unit": "micrometer"} if capture.optics.pixel_size_um else {}
    datasets = []
    for level in range(levels):
        size = pixel * 2**level
        shift = (size - pixel) / 2  # OME-Zarr places a pixel by its centre.
        transformations = [
            {"type": "scale", "scale": [1.0, size, size]},
            {"type": "translation", "translation": [0.0, shift, shift]},
        ]
        datasets.append({"path": str(level), "coordinateTransformations": transformations})
    first = {"name": "t", "type": "time"} if capture.recording else {"name": "c", "type": "channel"}
    axes = [first, *({"name": n, "type": "space", **unit} for n in "yx")]
    window = {"min": shown[0], "max": shown[1], "start": shown[0], "end": shown[1]}
    greys = {
        f"frame {index}": "FFFFFF" for index in range(1 if capture.recording else capture.frames)
    }
    channels = [
        {"label": label, "color": colour, "window": window}
        for label, colour in (_CHANNELS if capture.is_colour else greys).items()
    ]
    return {
        "version": "0.5",
        "multiscales": [{"name": capture.name, "axes": axes, "datasets": datasets, "type": "mean"}],
        "omero": {"channels": channels},
    }


def describe_stored(path: str | Path) -> StoredCapture:
    own = _read_own_metadata(Path(path))
    low, high = own["display_range"]
    return StoredCapture(tuple((height, width) for height, width in own["levels"]), (low, high))


def open_stored(path: str | Path, *, level: int = 0) -> Capture:
    """Open a stored capture lazily. Level 0 is the original; the pixel size follows the level."""
    path = Path(path)
    own = _read_own_metadata(path)
    name = own["name"]
    if not 0 <= level < len(own["levels"]):
        raise InputError(f"{name}: no level {level}. The levels are 0 to {len(own['levels']) - 1}.")
    with reading(name):
        array = json.loads((path / f"{level}/zarr.json").read_bytes())
        (count, height, width), dtype = array["shape"], np.dtype(array["data_type"])
    stated = own["optics"]
    if "pixel_size_um" in stated:
        stated["pixel_size_um"] *= 2**level
    if "recording" in own:
        run = array["chunk_grid"]["configuration"]["chunk_shape"][0]
        runs = _run_reader(path, (run, height, width), dtype)
        pixels = LazyPixels(name, (count, height, width), dtype, runs, is_recording=True)
        return Capture(pixels, Optics(**stated), name=name, recording=Recording(**own["recording"]))

    def read(frames: slice, rows: slice, columns: slice) -> NDArray[Any]:
        region = np.empty([part.stop - part.start for part in (frames, rows, columns)], dtype)
        for frame, plane in enumerate(region, frames.start):
            shard = path / f"{level}/c/{frame}/0/0"
            read_shard(shard, (height, width), TILE_PIXELS, rows.start, columns.start, plane)
        return region

    pixels = LazyPixels(name, (count, height, width), dtype, read)
    lights = tuple(Light(**light) for light in own["lights"])
    return Capture(pixels, Optics(**stated), lights, own["is_colour"], name)


def _run_reader(path: Path, shape: tuple[int, int, int], dtype: np.dtype[Any]) -> ReadRegion:
    from imagecodecs import zstd_decode

    def read_run(index: int, rows: slice, columns: slice) -> NDArray[Any]:
        content = zstd_decode((path / f"0/c/{index}/0/0").read_bytes(), out=bytearray(size_bytes))
        return np.frombuffer(content, dtype.newbyteorder("<")).reshape(shape)[:, rows, columns]

    size_bytes = math.prod(shape) * dtype.itemsize
    return stack_planes(read_run, frames_per_plane=shape[0])


def _read_own_metadata(path: Path) -> dict[str, Any]:
    with reading(path.name):
        own = json.loads((path / "zarr.json").read_bytes()).get("attributes", {}).get("hemolux")
    if not isinstance(own, dict):
        raise InputError(f"{path.name}: not a capture that Hemolux stored")
    if own.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"{path.name}: capture format {own.get('format_version')} is not one that this "
            f"Hemolux reads ({FORMAT_VERSION}). Upgrade Hemolux."
        )
    return own
