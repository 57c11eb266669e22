"""Simulated specimens for holograms, and the published recovery in plain float64 NumPy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from hemolux.optics.propagation import Sampling
from hemolux.reconstruct.hologram.forward import record_hologram

LENS_FREE = Sampling(pixel_size_um=1.12, wavelength_um=0.637)
# The logarithm of the transmission at a thickness of 1.
CONTRASTS = {"amplitude": -1.5 + 0j, "phase": 1.2j, "mixed": -0.5 + 0.8j}


def cells(
    shape: tuple[int, int], rng: np.random.Generator, *, radius_px: float = 3.5, cover: float = 0.05
) -> NDArray[np.float32]:
    """The thickness of soft-edged discs of several sizes, which may overlap."""
    thickness = np.zeros(shape, np.float32)
    reach = int(2 * radius_px) + 2
    offsets = np.arange(-reach, reach + 1)
    for _ in range(max(1, round(cover * thickness.size / (np.pi * radius_px**2)))):
        (y, x), size = rng.uniform((0, 0), shape), rng.uniform(0.35, 1.3)
        radii = np.hypot(offsets[:, None] - y % 1, offsets - x % 1) / (size * radius_px)
        place = np.ix_((int(y) + offsets) % shape[0], (int(x) + offsets) % shape[1])
        thickness[place] += min(size, 1) * np.exp(-(radii**6))
    return thickness


def tissue(shape: tuple[int, int], rng: np.random.Generator) -> NDArray[np.float32]:
    """A thickness with no clear background, and detail at every scale."""
    noise = rng.standard_normal(shape, np.float32)
    layers = sum(size * ndimage.gaussian_filter(noise, size, mode="wrap") for size in (1, 3, 9))
    return np.abs(layers) / (3 * np.std(layers))


def noisy_hologram(
    wave: NDArray[Any],
    distance_um: float,
    rng: np.random.Generator,
    *,
    sampling: Sampling = LENS_FREE,
    binning: int = 1,
    noise: float = 0.02,
) -> NDArray[np.float32]:
    """`sampling` is the sensor's, and the wave is `binning` times finer."""
    fine = Sampling(sampling.pixel_size_um / binning, sampling.wavelength_um)
    intensity = record_hologram(wave, distance_um, fine, binning=binning)
    return np.maximum(intensity + noise * rng.standard_normal(intensity.shape, np.float32), 0)


def plain_recovery(
    amplitude: NDArray[Any], distance_um: float, sampling: Sampling, iterations: int = 30
) -> NDArray[np.complex128]:
    """Two propagations an iteration, with the transfer function made once."""
    sines_y, sines_x = map(sampling.sines, amplitude.shape)
    cosines = np.sqrt(1 - sines_y[:, None] ** 2 - sines_x**2)
    forward = np.exp(2j * np.pi * distance_um / sampling.wavelength_um * (cosines - 1))
    backward, measured = forward.conj(), amplitude.astype(np.float64)
    x, w = np.zeros_like(forward), np.ones_like(forward)
    for _ in range(iterations):
        at_sensor = np.fft.ifft2(forward * np.fft.fft2(x))
        m = np.mean(measured * w - at_sensor)
        w = np.exp(1j * np.angle(m + at_sensor))
        y = np.fft.ifft2(backward * np.fft.fft2(measured * w - m))
        x = y * np.maximum(0, 1 - 0.05 / np.maximum(np.abs(y), 1e-30))
    return 1 + y / m


def wave_error(found: NDArray[Any], planted: NDArray[Any]) -> float:
    """Relative to the wave that the specimen scatters."""
    return float(np.linalg.norm(found - planted) / np.linalg.norm(planted - 1))
