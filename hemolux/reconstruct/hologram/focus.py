"""Autofocus from the rings in a hologram's spectrum.

Light scattered at the angle θ beats with the unscattered light, so the spectrum's strength goes as
|cos(2π·z·u + c)|, where u = (1 − cos θ)/λ. The constant c depends on whether the specimen absorbs
or delays the light, but the rings' spacing depends on the distance z alone. One transform along u
therefore gives the focus curve at every distance, and nothing is propagated.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import fft, ndimage

from hemolux.optics.propagation import Sampling

Values = NDArray[np.float64]

# A peak is clear at this many times the curve's level around it.
CLEAR_PROMINENCE = 7.0
# It must also be this many times as prominent as any peak at another distance.
CLEAR_LEAD = 1.5
# A large round object has rings of its own, whose peak is wider than this share of its distance.
BROADEST_SHARE = 0.4
# With fewer rings than this in a band, they cannot be told from the specimen's own spectrum.
FEWEST_RINGS = 8
TREND_RINGS = 2
FEWEST_BINS = 64
NEIGHBOURHOOD_RINGS = 16
STEPS_PER_RING = 8
EDGE_FADE_SHARE = 0.05


@dataclass(frozen=True)
class Focus:
    """`distance_um` is the best in the range, and only a guess while there is a `doubt`."""

    distance_um: float
    prominence: float
    doubt: str | None = None


@dataclass(frozen=True)
class _Peak:
    distance_um: float
    width_um: float
    prominence: float

    def is_apart_from(self, other: "_Peak") -> bool:
        return abs(self.distance_um - other.distance_um) > self.width_um + other.width_um


def find_focus(
    intensity: NDArray[Any], sampling: Sampling, range_um: tuple[float, float] | None = None
) -> Focus:
    """The distance of a hologram whose background is flat. Without a range, any distance."""
    nearest_um, furthest_um = range_um or (0, math.inf)
    strengths, bin_u = _ring_strengths(intensity, sampling)
    # Noise, coherence or the specimen's depth may hide the outer rings, so narrower bands compete.
    peaks: list[_Peak] = []
    while len(strengths) >= FEWEST_BINS:
        peaks += _peaks(strengths, bin_u)
        strengths = strengths[: round(len(strengths) / math.sqrt(2))]
    peaks.sort(key=lambda peak: -peak.prominence)
    inside = [peak for peak in peaks if nearest_um <= peak.distance_um <= furthest_um]
    best = inside[0] if inside else _Peak(sum(range_um or (0, 0)) / 2, 0, 0)
    return Focus(best.distance_um, best.prominence, _doubt(best, inside, peaks))


def _doubt(best: _Peak, inside: list[_Peak], everywhere: list[_Peak]) -> str | None:
    if everywhere and everywhere[0].prominence >= max(
        CLEAR_PROMINENCE, CLEAR_LEAD * best.prominence
    ):
        return f"the focus curve peaks at {everywhere[0].distance_um:.4g} µm, outside the range"
    if best.prominence < CLEAR_PROMINENCE or best.width_um > BROADEST_SHARE * best.distance_um:
        return "the focus curve has no clear peak"
    rival = next((peak for peak in inside if peak.is_apart_from(best)), None)
    if rival and rival.prominence * CLEAR_LEAD > best.prominence:
        return f"the focus curve has a second peak, at {rival.distance_um:.4g} µm"
    return None


def _ring_strengths(intensity: NDArray[Any], sampling: Sampling) -> tuple[Values, float]:
    """The spectrum's mean magnitude in equal steps of u, and that step."""
    height, width = intensity.shape
    faded = np.subtract(intensity, intensity.mean(), dtype=np.float32)
    # An abrupt edge would streak the spectrum.
    for side in (faded, faded[::-1], faded.T, faded.T[::-1]):
        steps = np.linspace(0, np.pi / 2, round(len(side) * EDGE_FADE_SHARE), dtype=np.float32)
        side[: len(steps)] *= np.sin(steps)[:, None] ** 2
    steepest_sine = min(sampling.wavelength_um / (2 * sampling.pixel_size_um), 1)
    bins = 4 * max(height, width)
    bin_versine = (1 - math.sqrt(1 - steepest_sine**2)) / bins
    sums, counts = np.zeros(bins), np.zeros(bins)
    sines_y, sines_x = sampling.sines(height), sampling.sines(width)[: width // 2]
    _sum_rings(fft.rfft2(faded), sines_y**2, sines_x**2, bin_versine, sums, counts)
    filled = np.flatnonzero(sums > 0)
    if not filled.size:
        return np.empty(0), 0
    strengths = np.interp(np.arange(bins), filled, sums[filled] / counts[filled])
    return strengths, bin_versine / sampling.wavelength_um


@njit(cache=True, fastmath=True, nogil=True, error_model="numpy")
def _sum_rings(
    spectrum: NDArray[np.complex64],
    squared_sines_y: Values,
    squared_sines_x: Values,
    bin_versine: float,
    sums: Values,
    counts: Values,
) -> None:
    for row in range(len(squared_sines_y)):
        for column in range(len(squared_sines_x)):
            squared_cosine = max(1 - squared_sines_y[row] - squared_sines_x[column], 0.0)
            ring = int((1 - math.sqrt(squared_cosine)) / bin_versine + 0.5)
            if ring >= len(sums):
                break
            value = spectrum[row, column]
            sums[ring] += math.sqrt(value.real * value.real + value.imag * value.imag)
            counts[ring] += 1


def _peaks(strengths: Values, bin_u: float) -> list[_Peak]:
    """The highest peaks of the focus curve that one band of the spectrum gives."""
    bins = len(strengths)
    ripple = strengths / np.exp(_trend(np.log(strengths))) - 1
    # A grating or a sensor's fixed pattern makes spikes, which are not rings.
    ripple = np.minimum(ripple, 1) * np.hanning(bins)
    length = fft.next_fast_len(STEPS_PER_RING * bins, real=True)
    curve = np.abs(fft.rfft(ripple, length))[: length // 3]
    step_um = 1 / (2 * bin_u * length)
    first = FEWEST_RINGS * STEPS_PER_RING
    half_rings = np.arange(first, len(curve), STEPS_PER_RING // 2)
    around = ndimage.median_filter(curve[half_rings], 4 * NEIGHBOURHOOD_RINGS + 1, mode="reflect")
    level = np.interp(np.arange(len(curve)), half_rings, around)
    prominence = curve / np.maximum(level, 1e-9)
    tops = np.flatnonzero(curve == ndimage.maximum_filter1d(curve, 4 * STEPS_PER_RING + 1))
    tops = tops[tops >= first]
    peaks = []
    for top in tops[np.argsort(-prominence[tops])[:8]]:
        # A specimen with depth gives a flat top, whose middle is wanted.
        excess = curve - curve[top] / 2
        below = np.flatnonzero(np.concatenate([[True], excess <= 0, [True]])) - 1
        span = np.arange(below[below < top][-1] + 1, below[below > top][0])
        middle = np.average(span, weights=excess[span] + 1e-12) if span.size else top
        peaks.append(_Peak(float(middle * step_um), span.size * step_um, float(prominence[top])))
    return peaks


def _trend(values: Values) -> Values:
    """What changes too slowly to be rings."""
    cosines = fft.dct(values)
    rings = np.arange(len(values)) / 2
    return fft.idct(cosines * np.exp(-((rings / TREND_RINGS) ** 2)))
