"""A capture as a network sees it: its channels, at the working scale, region by region."""

import math
from dataclasses import dataclass, field
from threading import Lock

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hemolux.optics.capture import Pixels

Planes = NDArray[np.float32]


@dataclass(frozen=True)
class View:
    """`scale` is the size of a working pixel in the pixels of the source.

    A photograph is in bright field, and may have the dark surround of an eyepiece.
    """

    source: Pixels
    scale: float = 1.0
    is_photograph: bool = False
    _reading: Lock = field(default_factory=Lock, init=False, repr=False, compare=False)

    @property
    def channels(self) -> int:
        return self.source.shape[0]

    @property
    def height(self) -> int:
        return int(self.source.shape[1] / self.scale + 1e-6)

    @property
    def width(self) -> int:
        return int(self.source.shape[2] / self.scale + 1e-6)

    def read(self, top: int, left: int, height: int, width: int) -> Planes:
        """Read a region, mirrored past the edges. A pixel is the same in every region."""
        rows = range(max(top, 0), min(top + height, self.height))
        columns = range(max(left, 0), min(left + width, self.width))
        inside = self._read_inside(rows, columns)
        beyond = (
            (0, 0),
            (rows.start - top, top + height - rows.stop),
            (columns.start - left, left + width - columns.stop),
        )
        return np.pad(inside, beyond, mode="reflect") if np.any(beyond) else inside

    def _read_inside(self, rows: range, columns: range) -> Planes:
        binning = max(int(self.scale + 1e-6), 1)
        stretch = self.scale / binning
        if math.isclose(stretch, 1, abs_tol=1e-6):
            return self._read_binned(rows, columns, binning)
        # A few more pixels on each side cover the reach of the bicubic filter.
        source_rows, source_columns = (
            range(
                max(int(span.start * stretch) - 4, 0),
                min(int(span.stop * stretch) + 5, size // binning),
            )
            for span, size in zip((rows, columns), self.source.shape[1:], strict=True)
        )
        box = (
            columns.start * stretch - source_columns.start,
            rows.start * stretch - source_rows.start,
            min(columns.stop * stretch - source_columns.start, len(source_columns)),
            min(rows.stop * stretch - source_rows.start, len(source_rows)),
        )
        size = (len(columns), len(rows))
        return np.stack(
            [
                np.asarray(Image.fromarray(plane).resize(size, Image.Resampling.BICUBIC, box))
                for plane in self._read_binned(source_rows, source_columns, binning)
            ]
        )

    def _read_binned(self, rows: range, columns: range, binning: int) -> Planes:
        region = (
            slice(None),
            slice(rows.start * binning, rows.stop * binning),
            slice(columns.start * binning, columns.stop * binning),
        )
        with self._reading:  # Tiles run on threads, and a file has one read position.
            pixels = np.asarray(self.source[region])
        return np.ascontiguousarray(block_means(pixels, binning))


def block_means(planes: NDArray[np.generic], size: int) -> Planes:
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
