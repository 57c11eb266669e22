"""The compiled steps between the transforms of a sweep. Each takes a batch of frames.

A frame sees a square window of the specimen's spectrum, placed to the nearest pixel. The rest of
its LED's position moves the rim of the aperture within that window.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

Complex = NDArray[np.complex64]
Real = NDArray[np.float32]
Whole = NDArray[np.intp]

RIM_PX = 2.0
LARGEST_GAIN = 4.0
# Columns of the sums that `project` leaves for each frame.
MISFIT, OVERLAP, POWER, GLOW_PULL, OFFSET_PULL, STRAY_WEIGHT = range(6)

_compiled = njit(cache=True, fastmath=True, nogil=True, error_model="numpy")
_f = np.float32


@_compiled
def _span(
    distance: np.float32, centre: np.float32, radius: np.float32, size: int
) -> tuple[int, int]:
    """The columns within `radius`, in a row at `distance` from the centre."""
    half = math.sqrt(max(radius * radius - distance * distance, _f(0)))
    start = min(max(math.ceil(centre - half), 0), size)
    return start, max(min(math.ceil(centre + half), size), start)


@_compiled
def _aperture(dy: np.float32, dx: np.float32, radius: np.float32) -> np.float32:
    inside = (radius * radius - dy * dy - dx * dx) / (_f(2 * RIM_PX) * radius)
    return min(max(inside + _f(0.5), _f(0)), _f(1))


@_compiled
def gather(
    spectrum: Complex,
    pupil: Complex,
    frames: Whole,
    corners: Whole,
    centres: Real,
    radius: np.float32,
    seen: Complex,
    work: Complex,
) -> None:
    """What passes the pupil, into `seen` and into the corner of `work`."""
    size = len(pupil)
    for slot, frame in enumerate(frames):
        work[slot] = 0
        top, left = corners[frame, 0], corners[frame, 1]
        for row in range(size):
            dy = _f(row) - centres[frame, 0]
            start, stop = _span(dy, centres[frame, 1], radius + _f(RIM_PX / 2), size)
            first_dx = _f(start) - centres[frame, 1]
            source, lens = spectrum[top + row, left + start :], pupil[row, start:]
            kept, out = seen[slot, row, start:], work[slot, row, start:]
            for at in range(stop - start):
                passes = _aperture(dy, first_dx + _f(np.int32(at)), radius)
                value = source[at] * lens[at]
                kept[at] = out[at] = complex(value.real * passes, value.imag * passes)


@_compiled
def _best_gain(
    waves: Complex, measured: Real, veil: Real, glow: np.float32, offset: np.float32
) -> float:
    overlap = power = _f(0)
    for row in range(len(measured)):
        wave, amplitudes, veils = waves[row].view(np.float32), measured[row], veil[row]
        for at in range(len(amplitudes)):
            light = wave[2 * at] * wave[2 * at] + wave[2 * at + 1] * wave[2 * at + 1]
            coherent = amplitudes[at] * amplitudes[at] - glow * veils[at] - offset
            overlap += math.sqrt(light * max(coherent, _f(0)))
            power += light
    return min(max(float(overlap) / (float(power) + 1e-20), 1 / LARGEST_GAIN), LARGEST_GAIN)


@_compiled
def project(
    work: Complex,
    amplitudes: Real,
    frames: Whole,
    gains: Real,
    refit_gain: NDArray[np.bool_],
    strays: Real,
    veil: Real,
    sums: Real,
) -> None:
    """Replace each wave by the change that would give it the measured amplitude.

    The model of a frame is gain² × |wave|² + glow × veil + offset, where the offset is above 0.
    `strays` holds each frame's glow and offset.
    """
    _, height, width = amplitudes.shape
    for slot, frame in enumerate(frames):
        glow, offset = strays[frame, 0], strays[frame, 1]
        if refit_gain[frame]:
            gains[frame] = _best_gain(work[slot], amplitudes[frame], veil, glow, offset)
        gain = gains[frame] * gains[frame]
        misfit = overlap = power = glow_pull = offset_pull = weight = _f(0)
        for row in range(height):
            wave, measured = work[slot, row].view(np.float32), amplitudes[frame, row]
            veils = veil[row]
            for at in range(width):
                real, imag = wave[2 * at], wave[2 * at + 1]
                light = gain * (real * real + imag * imag)
                stray = glow * veils[at] + offset
                inverse = _f(1) / math.sqrt(light + stray)
                error = measured[at] - (light + stray) * inverse
                change = error * inverse
                wave[2 * at], wave[2 * at + 1] = real * change, imag * change
                misfit += error * error
                overlap += light * change
                power += light * light * inverse * inverse
                glow_pull += veils[at] * change
                offset_pull += change
                weight += stray * stray * inverse * inverse
            work[slot, row, width:] = 0
        work[slot, height:] = 0
        sums[frame, MISFIT], sums[frame, OVERLAP], sums[frame, POWER] = misfit, overlap, power
        sums[frame, GLOW_PULL], sums[frame, OFFSET_PULL] = glow * glow_pull, offset * offset_pull
        sums[frame, STRAY_WEIGHT] = weight


@_compiled
def scatter(
    spectrum: Complex,
    pupil: Complex,
    frames: Whole,
    corners: Whole,
    centres: Real,
    radius: np.float32,
    seen: Complex,
    work: Complex,
    steps: Real,
) -> None:
    """Move the spectrum towards each frame's corrected wave.

    The pull is taken from the spectrum as it is now, so frames of one batch may overlap.
    """
    size = len(pupil)
    for slot, frame in enumerate(frames):
        top, left, step = corners[frame, 0], corners[frame, 1], steps[frame]
        for row in range(size):
            dy = _f(row) - centres[frame, 0]
            start, stop = _span(dy, centres[frame, 1], radius + _f(RIM_PX / 2), size)
            first_dx = _f(start) - centres[frame, 1]
            target, lens = spectrum[top + row, left + start :], pupil[row, start:]
            before, change = seen[slot, row, start:], work[slot, row, start:]
            for at in range(stop - start):
                passes = _aperture(dy, first_dx + _f(np.int32(at)), radius)
                through = complex(lens[at].real * passes, lens[at].imag * passes)
                pull = (before[at] + change[at] - through * target[at]) * through.conjugate()
                target[at] += complex(pull.real * step, pull.imag * step)


@_compiled
def add_evidence(
    frames: Whole,
    centres: Real,
    radius: np.float32,
    seen: Complex,
    work: Complex,
    trust: Real,
    cap: np.float32,
    pupil_pull: Complex,
    pupil_weight: Real,
    rims: NDArray[np.float64],
) -> None:
    """Sum the normal equations for the pupil, and for each LED from the rim of its aperture.

    `rims` is frames × 3 × 4, over (row, column, radius) with the right-hand side last. No frequency
    counts for more than `cap`, or the unscattered light would outvote all the rest.
    """
    size = len(pupil_weight)
    slope = np.ones(4)
    for slot, frame in enumerate(frames):
        rims[frame] = 0
        capped = cap * trust[frame]
        for row in range(size):
            dy = _f(row) - centres[frame, 0]
            start, stop = _span(dy, centres[frame, 1], radius + _f(RIM_PX / 2), size)
            waves, changes = seen[slot, row, start:], work[slot, row, start:]
            pulls, weights = pupil_pull[row, start:], pupil_weight[row, start:]
            for at in range(stop - start):
                power = waves[at].real * waves[at].real + waves[at].imag * waves[at].imag
                share = capped / (cap + power)
                pull = waves[at].conjugate() * changes[at]
                pulls[at] += complex(pull.real * share, pull.imag * share)
                weights[at] += power * share
            inner = _span(dy, centres[frame, 1], radius - _f(RIM_PX / 2), size)
            for first, last in ((start, inner[0]), (inner[1], stop)):
                for column in range(first, last):
                    dx = _f(column) - centres[frame, 1]
                    passes = _aperture(dy, dx, radius)
                    if passes < 0.02:
                        continue
                    wave = seen[slot, row, column] / passes
                    power = wave.real * wave.real + wave.imag * wave.imag
                    share = cap / (cap + power) / RIM_PX**2
                    pull_px = (wave.conjugate() * work[slot, row, column]).real * RIM_PX
                    slope[0], slope[1] = dy / radius, dx / radius
                    for one in range(3):
                        for other in range(3):
                            rims[frame, one, other] += share * power * slope[one] * slope[other]
                        rims[frame, one, 3] += share * pull_px * slope[one]
