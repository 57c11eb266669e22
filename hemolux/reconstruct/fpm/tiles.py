"""Overlapping tiles: where they lie, their frames, and how they join without a seam."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hemolux.formats.pixels import RawArray
from hemolux.optics.capture import EVERYTHING
from hemolux.reconstruct.led_stack import Frames, LedStack, Mask
from hemolux.reconstruct.result import Region, Waves

# Shares of a tile's side.
MARGIN, OVERLAP, LARGEST_SINGLE = 1 / 16, 1 / 4, 3 / 2
# How far each tile's phase is drawn from its neighbours' to its own zero, so that none drifts.
LEAK = 0.1


@dataclass(frozen=True)
class Tiling:
    """Equal tiles over `area`, which is `region` and a margin, row by row."""

    region: Region
    area: Region
    tiles: tuple[Region, ...]

    @classmethod
    def of(cls, region: Region, whole: Region, tile_px: int) -> "Tiling":
        (tops, height), (lefts, width) = (
            _spans(wanted, limit, tile_px)
            for wanted, limit in ((region.rows, whole.height), (region.columns, whole.width))
        )
        area = Region(lefts[0], tops[0], lefts[-1] + width - lefts[0], tops[-1] + height - tops[0])
        return cls(region, area, tuple(Region(x, y, width, height) for y in tops for x in lefts))


class SpooledFrames:
    """An area's frames in a file. Each is decoded once, and only a tile is held at a time."""

    def __init__(
        self, stack: LedStack, area: Region, path: Path, after_frame: Callable[[int], None]
    ) -> None:
        self.saturated_shares: dict[int, float] = {}
        masks_path = path.with_suffix(".saturated")
        with path.open("wb") as file, masks_path.open("wb") as masks:

            def keep_mask(led: int, mask: Mask) -> None:
                masks.write(mask.data)
                self.saturated_shares[led] = float(mask.mean())

            for done, frame in enumerate(stack.read(area, on_saturated=keep_mask), 1):
                file.write(frame.data)
                after_frame(done)
        shape = (len(stack.frames), area.height, area.width)
        self._area, self._array = area, RawArray(path, 0, shape, np.dtype(np.float32))
        masks_shape = (len(self.saturated_shares), *shape[1:])
        self._masks = RawArray(masks_path, 0, masks_shape, np.dtype(np.bool_))

    def of(self, tile: Region, leds: slice = EVERYTHING) -> Frames:
        # One at a time, since a mapping takes in whole pages around what is read.
        wanted = range(self._array.shape[0])[leds]
        return np.array([self._array[(led, *tile.within(self._area))] for led in wanted])

    def saturated_in(self, tile: Region) -> dict[int, Mask]:
        """By LED, for the frames that clip."""
        return {
            led: np.array(self._masks[(at, *tile.within(self._area))])
            for at, led in enumerate(self.saturated_shares)
        }


class Mosaic:
    """Blends tiles into `canvas`, which covers the region. They must come in order."""

    def __init__(self, tiling: Tiling, canvas: Waves) -> None:
        self._region, self._canvas = tiling.region, canvas
        self._upsampling = len(canvas) // tiling.region.height
        first = tiling.tiles[0]
        self._down = _feathers({tile.y for tile in tiling.tiles}, first.height, self._upsampling)
        self._across = _feathers({tile.x for tile in tiling.tiles}, first.width, self._upsampling)

    def add(self, tile: Region, wave: Waves) -> None:
        shared = tile.grown(0, self._region)
        rows, columns = self._fine(shared.within(tile))
        part = wave[rows, columns] * self._down[tile.y][rows, None] * self._across[tile.x][columns]
        target = self._canvas[self._fine(shared.within(self._region))]
        # A tile's phase is known only up to a constant.
        target += part * np.complex64(np.exp(1j * (1 - LEAK) * np.angle(np.vdot(part, target))))

    def _fine(self, spans: tuple[slice, slice]) -> tuple[slice, ...]:
        return tuple(slice(s.start * self._upsampling, s.stop * self._upsampling) for s in spans)


def centre_of(tile: Region) -> NDArray[np.float64]:
    """As (row, column)."""
    return np.array([tile.y + tile.height / 2, tile.x + tile.width / 2])


def _spans(wanted: slice, limit: int, tile_px: int) -> tuple[list[int], int]:
    """The starts and the common length of the tiles along one axis."""
    margin = round(MARGIN * tile_px)
    start, stop = max(wanted.start - margin, 0), min(wanted.stop + margin, limit)
    if stop - start <= LARGEST_SINGLE * tile_px:
        length = min(max(stop - start, tile_px), limit)
        return [min(max((start + stop - length) // 2, 0), limit - length)], length
    gaps = math.ceil((stop - start - tile_px) / ((1 - OVERLAP) * tile_px))
    return np.linspace(start, stop - tile_px, gaps + 1).round().astype(int).tolist(), tile_px


def _feathers(starts: set[int], length: int, upsampling: int) -> dict[int, Frames]:
    """Each tile's weights along one axis. They fade out towards its ends and sum to 1."""
    size, origin = length * upsampling, min(starts)
    from_end = np.minimum(np.arange(size), np.arange(size)[::-1]) + 0.5
    fade = np.sin(np.pi / 2 * np.minimum(from_end / (OVERLAP * size), 1)) ** 2
    total = np.zeros((max(starts) - origin) * upsampling + size)
    covered = {start: total[(start - origin) * upsampling :][:size] for start in starts}
    for span in covered.values():
        span += fade
    return {start: (fade / span).astype(np.float32) for start, span in covered.items()}
