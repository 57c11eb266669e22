import numpy as np
import pytest

from hemolux.optics.led_array import LedArray
from hemolux.simulate import SimulatedMicroscope
from hemolux.simulate.field import blank_specimen


def empty_slide_electrons(microscope):
    specimen = blank_specimen((48, 48), microscope.lens.pixel_size_um)
    return np.array(list(microscope.expose(specimen, (48, 48), focus_um=0)))


@pytest.mark.parametrize(
    ("film", "sources", "bright", "degrees"), [("thin", 87, 27, 40), ("thick", 123, 39, 45)]
)
def test_the_layouts_are_the_papers(film, sources, bright, degrees):
    microscope = SimulatedMicroscope.for_film(film)
    na = microscope.leds.na
    assert (len(na), np.sum(na < microscope.lens.na), np.sum(na == 0)) == (sources, bright, 3)
    assert np.degrees(np.arcsin(na.max())) == pytest.approx(degrees, abs=0.1)


@pytest.mark.parametrize("film", ["thin", "thick"])
def test_faults_move_leds_a_little_and_never_across_the_cut_off(film):
    for seed in range(30):
        microscope = SimulatedMicroscope.for_film(film, seed=seed)
        nominal, true, na = microscope.leds, microscope.true_leds, microscope.lens.na
        assert 0 < np.hypot(true.na_x - nominal.na_x, true.na_y - nominal.na_y).max() < 0.05
        np.testing.assert_array_equal(true.na < na, nominal.na < na)


def test_a_faultless_flat_board_dims_as_the_fourth_power_of_the_cosine():
    electrons = empty_slide_electrons(SimulatedMicroscope.for_film("thin", seed=None))
    np.testing.assert_allclose(electrons[1] / electrons[0], (1 - 0.33**2) ** 2, rtol=1e-4)


def test_a_seed_gives_a_weak_led_dark_corners_and_a_fixed_pattern():
    microscope = SimulatedMicroscope.for_film("thick", seed=1)
    faultless = SimulatedMicroscope.for_film("thick", seed=None)
    output = (microscope.brightness / faultless.brightness).reshape(3, -1).mean(axis=0)
    assert np.sum(output < 0.78 * np.median(output)) == 1

    first, second = empty_slide_electrons(microscope)[:2]
    assert first[:4, :4].mean() < 0.99 * first[20:28, 20:28].mean()
    assert np.std(np.diff(first)) > 0.004 * first.mean()
    np.testing.assert_allclose(first / first.mean(), second / second.mean(), rtol=1e-4)


def test_another_array_leaves_the_lens_as_it_was():
    leds = LedArray.matrix(3, 3, pitch_mm=4, distance_mm=60)
    refitted = SimulatedMicroscope.for_film("thin", seed=2, leds=leds)
    assert refitted.leds is leds
    assert refitted.lens == SimulatedMicroscope.for_film("thin", seed=2).lens
    assert refitted.lens != SimulatedMicroscope.for_film("thin", seed=3).lens
