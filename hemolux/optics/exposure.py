"""From an LED stack to the exposures that a pattern would give: I' = Σ wₙ·Iₙ."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from hemolux.optics.capture import EVERYTHING, Capture

Planes = NDArray[np.float32]

# An exposure is timed so that its brightest pixels fill this share of the well.
WELL_FILL = 0.8
BRIGHTEST_SHARE = 0.005
# Frames are read together up to this many pixels, since each read has a fixed cost.
BATCH_PIXELS = 1 << 22


class PhotonBudget(BaseModel):
    """The camera and the exposure time that a pattern has to work with.

    `max_exposure_ratio` is the longest exposure, in exposures of one frame of the stack.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    electrons_per_count: float
    full_well_electrons: float
    read_noise_electrons: float
    max_exposure_ratio: float


def linear_frames(capture: Capture, frames: Iterable[int]) -> Iterator[Planes]:
    """The frames one by one, as intensity less the mean of any dark frames."""
    is_small = capture.frames * capture.height * capture.width <= BATCH_PIXELS
    source = capture.read() if is_small else capture.pixels

    def intensity(frame: int) -> Planes:
        pixels = np.array(source[slice(frame, frame + 1), EVERYTHING, EVERYTHING][0], np.float32)
        return np.square(pixels, out=pixels) if capture.optics.values == "amplitude" else pixels

    darks = [frame for frame, light in enumerate(capture.lights) if light.role == "dark"]
    dark = sum(intensity(frame) for frame in darks) / len(darks) if darks else None
    for frame in frames:
        yield intensity(frame) if dark is None else intensity(frame) - dark


def digital_sums(capture: Capture, weights: NDArray[np.float32]) -> Planes:
    """Exposures × rows × columns. The stack is read a frame at a time."""
    sums = np.zeros((len(weights), capture.height, capture.width), np.float32)
    lit = np.flatnonzero(weights.any(axis=0))
    for shares, pixels in zip(weights.T[lit].tolist(), linear_frames(capture, lit), strict=True):
        for exposure, share in enumerate(shares):
            if share:
                sums[exposure] += share * pixels
    return sums


def noise_share(frame: Planes, electrons_per_count: float) -> float:
    """How much of its shot noise a frame shows: 1 from a camera, 0 for a noise-free render."""
    middle = tuple(slice(max(size // 2 - 128, 0), size // 2 + 128) for size in frame.shape)
    pixels = frame[middle]
    if min(pixels.shape) < 8:
        return 0.0
    # The optics pass next to nothing at the sampling limit, so what is there is noise.
    finest = np.diff(np.diff(pixels, 3, axis=0), 3, axis=1) / 20
    variance = (np.median(np.abs(finest)) / 0.6745) ** 2
    expected = np.median(pixels) / electrons_per_count
    return float(np.clip(variance / expected, 0, 1)) if expected > 0 else 0.0


def real_exposures(
    capture: Capture, weights: NDArray[np.float32], budget: PhotonBudget, rng: np.random.Generator
) -> Planes:
    """What a camera would record under the pattern, in the units of the digital sums.

    Summing many frames averages their noise away, as one real exposure cannot. So shot and read
    noise are added, up to what the exposure would hold, and the well saturates.
    """
    electrons_per_count = capture.optics.electrons_per_count or budget.electrons_per_count
    well = capture.optics.full_well_electrons or budget.full_well_electrons
    # The squared weights give the variance that each sum inherits.
    sums, inherited = np.split(digital_sums(capture, np.concatenate([weights, weights**2])), 2)
    (strongest,) = linear_frames(capture, [int(weights.sum(axis=0).argmax())])
    inherited *= noise_share(strongest, electrons_per_count) / electrons_per_count
    for exposure, its_variance in zip(sums, inherited, strict=True):
        brightest = max(round(exposure.size * BRIGHTEST_SHARE), 1)
        peak = max(np.partition(exposure, -brightest, axis=None)[-brightest:].mean(), 1e-12)
        gain = min(WELL_FILL * well / peak, budget.max_exposure_ratio * electrons_per_count)
        variance = exposure / gain + (budget.read_noise_electrons / gain) ** 2 - its_variance
        noise = rng.standard_normal(exposure.shape, dtype=np.float32)
        exposure += np.sqrt(np.maximum(variance, 0)) * noise
        np.minimum(exposure, well / gain, out=exposure)
    return sums
