import numpy as np
import pytest

from hemolux.optics.propagation import Refocuser, Sampling, propagate


def random_wave(shape):
    rng = np.random.default_rng(0)
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)


@pytest.mark.parametrize(
    ("shape", "sampling", "distance_um"),
    [
        ((32, 31), Sampling(5.86, 0.6328), -41_400),
        ((33, 40), Sampling(0.3733, 0.53), 300),  # Its corners are evanescent.
        ((16, 16), Sampling.of(0.0851, 660, 1.33), -17),
        ((1, 5), Sampling(1, 0.5), 3),
    ],
)
def test_it_is_the_angular_spectrum_less_the_evanescent_waves(shape, sampling, distance_um):
    wave = random_wave(shape)
    fy, fx = np.ix_(*(np.fft.fftfreq(side, sampling.pixel_size_um) for side in shape))
    axial = np.emath.sqrt(sampling.wavelength_um**-2 - fy**2 - fx**2)
    turns = distance_um * (axial.real - 1 / sampling.wavelength_um)
    expected = np.fft.ifft2(np.fft.fft2(wave) * np.exp(2j * np.pi * turns) * (axial.imag == 0))
    assert np.abs(propagate(wave, distance_um, sampling) - expected).max() < 1e-5


def test_a_gaussian_beam_widens_by_root_two_in_its_rayleigh_range():
    sampling, waist_um = Sampling(1, 0.5), 8
    y, x = np.ogrid[-64:64, -64:64]
    beam = propagate(np.exp(-(x**2 + y**2) / waist_um**2), np.pi * waist_um**2 / 0.5, sampling)
    assert np.abs(beam) == pytest.approx(
        np.exp(-(x**2 + y**2) / (2 * waist_um**2)) / 2**0.5, abs=1e-3
    )
    assert np.angle(beam[64, 64]) == pytest.approx(-np.pi / 4, abs=1e-3)


def test_refocusing_again_starts_from_the_same_wave():
    wave, sampling = random_wave((24, 20)).astype(np.complex64), Sampling(1.12, 0.637)
    before, refocuser = wave.copy(), Refocuser(wave, sampling)
    refocuser.at(500)
    assert refocuser.at(-80) == pytest.approx(propagate(before, -80, sampling), abs=1e-5)
    assert np.array_equal(wave, before)
