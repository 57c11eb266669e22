"""A capture in few pixels."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hemolux.optics.bands import are_bands, clearest_band
from hemolux.optics.capture import Capture

Planes = NDArray[np.float32]

_BAND_PIXELS = 1 << 22


def plain_frames(capture: Capture) -> slice:
    """What is most like an ordinary image: a photograph, or the frame lit nearest the axis."""
    if capture.is_colour:
        return slice(3)
    if are_bands(capture.lights):
        frame = clearest_band(capture.lights)
        return slice(frame, frame + 1)
    off_axis = [
        math.hypot(light.na_x or 0, light.na_y or 0) if light.role == "sample" else math.inf
        for light in capture.lights
    ]
    frame = int(np.argmin(off_axis)) if off_axis else 0
    return slice(frame, frame + 1)


def overview(capture: Capture, *, longest_px: int) -> tuple[Planes, int]:
    """The plain frames, binned to at most `longest_px` a side, and that binning."""
    shortest, longest = sorted((capture.height, capture.width))
    binning = min(math.ceil(longest / longest_px), shortest)
    rows = max(_BAND_PIXELS // capture.width // binning, 1) * binning
    bands = [
        block_means(capture.read(plain_frames(capture), slice(top, top + rows)), binning)
        for top in range(0, capture.height, rows)
    ]
    return np.concatenate(bands, axis=1), binning


def middle_window(capture: Capture, *, side_px: int) -> Planes:
    """The plain frames at full resolution."""
    top, left = (max((length - side_px) // 2, 0) for length in (capture.height, capture.width))
    region = slice(top, top + side_px), slice(left, left + side_px)
    return capture.read(plain_frames(capture), *region).astype(np.float32)


def block_means(planes: NDArray[Any], size: int) -> Planes:
    """Average squares over the last two axes, dropping any partial ones at the far edges."""
    if size == 1:
        return planes.astype(np.float32)
    height, width = (length - length % size for length in planes.shape[-2:])
    # Adding strided slices is several times faster than a mean over reshaped axes.
    row_sums = planes[..., 0:height:size, :width].astype(np.float32)
    for offset in range(1, size):
        row_sums += planes[..., offset:height:size, :width]
    sums = np.add(row_sums[..., 0::size], row_sums[..., 1::size], order="C")
    for offset in range(2, size):
        sums += row_sums[..., offset::size]
    sums *= 1 / size**2
    return sums
