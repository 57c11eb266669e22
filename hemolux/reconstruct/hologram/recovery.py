"""Sparse phase recovery, which removes the twin image.

With H the measured amplitude and A the propagation, it minimises
½·Σ|H·W − m − A(X)|² + sparsity·Σ|X| over the scattered wave X, the unscattered wave m and the
phases W at the sensor. Alternating over them is a proximal gradient step in X, so momentum applies.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hemolux.optics.propagation import Sampling, Wave, Workspace
from hemolux.progress import OnProgress, Progress, ignore_progress
from hemolux.reconstruct.hologram.settings import ITERATIONS, SPARSITY

# Stands for a pixel whose amplitude is not known, which the model may then choose.
UNMEASURED = -1.0
MOMENTUM = 0.85
# The threshold starts this many times higher, so that the strongest objects are explained first.
FIRST_THRESHOLD = 4.0


def recover_wave(
    amplitude: NDArray[np.float32],
    distance_um: float,
    sampling: Sampling,
    *,
    sparsity: float = SPARSITY,
    iterations: int = ITERATIONS,
    on_progress: OnProgress = ignore_progress,
) -> Wave:
    """The wave at the specimen, from a periodic sqrt(intensity / background).

    No iterations give plain back-propagation. The last step is not thresholded, so an object too
    faint for `sparsity` is still there.
    """
    amplitude = np.ascontiguousarray(amplitude, np.float32)
    workspace = Workspace(amplitude.shape, sampling)
    scattered = np.zeros(amplitude.shape, np.complex64)
    unscattered = complex(np.mean(amplitude, where=amplitude >= 0))
    for done in range(iterations + 1):
        on_progress(Progress("Recovering the phase", done, iterations + 1))
        if done:
            threshold = sparsity * FIRST_THRESHOLD ** (1 - done / iterations)
            momentum = MOMENTUM if done > 1 else 0.0
            unscattered = _shrink(workspace.padded, scattered, unscattered, threshold, momentum)
            workspace.propagate(distance_um)
        _impose_amplitude(workspace.padded, amplitude, unscattered)
        workspace.propagate(-distance_um)
    return np.multiply(workspace.wave, np.complex64(1 / (unscattered or 1)), out=scattered)


@njit(cache=True, fastmath=True, nogil=True, error_model="numpy")
def _impose_amplitude(wave: Wave, amplitude: NDArray[np.float32], unscattered: complex) -> None:
    """From the scattered wave at the sensor to the whole wave, as bright as it was measured."""
    offset = np.complex64(unscattered)
    for row in range(amplitude.shape[0]):
        line, measured = wave[row], amplitude[row]
        for column in range(len(measured)):
            total = line[column] + offset
            size = math.sqrt(total.real * total.real + total.imag * total.imag + np.float32(1e-20))
            gain = measured[column] / size if measured[column] >= 0 else np.float32(1)
            line[column] = complex(total.real * gain, total.imag * gain)


@njit(cache=True, fastmath=True, nogil=True, error_model="numpy")
def _shrink(
    wave: Wave, scattered: Wave, unscattered: complex, threshold: float, momentum: float
) -> complex:
    """From the whole wave at the specimen to the next scattered one. Returns what is left over."""
    offset, limit, push = np.complex64(unscattered), np.float32(threshold), np.float32(momentum)
    left_over = 0j
    for row in range(scattered.shape[0]):
        line, kept = wave[row], scattered[row]
        left_real = left_imag = np.float32(0)
        for column in range(len(kept)):
            rest = line[column] - offset
            size = math.sqrt(rest.real * rest.real + rest.imag * rest.imag + np.float32(1e-20))
            share = max(np.float32(0), np.float32(1) - limit / size)
            real, imag = rest.real * share, rest.imag * share
            left_real += rest.real - real
            left_imag += rest.imag - imag
            before = kept[column]
            kept[column] = complex(real, imag)
            line[column] = complex(
                real + push * (real - before.real), imag + push * (imag - before.imag)
            )
        left_over += complex(left_real, left_imag)
    return unscattered + left_over / scattered.size
