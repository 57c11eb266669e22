"""The wave optics against answers that are known in closed form."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import j1

from hemolux.optics.led_array import LedArray
from hemolux.simulate.films import draw_thin_film
from hemolux.simulate.imaging import DUST_HEIGHT_UM, Lens, form_images
from hemolux.simulate.microscope import DESIGNS
from hemolux.simulate.slide import SimulatedSlide
from hemolux.simulate.specimen import Patch, Specimen
from hemolux.simulate.stains import log_transmission

LENS = Lens(na=0.5, pixel_size_um=0.25)
PIXELS = 128
PIXEL_CENTRES_UM = (np.arange(PIXELS) + 0.5) * LENS.pixel_size_um


def blank():
    return Specimen.blank((2 * PIXELS, 2 * PIXELS), LENS.pixel_size_um / 2)


def sample_centres_um(specimen):
    return (np.arange(specimen.shape[1]) + 0.5) * specimen.pitch_um


def image_of(specimen, na_x=0.0, na_y=0.0, *, lens=LENS, wavelength_nm=500, focus_um=0):
    leds = LedArray.from_angles([(na_x, na_y)], [wavelength_nm])
    return next(form_images(specimen, lens, leds, focus_um=focus_um))


def phase_grating(cycles_per_um, radians):
    specimen = blank()
    wave = np.cos(2 * np.pi * cycles_per_um * sample_centres_um(specimen))
    specimen.layers["path_um"] += radians * 0.5 / (2 * np.pi) * wave
    return specimen


def speck(layer, x_um, y_um, radius_um):
    specimen = blank()
    patch = Patch(x_um, y_um, reach_um=radius_um, angle=0, pitch_um=specimen.pitch_um)
    patch.add(patch.disc(radius_um), **{layer: 1})
    specimen.place(patch)
    return specimen


def darkest_x_um(image):
    shadow = np.maximum(1 - image - 0.5 * (1 - image.min()), 0).sum(axis=0)
    return np.average(PIXEL_CENTRES_UM, weights=shadow)


@pytest.mark.parametrize(("na_x", "level"), [(0, 1), (0.499, 1), (0.501, 0), (0.9, 0)])
def test_an_empty_slide_is_bright_exactly_within_the_aperture(na_x, level):
    np.testing.assert_allclose(image_of(blank(), na_x), level, atol=1e-5)


def test_an_even_stain_follows_beer_lambert():
    specimen = blank()
    specimen.layers["pigment"] += 0.5
    absorbance = 0.5 * 1.3 * np.exp(-(((500 - 400) / 250) ** 2))
    np.testing.assert_allclose(image_of(specimen), 10**-absorbance, rtol=1e-4)


def test_a_dye_delays_longer_waves_and_advances_shorter_ones():
    assert log_transmission("eosin", 630).imag > 0 > log_transmission("eosin", 450).imag


@pytest.mark.parametrize("focus_um", [0, 1.5, -4])
def test_a_weak_phase_grating_follows_the_talbot_effect(focus_um):
    frequency, radians = 0.5, 0.01
    lag = 2 * np.pi * focus_um * (np.sqrt(1 / 0.5**2 - frequency**2) - 1 / 0.5)
    fringes = np.cos(2 * np.pi * frequency * PIXEL_CENTRES_UM) * np.sinc(frequency * 0.25)
    image = image_of(phase_grating(frequency, radians), focus_um=focus_um)
    np.testing.assert_allclose(image[0], 1 - 2 * radians * np.sin(lag) * fringes, atol=2e-4)


@pytest.mark.parametrize("side", [1, -1])
def test_oblique_light_sees_the_sideband_on_its_own_side(side):
    frequency, radians = 0.5, 0.01
    fringes = np.sin(2 * np.pi * frequency * PIXEL_CENTRES_UM) * np.sinc(frequency * 0.25)
    image = image_of(phase_grating(frequency, radians), side * 0.4)
    np.testing.assert_allclose(image[0], 1 - side * radians * fringes, atol=2e-4)


def test_dark_field_collects_the_first_order_of_a_grating_too_fine_for_the_lens():
    grating = phase_grating(1.25, 0.8)
    np.testing.assert_allclose(image_of(grating, 0.7), j1(0.8) ** 2, rtol=1e-3)
    np.testing.assert_allclose(image_of(grating, 0, 0.7), 0, atol=1e-6)


def test_a_coarse_pixel_is_the_mean_of_the_fine_pixels_in_it():
    specimen = speck("purple", 13.3, 17.1, 1.0)
    fine = image_of(specimen, 0.3, 0.1)
    coarse = image_of(specimen, 0.3, 0.1, lens=replace(LENS, pixel_size_um=1.0))
    np.testing.assert_allclose(coarse, fine.reshape(32, 4, 32, 4).mean(axis=(1, 3)), atol=1e-4)


def test_lateral_colour_moves_red_but_not_green():
    specimen, lens = speck("pigment", 16, 16, 0.6), replace(LENS, lateral_colour_um=0.4)
    green, red = (image_of(specimen, lens=lens, wavelength_nm=nm) for nm in (530, 630))
    assert (darkest_x_um(green), darkest_x_um(red)) == pytest.approx((16, 16.4), abs=0.03)


def test_the_shadow_of_dust_moves_with_the_led():
    specimen = speck("dust", 16, 16, 5)
    on_axis, tilted = image_of(specimen), image_of(specimen, 0.04)
    overlaps = [np.sum(np.roll(on_axis, shift, axis=1) * tilted) for shift in range(40)]
    assert np.argmax(overlaps) * 0.25 == pytest.approx(DUST_HEIGHT_UM * 0.04, abs=0.5)


@pytest.mark.parametrize("film", DESIGNS)
@pytest.mark.parametrize(
    ("move", "move_led"),
    [(np.rot90, lambda na: -1j * na), (np.fliplr, lambda na: -np.conj(na))],
    ids=["turn", "flip"],
)
def test_moving_the_specimen_permutes_the_leds_and_moves_the_image(film, move, move_led):
    lens, leds = DESIGNS[film].lens, DESIGNS[film].leds
    specimen = Specimen.blank((192, 192), lens.pixel_size_um / 2)
    slide = replace(SimulatedSlide.from_seed("thin", 0), dust_per_mm2=0)
    draw_thin_film(specimen, slide, np.random.default_rng(0), infected_share=1, late_stage_share=0)
    moved = Specimen({name: move(v) for name, v in specimen.layers.items()}, specimen.pitch_um)

    sources = list(zip(leds.na_x + 1j * leds.na_y, leds.wavelength_nm, strict=True))
    after = dict(zip(sources, form_images(moved, lens, leds, focus_um=1), strict=True))
    for (na, nm), before in zip(
        sources, form_images(specimen, lens, leds, focus_um=1), strict=True
    ):
        np.testing.assert_allclose(after[move_led(na), nm], move(before), atol=1e-3 * before.max())
