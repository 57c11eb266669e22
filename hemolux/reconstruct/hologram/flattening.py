"""From a capture's counts to intensity relative to the light that no specimen has touched."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from hemolux.errors import InputError
from hemolux.optics.capture import Capture
from hemolux.reconstruct.result import Region

Plane = NDArray[np.float32]

BLOCKS_A_SIDE = 64
SMALLEST_BLOCK_PX = 8
SMOOTHING_BLOCKS = 6
# A block this much darker than the light around it holds something opaque.
SHADOW_LOG_RATIO = 0.3
READ_TILE_PX = 4096


class FlatHologram:
    """One frame, less any dark frames, over any bright frames, over the shading that remains.

    The shading is measured once on the whole frame, so that all regions agree.
    """

    def __init__(self, capture: Capture, frame: int) -> None:
        self._capture, self._frame = capture, frame
        self._darks = [n for n, light in enumerate(capture.lights) if light.role == "dark"]
        self._brights = [
            n
            for n, light in enumerate(capture.lights)
            if light.role == "bright"
            and light.wavelength_nm in (None, capture.lights[frame].wavelength_nm)
        ]
        longest = max(capture.height, capture.width)
        self._block_px = max(math.ceil(longest / BLOCKS_A_SIDE), SMALLEST_BLOCK_PX)
        levels = self._block_means()
        if not (levels > 0).any():
            raise InputError(f"{capture.name}: frame {frame} holds no light, so it is no hologram")
        self._gains = (1 / _shading(levels)).astype(np.float32)

    def intensity(self, region: Region) -> Plane:
        """Near 1 where the specimen is clear, and never negative."""
        down = self._interpolation(region.rows, self._gains.shape[0])
        across = self._interpolation(region.columns, self._gains.shape[1])
        gains = down @ self._gains @ across.T
        return np.multiply(gains, self._divided(region), out=gains)

    def _divided(self, region: Region) -> Plane:
        pixels = self._mean([self._frame], region)
        dark = self._mean(self._darks, region) if self._darks else np.float32(0)
        pixels -= dark
        if self._brights:
            bright = self._mean(self._brights, region) - dark
            pixels = np.divide(pixels, bright, out=np.zeros_like(pixels), where=bright > 0)
        if not math.isfinite(pixels.sum(dtype=np.float32)):
            raise InputError(f"{self._capture.name}: some pixels are NaN or infinite")
        return np.maximum(pixels, 0, out=pixels)

    def _mean(self, frames: Sequence[int], region: Region) -> Plane:
        def read(frame: int) -> Plane:
            counts = self._capture.read(slice(frame, frame + 1), region.rows, region.columns)[0]
            pixels = np.array(counts, np.float32, order="C")
            is_amplitude = self._capture.optics.values == "amplitude"
            return np.square(pixels, out=pixels) if is_amplitude else pixels

        total = read(frames[0])
        for frame in frames[1:]:
            total += read(frame)
        total /= len(frames)
        return total

    def _block_means(self) -> NDArray[np.float64]:
        capture, block = self._capture, self._block_px
        band_px = block * max(READ_TILE_PX**2 // capture.width // block, 1)
        lefts = np.arange(0, capture.width, block)
        widths = np.diff(lefts, append=capture.width)
        rows = []
        for top in range(0, capture.height, band_px):
            band = self._divided(Region(0, top, capture.width, min(band_px, capture.height - top)))
            for start in range(0, len(band), block):
                rows.append(np.add.reduceat(band[start : start + block].mean(0), lefts) / widths)
        return np.array(rows)

    def _interpolation(self, pixels: slice, blocks: int) -> Plane:
        """Pixels × blocks: the weights of linear interpolation between the blocks' centres."""
        places = (np.arange(pixels.start, pixels.stop) + 0.5) / self._block_px - 0.5
        distances = np.abs(places.clip(0, blocks - 1)[:, None] - np.arange(blocks))
        return np.maximum(1 - distances, 0).astype(np.float32)


def _shading(levels: NDArray[np.float64]) -> NDArray[np.float64]:
    """A Gaussian beam, and the slow ripples on it, fitted to the blocks that are not in shadow."""
    logs = np.log(np.maximum(levels, levels.max() * 1e-3))
    y, x = np.meshgrid(*(np.linspace(-1, 1, side) for side in logs.shape), indexing="ij")
    terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=-1)
    is_lit = np.ones(logs.shape, bool)
    for _ in range(4):
        beam = terms @ np.linalg.lstsq(terms[is_lit], logs[is_lit])[0]
        is_lit = logs > beam - SHADOW_LOG_RATIO
    ripples, weights = (
        ndimage.gaussian_filter(values, SMOOTHING_BLOCKS)
        for values in (is_lit * np.expm1(logs - beam), is_lit.astype(float))
    )
    return np.exp(beam) * (1 + ripples / np.maximum(weights, 0.05))
