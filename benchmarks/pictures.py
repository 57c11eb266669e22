"""What a reconstruction of a public data set shows, as numbers."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage.filters import threshold_otsu
from skimage.measure import label, regionprops

from hemolux.reconstruct.result import Reconstruction, Region

Picture = NDArray[np.floating]

# Two points are just resolved when the dip between them is this share of their height.
RAYLEIGH_DIP = 0.265


@dataclass(frozen=True)
class Element:
    """The (x, y) centres of a USAF element's lying and upright bars, and their period, in px."""

    lying: tuple[float, float]
    upright: tuple[float, float]
    period_px: float


ELFPIE_8_6 = Element((750.4, 592.0), (759.3, 592.0), 2.14)
RETINEX_10_2 = Element((685.2, 632.7), (682.2, 652.5), 5.6)


def bar_dip(picture: Picture, region: Region, element: Element) -> float:
    """The shallowest of the four gaps between bright bars, over the lower bar's own height."""
    scale = len(picture) / region.height
    across, along = np.ix_(np.linspace(-2, 2, 41), np.linspace(-0.6, 0.6, 7))
    across, along = np.broadcast_arrays(across * element.period_px, along * element.period_px)
    dips = []
    for (x, y), (dx, dy) in ((element.lying, (along, across)), (element.upright, (across, along))):
        places = [(y + dy - region.y) * scale - 0.5, (x + dx - region.x) * scale - 0.5]
        profile = ndimage.map_coordinates(picture, places, order=3).mean(axis=1)
        bars = [profile[at - 2 : at + 3].max() for at in (10, 20, 30)]
        gaps = [profile[at - 1 : at + 2].min() for at in (15, 25)]
        background = (profile[0] + profile[-1]) / 2
        for gap, lower_bar in zip(gaps, map(min, pairwise(bars)), strict=True):
            dips.append(
                (lower_bar - gap) / (lower_bar - background) if lower_bar > background else 0
            )
    return float(min(dips))


def lone_red_cells(amplitude: Picture, pixel_size_um: float) -> int:
    """Dark, round, red-cell-sized patches that touch no other."""
    threshold = threshold_otsu(amplitude[amplitude > np.quantile(amplitude, 0.1)])
    return sum(
        5 < patch.equivalent_diameter_area * pixel_size_um < 9 and patch.eccentricity < 0.75
        for patch in regionprops(label(amplitude < threshold))
    )


def seam_height(picture: Picture, result: Reconstruction, tiles: tuple[Region, ...]) -> float:
    """The largest step or ridge along any line where tiles meet, averaged over its clear parts."""
    scale, region = result.upsampling, result.region
    is_clear = ndimage.minimum_filter(np.abs(result.amplitude[0] - 1) < 0.15, 4 * scale)
    heights = []
    for values, clear, spans, origin in (
        (picture, is_clear, {(tile.y, tile.rows.stop) for tile in tiles}, region.y),
        (picture.T, is_clear.T, {(tile.x, tile.columns.stop) for tile in tiles}, region.x),
    ):
        ordered = sorted(spans)
        for (_, stop), (start, _) in pairwise(ordered):
            lines = [(at - origin) * scale for at in (start, (start + stop) // 2, stop)]
            usable = clear[lines].all(axis=0)
            before, on, after = (values[at - scale : at + scale, usable].mean() for at in lines)
            heights += [abs(after - before), abs(on - (before + after) / 2)]
    return float(max(heights))
