"""Finding objects in a whole field with a sliding-window network, tile by tile."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.special import expit, logit

from hemolux.detect.background import (
    BLOCK_PX,
    Blocks,
    Levels,
    bright_blocks,
    lit_area,
    require_finite,
)
from hemolux.detect.graphs import in_parallel, run_graph
from hemolux.detect.view import Planes, View
from hemolux.detect.window import STRIDE_PX, Outputs, WindowNetwork, orientations
from hemolux.fields import Finding
from hemolux.progress import OnProgress, Progress, ignore_progress

TILE_PX = 512
# Peaks above this get a second look. It is fixed, so that no score depends on the threshold.
CANDIDATE_SCORE = 0.05
SECOND_LOOK_BATCH = 32

PEAK = np.dtype(
    [("class", "i4"), *((name, "f8") for name in ["x", "y", "width", "height", "score"])]
)
Peaks = NDArray[np.void]


@dataclass(frozen=True)
class Tile:
    top: int
    left: int
    height: int
    width: int


@dataclass(frozen=True)
class Scan:
    """`peaks` are in working pixels, best first. `lit_share` of the field was examined."""

    peaks: Peaks
    lit_share: float


def findings_of(peaks: Peaks, classes: Sequence[str], scale: float) -> list[Finding]:
    """Peaks as findings, in the pixels of the source."""
    return [
        Finding(classes[index], x * scale, y * scale, width * scale, height * scale, score)
        for index, x, y, width, height, score in peaks.tolist()
    ]


def tiles_of(view: View, tile_px: int = TILE_PX) -> list[list[Tile]]:
    """Rows of tiles in whole blocks, so the last ones may pass the field's edge."""
    height, width = (-(-size // BLOCK_PX) * BLOCK_PX for size in (view.height, view.width))
    return [
        [
            Tile(top, left, min(tile_px, height - top), min(tile_px, width - left))
            for left in range(0, width, tile_px)
        ]
        for top in range(0, height, tile_px)
    ]


def read_relative(view: View, levels: Levels, tile: Tile, margin_px: int) -> Planes:
    """A tile with its margin, relative to the background."""
    relative = view.read(
        tile.top - margin_px,
        tile.left - margin_px,
        tile.height + 2 * margin_px,
        tile.width + 2 * margin_px,
    )
    require_finite(relative)
    relative *= 1 / levels[:, None, None]
    return relative


def scan_field(
    view: View,
    levels: Levels,
    network: WindowNetwork,
    *,
    separation_px: float,
    tile_px: int = TILE_PX,
    on_progress: OnProgress = ignore_progress,
) -> Scan:
    """Find every peak of the network's map. Of two within `separation_px`, the better stays."""
    rows = tiles_of(view, tile_px)
    tiles = [tile for row in rows for tile in row]
    scanned = {}
    outcomes = in_parallel(
        lambda tile: _scan_tile(view, levels, network, tile, separation_px), tiles
    )
    for tile, outcome in zip(tiles, outcomes, strict=True):
        scanned[tile] = outcome
        on_progress(Progress("Scanning", len(scanned), len(tiles)))

    peaks = np.concatenate([tile_peaks for tile_peaks, _ in scanned.values()])
    peaks["x"] = np.clip(peaks["x"], 0.5, view.width - 0.5)
    peaks["y"] = np.clip(peaks["y"], 0.5, view.height - 0.5)
    lit_share = 1.0
    if view.is_photograph:
        is_lit = lit_area(np.block([[scanned[tile][1] for tile in row] for row in rows]))
        peaks = peaks[
            is_lit[peaks["y"].astype(int) // BLOCK_PX, peaks["x"].astype(int) // BLOCK_PX]
        ]
        lit_share = float(is_lit.mean())
    return Scan(suppress_neighbours(peaks, separation_px), lit_share)


def suppress_neighbours(peaks: Peaks, separation_px: float, *, by_class: bool = True) -> Peaks:
    peaks = peaks[np.lexsort((peaks["x"], peaks["y"], -peaks["score"]))]
    pairs = KDTree(np.column_stack([peaks["x"], peaks["y"]])).query_pairs(separation_px)
    keep = np.ones(len(peaks), dtype=bool)
    for better, worse in sorted(pairs):
        if keep[better] and not (by_class and peaks["class"][better] != peaks["class"][worse]):
            keep[worse] = False
    return peaks[keep]


def _scan_tile(
    view: View, levels: Levels, network: WindowNetwork, tile: Tile, separation_px: float
) -> tuple[Peaks, Blocks]:
    # One more window on each side lets a peak be compared with its neighbours in the next tile.
    margin_px = network.margin_px + STRIDE_PX
    relative = read_relative(view, levels, tile, margin_px)
    maps = run_graph(network.graph, relative[None])[0]

    classes, rows, columns = _local_peaks(maps, network.outputs, separation_px)
    at_peaks = maps[:, rows + 1, columns + 1]
    offsets = np.clip(at_peaks[network.outputs.offset], -1, 1)
    x, y = (np.stack([columns, rows]) + 0.5 + offsets) * STRIDE_PX

    peaks = np.empty(len(classes), PEAK)
    peaks["class"], peaks["x"], peaks["y"] = classes, tile.left + x, tile.top + y
    peaks["width"], peaks["height"] = np.exp(at_peaks[network.outputs.log_size]) * STRIDE_PX
    peaks["score"] = _second_look(relative, network, classes, x + margin_px, y + margin_px)
    return peaks, bright_blocks(relative[:, margin_px:-margin_px, margin_px:-margin_px])


def _local_peaks(maps: Planes, outputs: Outputs, separation_px: float) -> list[NDArray[np.intp]]:
    """Class, row and column of each window that no better neighbour shares an object with.

    Windows point at their object, which tells two small ones apart in neighbouring windows.
    """
    centres, offsets = maps[outputs.centre], maps[outputs.offset]
    classes, rows, columns = np.nonzero(centres[:, 1:-1, 1:-1] >= logit(CANDIDATE_SCORE))
    down, across = np.mgrid[:3, :3].reshape(2, 9, 1)
    scores = centres[classes, rows + down, columns + across]
    aims = offsets[:, rows + down, columns + across] + np.stack([across, down])
    itself = 4
    is_same_object = np.hypot(*(aims - aims[:, itself, None])) * STRIDE_PX <= separation_px
    is_peak = ~(is_same_object & (scores > scores[itself])).any(axis=0)
    return [index[is_peak] for index in (classes, rows, columns)]


def _second_look(
    relative: Planes,
    network: WindowNetwork,
    classes: NDArray[np.intp],
    x: NDArray[np.floating],
    y: NDArray[np.floating],
) -> NDArray[np.float32]:
    """Score each peak again in a window centred on it, in every orientation that is valid."""
    size = network.window_px
    windows = sliding_window_view(relative, (size, size), axis=(1, 2)).transpose(1, 2, 0, 3, 4)
    tops, lefts = (np.round(centre - size / 2).astype(int) for centre in (y, x))
    logits = np.empty(len(classes), np.float32)
    for start in range(0, len(classes), SECOND_LOOK_BATCH):
        part = slice(start, start + SECOND_LOOK_BATCH)
        crops = windows[tops[part], lefts[part]]
        looks = orientations(crops) if network.is_isotropic else crops[None]
        outputs = run_graph(network.graph, looks.reshape(-1, *crops.shape[1:]))
        by_class = outputs.reshape(len(looks), len(crops), -1).mean(axis=0)
        logits[part] = by_class[np.arange(len(crops)), classes[part]]
    return expit(logits)
