import numpy as np
import pytest

from hemolux.errors import InputError
from hemolux.optics.capture import Light
from hemolux.optics.led_array import LedArray, parse_led_array
from hemolux.optics.pattern import Pattern
from hemolux.optics.pattern_mapping import map_pattern
from hemolux.simulate import SimulatedMicroscope, SimulatedSlide, simulate_field

THIN_LEDS = SimulatedMicroscope.for_film("thin").leds


def random_pattern(seed):
    drive = np.random.default_rng(seed).random((2, len(THIN_LEDS))) ** 4
    return Pattern.quantised(drive, THIN_LEDS.lights, max_total_drive=30)


def green_pattern(levels_by_na_x):
    lights = [Light(na_x=na_x, na_y=0, wavelength_nm=530) for na_x in levels_by_na_x]
    return Pattern(drive=[list(levels_by_na_x.values())], lights=lights)


def green_row(*na_x):
    return LedArray.from_angles([(x, 0) for x in na_x], [530])


def mapped(pattern, leds, max_total_drive=30):
    return map_pattern(pattern, leds, objective_na=0.5, max_total_drive=max_total_drive)


def simulated_exposures(pattern):
    """On a faultless microscope, per unit of the light of an LED on the axis."""
    drive = np.array(pattern.drive)
    lit = np.flatnonzero(drive.any(axis=0))
    leds = LedArray.from_lights([pattern.lights[index] for index in lit])
    microscope = SimulatedMicroscope.for_film("thin", seed=None, leds=leds)
    field = simulate_field(
        microscope, SimulatedSlide.from_seed("thin", 0), size_px=128, noisy=False
    )
    return np.tensordot(drive[:, lit], field.capture.read(), 1) * microscope.brightness.max()


def test_a_pattern_maps_onto_its_own_array_unchanged():
    result = mapped(random_pattern(0), THIN_LEDS)
    assert result.pattern == random_pattern(0)
    assert result.exposure_time_factors == pytest.approx((1, 1))
    assert result.summary.startswith("Good fit: 100% of the light is placed, off by 0.000 NA and 0")


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("spec", ["sci-dome-793", "matrix:32x32:4mm:60mm:625,525,470nm"])
def test_shares_survive_within_eight_bits_and_the_current_limit(spec, seed):
    pattern, leds = random_pattern(seed), parse_led_array(spec)
    result = mapped(pattern, leds, max_total_drive=12)
    before, after = np.array(pattern.drive), np.array(result.pattern.drive)
    assert result.verdict == "good"
    assert after.sum(axis=1).max() <= 12 + 1e-9
    np.testing.assert_allclose(after * 255, np.round(after * 255), atol=1e-9)
    after *= np.array(result.exposure_time_factors)[:, None]
    for part in (lambda a: a.na < 0.5, lambda a: a.na > 0.5, lambda a: a.wavelength_nm > 600):
        np.testing.assert_allclose(after @ part(leds), before @ part(THIN_LEDS), rtol=0.03)


def test_light_stays_on_its_side_of_the_cut_off_and_off_the_rim():
    result = mapped(green_pattern({0.52: 1}), green_row(0.485, 0.503, 0.6))
    assert result.pattern.drive == ((0, 0, 1),)
    assert result.angle_error_na == pytest.approx(0.08)


def test_dark_field_light_is_split_to_keep_its_brightness():
    result = mapped(green_pattern({0.6: 1}), green_row(0.59, 0.65, 0.7))
    assert result.pattern.drive[0] == pytest.approx((1, (1 / 9 - 1 / 10) / (1 / 10 - 1 / 15), 0))


def test_equally_near_leds_share_the_light():
    result = mapped(green_pattern({0: 1}), parse_led_array("matrix:2x2:4mm:60mm:530nm"))
    assert result.pattern.drive == ((1, 1, 1, 1),)
    assert result.exposure_time_factors == (0.25,)


def test_a_missing_colour_is_left_out_and_reported():
    even = Pattern(drive=[[1] * len(THIN_LEDS)], lights=THIN_LEDS.lights)
    result = mapped(even, parse_led_array("sci-dome-793:520nm"))
    assert (result.placed_share, result.verdict) == (pytest.approx(2 / 3, abs=0.01), "poor")
    result = mapped(even, parse_led_array("sci-dome-793:625nm"))
    assert (result.placed_share, result.wavelength_error_nm) == pytest.approx((1 / 3, 5), abs=0.01)


def test_losing_one_faint_bright_field_led_is_a_poor_fit():
    assert mapped(green_pattern({0: 0.04, 0.6: 1}), green_row(0.6)).verdict == "poor"


def test_an_exposure_that_cannot_be_lit_is_refused():
    with pytest.raises(InputError, match=r"no LED near .* exposure 0"):
        mapped(green_pattern({0.6: 1}), green_row(0, 0.45))


def test_a_pattern_without_angles_is_refused():
    with pytest.raises(InputError, match="na_x"):
        mapped(Pattern(drive=[[1]], lights=[Light(wavelength_nm=530)]), THIN_LEDS)


def compare_exposures(spec):
    """A mixed and a dark-field exposure: the verdict, each one's change in detail and in level."""
    drive = np.array(random_pattern(1).drive)
    drive[1] *= THIN_LEDS.na > 0.5
    pattern = Pattern.quantised(drive, THIN_LEDS.lights, max_total_drive=30)
    result = mapped(pattern, parse_led_array(spec))
    before, after = simulated_exposures(pattern), simulated_exposures(result.pattern)
    after *= np.array(result.exposure_time_factors)[:, None, None]
    detail_errors = np.std(after - before, axis=(1, 2)) / np.std(before, axis=(1, 2))
    levels = after.mean(axis=(1, 2)) / before.mean(axis=(1, 2))
    print(spec, result.summary, detail_errors.round(2), levels.round(2))
    return result.verdict, detail_errors, levels


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("quasi-dome-581", "good"),
        ("sci-dome-793", "good"),
        ("matrix:32x32:4mm:60mm", "good"),
        ("matrix:16x16:8mm:60mm", "fair"),
    ],
)
def test_a_pattern_that_fits_gives_like_exposures(spec, expected):
    verdict, detail_errors, levels = compare_exposures(spec)
    assert verdict == expected
    assert np.all(detail_errors < (0.08, 0.3))
    np.testing.assert_allclose(levels, 1, atol=0.1)


def test_a_poor_fit_gives_unlike_exposures():
    verdict, detail_errors, _ = compare_exposures("rings:1@0,4@0.15,4@0.75")
    assert verdict == "poor"
    assert np.all(detail_errors > (0.15, 0.5))
