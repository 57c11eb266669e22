"""A capture as a network sees it: its channels, at the working scale, region by region."""

import math
from dataclasses import dataclass, field
from threading import Lock

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hemolux.optics.capture import Pixels
from hemolux.optics.overview import block_means

Planes = NDArray[np.float32]


@dataclass(frozen=True)
class View:
    """`scale` is the size of a working pixel in the pixels of the source.

    A photograph is in bright field, and may have the dark surround of an eyepiece.
    """

    source: Pixels
    scale: float = 1.0
    is_photograph: bool = False
    # The count at which a pixel is clipped, where that is known.
    ceiling: float = math.inf
    _reading: Lock = field(default_factory=Lock, init=False, repr=False, compare=False)

    @property
    def channels(self) -> int:
        return self.source.shape[0]

    @property
    def height(self) -> int:
        return self._working_length(self.source.shape[1])

    @property
    def width(self) -> int:
        return self._working_length(self.source.shape[2])

    def read(self, top: int, left: int, height: int, width: int) -> Planes:
        """Read a region, mirrored past the edges. A pixel is the same in every region."""
        rows = _with_mirrored(top, top + height, self.height)
        columns = _with_mirrored(left, left + width, self.width)
        pixels = self._read_inside(rows, columns)
        beyond = (
            (0, 0),
            (max(-top, 0), max(top + height - self.height, 0)),
            (max(-left, 0), max(left + width - self.width, 0)),
        )
        if not np.any(beyond):
            return pixels
        top, left = max(top - rows.start, 0), max(left - columns.start, 0)
        return np.pad(pixels, beyond, mode="reflect")[:, top : top + height, left : left + width]

    @property
    def _binning(self) -> int:
        """Whole-number binning is quick, so it does most of a reduction."""
        return max(int(self.scale + 1e-6), 1)

    def _working_length(self, length: int) -> int:
        return int((length - length % self._binning) / self.scale + 1e-6)

    def _read_inside(self, rows: range, columns: range) -> Planes:
        binning = self._binning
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


def _with_mirrored(start: int, stop: int, length: int) -> range:
    """The part of a span inside the image, widened to all that its outer parts mirror."""
    return range(max(min(start, 2 * length - stop - 1), 0), min(max(stop, 1 - start), length))
