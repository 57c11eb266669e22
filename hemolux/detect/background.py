"""The field's background: its level, and where the field is lit."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from hemolux.detect.view import Planes, View
from hemolux.errors import UnsuitableError
from hemolux.optics.overview import block_means

BLOCK_PX = 8
WINDOW_PX = 256
# Keeps a logarithm from turning noise in the dark into contrast.
DARK_FLOOR = 0.03
# An eyepiece's surround is darker than this share of the background in every channel.
LIT_SHARE = 0.35

Levels = NDArray[np.float32]
Blocks = NDArray[np.bool_]


@dataclass(frozen=True)
class Survey:
    """Up to nine windows spread over a field, and each channel's background level in them."""

    windows: list[Planes]
    levels: Levels


def survey(view: View) -> Survey:
    height, width = min(view.height, WINDOW_PX), min(view.width, WINDOW_PX)
    windows = [
        view.read(top, left, height, width)
        for top in _window_starts(view.height)
        for left in _window_starts(view.width)
    ]
    block_px = min(BLOCK_PX, height, width)
    blocks = np.concatenate(
        [block_means(window, block_px).reshape(view.channels, -1) for window in windows], axis=1
    )
    require_finite(blocks)
    if not view.is_photograph:
        # A mean is linear, so the level of an exposure follows from the levels of its frames.
        return Survey(windows, blocks.mean(axis=1))
    brightness = np.maximum(blocks, 0).sum(axis=0)
    is_lit = brightness >= LIT_SHARE * np.quantile(brightness, 0.95)
    return Survey(windows, np.median(blocks[:, is_lit], axis=1))


def require_finite(values: Planes) -> None:
    if not np.isfinite(values).all():
        raise UnsuitableError("pixels", "Some pixels are not numbers (NaN or infinite).")


def require_light(levels: Levels) -> None:
    if not (levels > 0).all():
        raise UnsuitableError("dark", "The field is black. Check the light and the exposure.")


def require_detail(planes: Planes) -> None:
    if not np.ptp(planes, axis=(1, 2)).any():
        raise UnsuitableError("detail", "The image is blank. Check the light and the exposure.")


def _window_starts(length: int) -> list[int]:
    count = min(-(-length // WINDOW_PX), 3)
    centres = (np.arange(count) + 0.5) * length / count
    return np.clip(centres - WINDOW_PX / 2, 0, max(length - WINDOW_PX, 0)).astype(int).tolist()


def bright_blocks(relative: Planes) -> Blocks:
    """Whether each block has light in any channel, given pixels relative to the background."""
    step = 2  # Every other pixel judges a block well enough.
    return block_means(relative[:, ::step, ::step], BLOCK_PX // step).max(axis=0) > LIT_SHARE


def lit_area(is_bright: Blocks) -> Blocks:
    """Drop the dark surround and its rim, but keep dark things on the film, such as nuclei."""
    nucleus_blocks = 9
    # The surround goes on past the image's edge, however thin a sliver of it shows.
    padded = np.pad(is_bright, nucleus_blocks)
    closed = ndimage.minimum_filter(ndimage.maximum_filter(padded, nucleus_blocks), nucleus_blocks)
    inside = slice(nucleus_blocks, -nucleus_blocks)
    return ndimage.minimum_filter(closed[inside, inside], 3)
