"""Which raw values are shown as black and as white."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from backend.pictures.lighting import Lighting, relight
from backend.slides.tiles import open_smallest, open_square
from hemolux.formats import ome_zarr

# Hot and dead pixels lie beyond these, and would flatten the contrast.
_SHOWN_PERCENTILES = (0.05, 99.95)
_BINS = 64


@dataclass(frozen=True)
class Window:
    """Black and white, where `None` leaves that end automatic. Gamma above 1 lightens greys."""

    low: float | None = None
    high: float | None = None
    gamma: float = 1


AUTOMATIC = Window()


@dataclass(frozen=True)
class Contrast:
    """A picture's automatic window, and a histogram of its values from `least` to `most`.

    `gains` balance the colours of a relit stack, whose LEDs differ in strength.
    """

    low: float
    high: float
    least: float
    most: float
    histogram: tuple[int, ...]
    gains: tuple[float, ...]

    def shares(self, values: NDArray[np.floating], window: Window) -> NDArray[np.floating]:
        """Each value's place from black at 0 to white at 1."""
        low = self.low if window.low is None else window.low
        high = self.high if window.high is None else window.high
        with np.errstate(invalid="ignore", over="ignore"):
            shown = values * np.array(self.gains, values.dtype)[:, None, None]
            shown -= low
            shown /= (high - low) or 1
        return np.asarray(shown.clip(0, 1) ** (1 / window.gamma))


@lru_cache(maxsize=1024)
def contrast_of(path: Path, lighting: Lighting) -> Contrast:
    """Each lighting has its own, since dark field is a hundred times dimmer than bright field."""
    capture = open_smallest(path)
    overview, detail = relight(capture, lighting), _middle_chunk(path, lighting)
    gains = np.ones(len(overview))
    is_photograph = capture.is_colour and len(overview) > 1
    if len(overview) > 1 and not is_photograph:
        medians = np.array([np.median(_finite(channel)) for channel in overview])
        gains = medians.mean() / medians if medians.min() > 0 else gains
    samples = [_finite(part * gains[:, None, None]) for part in (overview, detail)]
    ends = np.array([np.percentile(sample, _SHOWN_PERCENTILES) for sample in samples])
    low, high = ends.min(), ends.max()
    if is_photograph:
        low, high = ome_zarr.describe_stored(path).display_range
    elif lighting.opposite:
        # Flat background is mid-grey, so that slopes either way show alike.
        middle = np.median(samples[0])
        reach = max(high - middle, middle - low) or 1
        low, high = middle - reach, middle + reach
    elif low == high:
        low, high = min(low, 0), max(high, 0) or 1
    values = np.concatenate(samples)
    least, most = min(values.min(), low), max(values.max(), high)
    counts = np.histogram((values - least) / (most - least), _BINS, (0, 1))[0]
    return Contrast(
        float(low),
        float(high),
        float(least),
        float(most),
        tuple(counts.tolist()),
        tuple(gains.tolist()),
    )


def _middle_chunk(path: Path, lighting: Lighting) -> NDArray[np.floating]:
    """The smallest level spans the field, but only the largest has the finest extremes."""
    side = ome_zarr.TILE_PIXELS
    row, column = (length // 2 // side for length in ome_zarr.describe_stored(path).levels[0])
    capture, rows, columns = open_square(path, 0, column, row, side)
    return relight(capture, lighting, rows, columns)


def _finite(values: NDArray[np.floating]) -> NDArray[np.floating]:
    finite = values[np.isfinite(values)]
    return finite if finite.size else np.zeros(1)
