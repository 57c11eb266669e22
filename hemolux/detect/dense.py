"""A sliding-window network's verdict on every pixel of a field, by shift and stitch."""

from itertools import product

import numpy as np
from scipy import ndimage

from hemolux.detect.background import BLOCK_PX, Blocks, Levels, bright_blocks, lit_area
from hemolux.detect.graphs import in_parallel, run_graph
from hemolux.detect.scan import TILE_PX, Tile, read_relative, tiles_of
from hemolux.detect.view import Planes, View
from hemolux.detect.window import STRIDE_PX, WindowNetwork
from hemolux.progress import OnProgress, Progress, ignore_progress

# Stands for "certainly not", and unlike infinity it can be interpolated.
UNLIT_LOGIT = -30


def dense_logits(
    view: View,
    levels: Levels,
    network: WindowNetwork,
    channel: int,
    *,
    tile_px: int = TILE_PX,
    on_progress: OnProgress = ignore_progress,
) -> Planes:
    """One output of the network for every working pixel, as rows × columns.

    Windows have an even side, so each is centred on its pixel's top-left corner.
    """
    half_px = network.window_px // 2

    def map_tile(tile: Tile) -> tuple[Planes, Blocks]:
        relative = read_relative(view, levels, tile, half_px)
        height, width = (size + network.window_px - STRIDE_PX for size in (tile.height, tile.width))
        stitched = np.empty((tile.height, tile.width), np.float32)
        for top, left in product(range(STRIDE_PX), repeat=2):
            shifted = relative[None, :, top : top + height, left : left + width]
            maps = run_graph(network.graph, np.ascontiguousarray(shifted))
            stitched[top::STRIDE_PX, left::STRIDE_PX] = maps[0, channel]
        return stitched, bright_blocks(relative[:, half_px:-half_px, half_px:-half_px])

    rows = tiles_of(view, tile_px)
    tiles = [tile for row in rows for tile in row]
    last = tiles[-1]
    logits = np.empty((last.top + last.height, last.left + last.width), np.float32)
    blocks = {}
    for tile, (stitched, is_bright) in zip(tiles, in_parallel(map_tile, tiles), strict=True):
        logits[tile.top : tile.top + tile.height, tile.left : tile.left + tile.width] = stitched
        blocks[tile] = is_bright
        on_progress(Progress("Mapping", len(blocks), len(tiles)))
    if view.is_photograph:
        is_lit = lit_area(np.block([[blocks[tile] for tile in row] for row in rows]))
        logits[~is_lit.repeat(BLOCK_PX, axis=0).repeat(BLOCK_PX, axis=1)] = UNLIT_LOGIT
    return logits[: view.height, : view.width]


def at_source_pixels(logits: Planes, view: View) -> Planes:
    """Interpolate from the corners of working pixels to the centres of the source's pixels."""
    step = 1 / view.scale
    return ndimage.affine_transform(
        logits, [step, step], step / 2, view.source.shape[1:], order=1, mode="nearest"
    )
