"""Single cells, cut out with their surroundings or on black."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from hemolux.detect.view import Planes, View
from hemolux.optics.capture import EVERYTHING, Pixels

# Around a cut-out goes the cell's own colour, a little brighter, so that its shape still shows.
GROUND_LEVEL = 1.3
# A photograph with a longer side than this is a field, unless the training cells were as large.
MAX_CUT_OUT_PX = 512
CORNERS = ([0, 0, -1, -1], [0, -1, 0, -1])


def black_ground(pixels: Planes) -> NDArray[np.bool_] | None:
    """The black around a cell, if it fills most corners. Lossy files blur it a little."""
    is_black = (pixels <= 0.04 * pixels.max()).all(axis=0)
    if is_black[CORNERS].sum() < 3:
        return None
    # Black within the cell is pigment or chromatin, and must stay.
    ground = ndimage.binary_dilation(~ndimage.binary_fill_holes(~is_black))
    return None if ground.all() else ground


def on_plain_ground(source: Pixels) -> Planes:
    """Paint over any black ground, whose edge would outweigh every detail of the cell."""
    pixels = np.array(source[EVERYTHING, EVERYTHING, EVERYTHING], np.float32)
    ground = black_ground(pixels)
    if ground is not None:
        fill_outside(pixels[None], ~ground[None])
    return pixels


def fill_outside(squares: Planes, masks: NDArray[np.bool_]) -> None:
    """In each of cells × channels × rows × columns, paint the ground outside the mask."""
    inside = masks[:, None]
    means = squares.sum(axis=(2, 3), where=inside) / np.maximum(inside.sum(axis=(2, 3)), 1)
    np.copyto(squares, GROUND_LEVEL * means[..., None, None], where=~inside, casting="same_kind")


def centred_square(view: View, side_px: int, *, is_masked: bool) -> Planes:
    top, left = (view.height - side_px) // 2, (view.width - side_px) // 2
    square = view.read(top, left, side_px, side_px)
    if is_masked:
        ground = np.median(view.read(0, 0, view.height, view.width)[:, *CORNERS], axis=1)
        is_inside = np.zeros((side_px, side_px), bool)
        is_inside[max(-top, 0) : view.height - top, max(-left, 0) : view.width - left] = True
        square[:, ~is_inside] = ground[:, None]
    return square
