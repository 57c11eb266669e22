"""Simulated specimens with a known amplitude and phase, and the frames that they give."""

import numpy as np
from scipy import fft, ndimage

from hemolux.optics.capture import Capture, Light, Optics
from hemolux.reconstruct.fpm.forward import led_frames

OPTICS = {"pixel_size_um": 1.3, "objective_na": 0.1, "wavelength_nm": 520.0}
UPSAMPLING = 2


def led_grid(across=7, pitch_na=0.042):
    """As (na_x, na_y), row by row."""
    axis = (np.arange(across) - (across - 1) / 2) * pitch_na
    return np.stack(np.meshgrid(axis, axis), axis=2).reshape(-1, 2)


def planted_specimen(height=64, width=64, *, strength=1.0, upsampling=UPSAMPLING, seed=0):
    """Spots that absorb and, elsewhere, spots that delay. The sizes are in raw pixels."""
    rng = np.random.default_rng(seed)

    def spots():
        noise = rng.standard_normal((height * upsampling, width * upsampling))
        smooth = ndimage.gaussian_filter(noise, upsampling, mode="wrap")
        return ndimage.gaussian_filter(1.0 * (smooth > 0.8 * smooth.std()), 0.7, mode="wrap")

    return np.exp(strength * (-0.5 * spots() + 0.7j * spots()))


def capture_of(frames, na_xy, *, electrons=20_000, **optics):
    """With shot noise, and with `optics` stated in place of the true ones."""
    counts = np.random.default_rng(1).poisson(frames * electrons).astype(np.uint16)
    lights = tuple(Light(na_x=x, na_y=y) for x, y in na_xy)
    return Capture(counts, Optics(**OPTICS | optics), lights)


def fpm_frames(specimen, na_xy, **truth):
    return led_frames(specimen, na_xy, **{"upsampling": UPSAMPLING} | OPTICS | truth)


def fpm_capture(specimen=None, **truth):
    """`truth` goes to the forward model, and is not stated in the capture."""
    specimen = planted_specimen() if specimen is None else specimen
    return capture_of(fpm_frames(specimen, led_grid(), **truth), led_grid())


def wave_error(wave, specimen, *, border=8):
    """As a share of the specimen's contrast, leaving out a constant factor and broad phase."""
    inner = (slice(border, -border),) * 2
    broad = fft.ifft2(ndimage.fourier_gaussian(fft.fft2(wave * specimen.conj()), 10))
    wave, specimen = (wave * np.exp(-1j * np.angle(broad)))[inner], specimen[inner]
    wave = wave * np.vdot(wave, specimen) / np.vdot(wave, wave)
    return np.linalg.norm(wave - specimen) / np.linalg.norm(specimen - specimen.mean())
