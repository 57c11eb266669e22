"""A planted specimen comes back, whatever is wrong with the microscope or its description."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from hemolux.errors import InputError
from hemolux.optics.capture import Capture, Light
from hemolux.optics.propagation import Sampling, propagate
from hemolux.reconstruct.fpm import FpmSettings, reconstruct_fpm
from hemolux.reconstruct.methods import reconstruct_field
from hemolux.reconstruct.refocus import refocused
from hemolux.simulate import write_folder
from tests.support.planted_waves import (
    OPTICS,
    UPSAMPLING,
    capture_of,
    fpm_capture,
    fpm_frames,
    led_grid,
    planted_specimen,
    wave_error,
)

SPECIMEN, LEDS = planted_specimen(), led_grid()
# About 0.11 of the specimen's contrast is finer than the LEDs reach.
RECOVERED = 0.15
AS_STATED = FpmSettings(calibrate_leds=False, recover_pupil=False, defocus_um=0)


def error_of(capture, settings=None):
    return wave_error(reconstruct_fpm(capture, settings).waves[0], SPECIMEN)


def test_recovers_amplitude_and_phase_finer_than_the_objective_passes():
    result = reconstruct_fpm(fpm_capture())
    assert (result.waves.shape, result.notes) == ((1, 128, 128), ())
    assert wave_error(result.waves[0], SPECIMEN) < RECOVERED
    assert result.residual < 0.04
    is_clear = ndimage.binary_erosion(np.abs(SPECIMEN - 1) < 0.02)
    assert np.median(result.amplitude[0][is_clear]) == pytest.approx(1, abs=0.05)
    assert np.median(result.phase_rad[0][is_clear]) == pytest.approx(0, abs=0.25)
    assert error_of(capture_of(fpm_frames(SPECIMEN, led_grid(3)), led_grid(3))) > 2 * RECOVERED


@pytest.mark.parametrize("defocus_um", [-90, 40])
def test_finds_the_defocus(defocus_um):
    result = reconstruct_fpm(fpm_capture(defocus_um=defocus_um))
    assert result.defocus_um[0] == pytest.approx(defocus_um, abs=3)
    assert wave_error(result.waves[0], SPECIMEN) < RECOVERED


def test_finds_the_defocus_of_a_clear_specimen():
    result = reconstruct_fpm(fpm_capture(np.exp(1j * np.angle(SPECIMEN)), defocus_um=60))
    assert result.defocus_um[0] == pytest.approx(60, abs=3)


def test_refocusing_afterwards_finds_detail_that_lies_at_another_depth():
    sampling = Sampling.of(OPTICS["pixel_size_um"] / UPSAMPLING, OPTICS["wavelength_nm"])
    result = reconstruct_fpm(fpm_capture(propagate(SPECIMEN, 10, sampling)))
    assert wave_error(refocused(result, 10).waves[0], SPECIMEN) < 0.2
    assert wave_error(result.waves[0], SPECIMEN) > 0.4


def test_a_dead_led_is_named_and_left_out():
    frames = fpm_frames(SPECIMEN, LEDS)
    frames[25] = 0
    result = reconstruct_fpm(capture_of(frames, LEDS))
    assert [note.message[-4:] for note in result.notes] == [" 26."]
    assert wave_error(result.waves[0], SPECIMEN) < RECOVERED


@pytest.mark.parametrize(
    "frames",
    [
        lambda: fpm_frames(SPECIMEN, LEDS, aberration_rad=lambda x, y: 1.2 * (x * x - y * y)),
        lambda: fpm_frames(SPECIMEN, LEDS) * np.random.default_rng(0).uniform(0.5, 1.5, (49, 1, 1)),
        lambda: fpm_frames(SPECIMEN, LEDS + np.random.default_rng(0).normal(0, 0.005, (49, 2))),
    ],
    ids=["astigmatism", "led brightness", "led positions"],
)
def test_self_calibration_undoes(frames):
    capture = capture_of(frames(), LEDS)
    assert error_of(capture) < RECOVERED < error_of(capture, AS_STATED)


def test_dark_field_frames_exposed_differently_and_a_camera_offset():
    is_dark = (np.hypot(*LEDS.T) > 0.1)[:, None, None]
    frames = fpm_frames(SPECIMEN, LEDS) * np.where(is_dark, 0.35, 1) + 0.01
    assert error_of(capture_of(frames, LEDS)) < 0.2


@pytest.mark.parametrize(
    ("real", "optics", "code", "words"),
    [
        (LEDS * 1.12, {}, "led_spacing", "12% larger"),
        (LEDS @ [[0.99, 0.14], [-0.14, 0.99]], {}, "led_rotation", "8."),
        (LEDS + np.array([0.012, -0.008]), {}, "led_shift", "na_x 0.012, na_y -0.00"),
        (LEDS[:, ::-1], {}, "led_mirrored", "swapped"),
        (LEDS, {"objective_na": 0.12}, "pupil_radius", "objective_na were 0.10"),
    ],
)
def test_says_what_disagrees_and_solves_with_what_it_measured(real, optics, code, words):
    specimen = planted_specimen(128, 128)
    result = reconstruct_fpm(capture_of(fpm_frames(specimen, real), LEDS, **optics))
    assert [note.code for note in result.notes] == [code]
    assert words in result.notes[0].message
    assert wave_error(result.waves[0], specimen) < RECOVERED


def test_frames_in_another_order_than_their_rows_are_refused():
    shuffled = np.random.default_rng(0).permutation(LEDS)
    with pytest.raises(InputError, match="order of the frames"):
        reconstruct_fpm(capture_of(fpm_frames(SPECIMEN, shuffled), LEDS))


def test_an_empty_slide_stays_empty_and_admits_that_nothing_could_be_checked():
    result = reconstruct_fpm(fpm_capture(np.ones_like(SPECIMEN)))
    assert {note.code for note in result.notes} == {"focus_unsure", "geometry_unchecked"}
    assert np.abs(result.waves - 1).mean() < 0.03


def test_dark_frames_exposure_times_and_amplitude_values_are_undone():
    plain = fpm_capture()
    times_ms = np.where(np.hypot(*LEDS.T) > 0.1, 40.0, 1.0)
    dark = np.random.default_rng(0).uniform(0, 3000, (1, 64, 64))
    lights = [
        light.model_copy(update={"exposure_ms": ms})
        for light, ms in zip(plain.lights, times_ms, strict=True)
    ]
    recorded = Capture(
        np.sqrt(np.concatenate([plain.read() * times_ms[:, None, None] + dark, dark])),
        plain.optics.model_copy(update={"values": "amplitude"}),
        (*lights, Light(role="dark")),
    )
    assert np.abs(reconstruct_fpm(recorded).waves - reconstruct_fpm(plain).waves).mean() < 0.005


def test_saturated_pixels_count_only_as_a_lower_bound():
    plain = fpm_capture()
    ceiling = round(0.95 * np.median(plain.read()[len(LEDS) // 2]))
    result = reconstruct_fpm(replace(plain, pixels=np.minimum(plain.read(), ceiling)))
    assert wave_error(result.waves[0], SPECIMEN) < RECOVERED
    assert [note.code for note in result.notes] == ["saturated"]


def test_bright_frames_are_divided_out():
    plain = fpm_capture()
    response = np.random.default_rng(0).uniform(0.6, 1.4, (1, 64, 64))
    uneven = replace(plain, pixels=plain.read() * response)
    frames = np.concatenate([uneven.read(), 500 * response])
    with_flat = Capture(frames, plain.optics, (*plain.lights, Light(role="bright")))
    assert error_of(with_flat) < RECOVERED < error_of(uneven)


def test_three_colours_are_focused_apart_and_laid_over_each_other():
    truth = {470: (-30, 3), 520: (0, 0), 630: (45, -2)}
    frames = [
        fpm_frames(np.roll(SPECIMEN, shift, axis=1), LEDS, wavelength_nm=nm, defocus_um=um)
        for nm, (um, shift) in truth.items()
    ]
    capture = capture_of(np.concatenate(frames), np.tile(LEDS, (3, 1)))
    lights = tuple(Light(na_x=x, na_y=y, wavelength_nm=nm) for nm in truth for x, y in LEDS)
    result = reconstruct_fpm(replace(capture, lights=lights), FpmSettings(upsampling=2))
    assert result.wavelengths_nm == (630, 520, 470)
    assert result.defocus_um == pytest.approx((45, 0, -30), abs=4)
    assert max(wave_error(wave, SPECIMEN) for wave in result.waves) < 0.25


def test_a_film_from_the_independent_simulator_raises_no_false_alarm(tmp_path):
    (path,) = write_folder("thin", tmp_path / "film", slides=1, size_px=160)
    result = reconstruct_field("fpm", path)
    assert (len(result.waves), result.notes) == (3, ())
    assert result.residual < 0.06
