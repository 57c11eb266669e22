"""Wave optics: the image of a thin specimen under one LED at a time.

An LED is a plane wave, so its frame sees the part of the specimen's spectrum that is centred on
(na_x, na_y) / wavelength and lies within the objective's NA of that.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from hemolux.optics.led_array import LedArray
from hemolux.simulate.specimen import Map, Specimen, unit_phasor

REFERENCE_NM = 530.0
# Dust lies on top of a 170 µm coverslip of index 1.52; this is the same distance in air.
DUST_HEIGHT_UM = 112.0


@dataclass(frozen=True)
class Lens:
    """An objective and the camera's pixel size at the specimen. Pairs are written x + iy."""

    na: float
    pixel_size_um: float
    # Zernike terms, in µm RMS of wavefront.
    astigmatism_um: complex = 0
    coma_um: complex = 0
    spherical_um: float = 0
    # Per 100 nm from green. Focus has a slope and, in a corrected lens, mostly a curvature.
    focal_slope_um: float = 0
    focal_curvature_um: float = 0
    lateral_colour_um: complex = 0

    @property
    def depth_of_field_um(self) -> float:
        return REFERENCE_NM / 1000 / self.na**2

    def wavefront_um(self, sine_x: Map, sine_y: Map) -> Map:
        """The aberration at the given ray directions, apart from focus."""
        x, y = sine_x / self.na, sine_y / self.na
        r2 = x * x + y * y
        astigmatism = (
            self.astigmatism_um.real * (x * x - y * y) + self.astigmatism_um.imag * 2 * x * y
        )
        coma = (3 * r2 - 2) * (self.coma_um.real * x + self.coma_um.imag * y)
        spherical = self.spherical_um * (6 * r2 * (r2 - 1) + 1)
        return math.sqrt(6) * astigmatism + math.sqrt(8) * coma + math.sqrt(5) * spherical


def form_images(
    specimen: Specimen, lens: Lens, leds: LedArray, *, focus_um: float = 0
) -> Iterator[Map]:
    """Each source's intensity on the camera's pixels, where an empty bright field is 1.

    The specimen must span a whole number of pixels.
    """
    width_um, height_um = specimen.size_um.tolist()
    dust = specimen.layers["dust"]
    dust_spectrum = fft.fft2(-dust, norm="forward") if dust.any() else None
    spectrum_nm = None
    for na_x, na_y, wavelength_nm in zip(
        leds.na_x.tolist(), leds.na_y.tolist(), leds.wavelength_nm.tolist(), strict=True
    ):
        if wavelength_nm != spectrum_nm:
            spectrum_nm = wavelength_nm
            spectrum = fft.fft2(specimen.transmission(wavelength_nm), norm="forward")
        wavelength_um = wavelength_nm / 1000
        rows, sine_y = _pupil_span(na_y, lens.na, wavelength_um / height_um)
        columns, sine_x = _pupil_span(na_x, lens.na, wavelength_um / width_um)
        window = np.ix_(rows % specimen.shape[0], columns % specimen.shape[1])
        sine_x, sine_y = sine_x[None, :], sine_y[:, None]
        sine2 = sine_x**2 + sine_y**2
        # cos - 1, in a form that keeps its precision near the axis.
        sag = -sine2 / (1 + np.sqrt(np.maximum(1 - sine2, 0)))
        wavenumber = 2 * math.pi / wavelength_um

        waves = spectrum[window]
        if dust_spectrum is not None:
            # Dust scatters the direct beam once, from its own plane, so its shadow moves with
            # the LED. What it does to light that the film has scattered is left out.
            lit_sag = math.sqrt(1 - na_x**2 - na_y**2) - 1
            walk = unit_phasor(wavenumber * DUST_HEIGHT_UM * (lit_sag - sag))
            waves += dust_spectrum[window] * walk * spectrum[0, 0]

        colour = (wavelength_nm - REFERENCE_NM) / 100
        defocus_um = focus_um + lens.focal_slope_um * colour + lens.focal_curvature_um * colour**2
        # The first pixel's centre lies a little past that of the specimen's first sample.
        shift_um = (lens.pixel_size_um - specimen.pitch_um) / 2 * (1 + 1j)
        shift_um -= lens.lateral_colour_um * colour
        path_um = lens.wavefront_um(sine_x, sine_y) + defocus_um * sag
        path_um += shift_um.real * sine_x + shift_um.imag * sine_y
        waves *= unit_phasor(wavenumber * path_um) * (sine2 < lens.na**2)

        image = _intensity(waves)
        image = _sum_over_pixels(image, round(height_um / lens.pixel_size_um), axis=0)
        image = _sum_over_pixels(image, round(width_um / lens.pixel_size_um), axis=1)
        yield np.maximum(image, 0)


def _pupil_span(led_na: float, lens_na: float, na_step: float) -> tuple[NDArray[np.intp], Map]:
    """Along one axis: the frequencies that can reach the pupil, and where each one enters it.

    The pupil moves, not the spectrum, so an LED's angle is not rounded to the frequency grid.
    """
    half = math.ceil(lens_na / na_step + 0.5)
    frequencies = round(led_na / na_step) + np.arange(-half, half + 1)
    return frequencies, (frequencies * na_step - led_na).astype(np.float32)


def _intensity(waves: NDArray[np.complexfloating]) -> Map:
    """On the smallest grid that holds it: intensity has twice the bandwidth of the field."""
    field = waves
    for axis, size in enumerate(waves.shape):
        field = fft.ifft(field, fft.next_fast_len(2 * size, real=True), axis, norm="forward")
    return field.real**2 + field.imag**2


def _sum_over_pixels(image: Map, pixels: int, *, axis: int) -> Map:
    """The mean of a band-limited image over each of `pixels` equal cells, aliasing included."""
    spectrum = fft.rfft(image, axis=axis, norm="forward")
    aperture = np.sinc(np.arange(spectrum.shape[axis], dtype=np.float32) / pixels)
    spectrum *= np.expand_dims(aperture, 1 - axis)
    step = math.ceil(image.shape[axis] / pixels)
    fine = fft.irfft(spectrum, step * pixels, axis=axis, norm="forward")
    return fine[::step] if axis == 0 else fine[:, ::step]
