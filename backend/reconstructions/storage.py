"""A reconstruction on disk: a pyramid of its waves to refocus, and a file to download."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from backend.slides.tiles import TILE_PIXELS
from hemolux.progress import OnProgress, Progress
from hemolux.reconstruct.files import summary_of, write_reconstruction
from hemolux.reconstruct.result import Reconstruction, Region

_FILE = "reconstruction.ome.tif"
WAVES, UNWRAPPED_PHASE = "waves", "phase"
_PIECE_BYTES = 1 << 20
_CHUNK_PX = 256
_BLOCK_PX = 4 * TILE_PIXELS
_SAMPLED_PIXELS = 250_000
_SHOWN_PERCENTILES = (0.1, 99.9)
_REACH_IN_DEPTHS_OF_FIELD = 5
_REACH_IN_DISTANCES = 0.1


def store(result: Reconstruction, folder: Path, on_progress: OnProgress) -> dict[str, Any]:
    """Write everything into `folder`, and describe it for the viewer."""
    levels = _write_pyramid(result.waves, folder / WAVES, on_progress)
    if result.unwrapped_phase_rad is not None:
        _write_pyramid(result.unwrapped_phase_rad, folder / UNWRAPPED_PHASE, on_progress)
    write_reconstruction(result, folder / _FILE)
    step = max(math.isqrt(result.waves[0].size // _SAMPLED_PIXELS), 1)
    sample = np.s_[:, ::step, ::step]
    unwrapped = result.unwrapped_phase_rad
    phases = np.angle(result.waves[sample]) if unwrapped is None else unwrapped[sample]
    return {
        **summary_of(result),
        "medium_index": result.optics.medium_index,
        "levels": levels,
        "tile_pixels": TILE_PIXELS,
        "amplitude_range": _shown_range(np.abs(result.waves[sample])),
        "phase_range_rad": _shown_range(phases),
        "refocus_reach_um": _refocus_reach_um(result),
    }


def file_pieces(folder: Path) -> Iterator[bytes]:
    with (folder / _FILE).open("rb") as file:
        while piece := file.read(_PIECE_BYTES):
            yield piece


def open_level(pyramid: Path, level: int) -> Any:
    """Colours × rows × columns, read on demand. Each level is half the last, rounded up."""
    import zarr

    return zarr.open_array(pyramid / str(level), mode="r")


def _write_pyramid(planes: NDArray[Any], pyramid: Path, on_progress: OnProgress) -> int:
    import zarr

    colours, height, width = planes.shape
    levels = 1 + max(math.ceil(math.log2(max(height, width) / TILE_PIXELS)), 0)
    source: Any = planes
    for level in range(levels):
        shape = (colours, math.ceil(height / 2**level), math.ceil(width / 2**level))
        stored = zarr.create_array(
            pyramid / str(level),
            shape=shape,
            dtype=planes.dtype,
            chunks=(1, _CHUNK_PX, _CHUNK_PX),
            compressors=None,  # The low bits of a float are noise, which does not compress.
        )
        factor = 2 if level else 1
        for top in range(0, shape[1], _BLOCK_PX):
            on_progress(Progress("Storing", level, levels))
            for left in range(0, shape[2], _BLOCK_PX):
                read = Region(*(factor * side for side in (left, top, _BLOCK_PX, _BLOCK_PX)))
                block = np.asarray(source[:, read.rows, read.columns])
                stored[:, top : top + _BLOCK_PX, left : left + _BLOCK_PX] = (
                    _halved(block) if level else block
                )
        source = stored
    return levels


def _halved(block: NDArray[Any]) -> NDArray[Any]:
    even = np.pad(block, [(0, 0), *((0, side % 2) for side in block.shape[1:])], mode="edge")
    pairs = even[:, ::2] + even[:, 1::2]
    return (pairs[:, :, ::2] + pairs[:, :, 1::2]) / 4


def _shown_range(values: NDArray[np.float32]) -> list[float]:
    return np.percentile(values, _SHOWN_PERCENTILES).tolist()


def _refocus_reach_um(result: Reconstruction) -> float:
    """How far it is worth refocusing each way, rounded to one digit."""
    from hemolux.optics.propagation import Sampling

    raw_pixel_um = result.pixel_size_um * result.upsampling
    raw = Sampling.of(raw_pixel_um, max(result.wavelengths_nm), result.optics.medium_index)
    reach_um = max(
        _REACH_IN_DEPTHS_OF_FIELD * raw.depth_of_field_um,
        _REACH_IN_DISTANCES * (result.distance_um or 0),
    )
    return float(f"{reach_um:.1g}")
