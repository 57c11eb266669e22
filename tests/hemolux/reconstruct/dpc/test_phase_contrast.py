"""A planted weak specimen comes back from half pupils and from single LEDs."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from benchmarks.dpc import NA, PIXEL_UM
from benchmarks.pictures import RAYLEIGH_DIP, RETINEX_10_2, bar_dip
from hemolux.errors import InputError
from hemolux.optics.capture import Light
from hemolux.reconstruct.dpc import DpcSettings, check_dpc, reconstruct_dpc
from hemolux.reconstruct.dpc.forward import half_pupil_frames
from hemolux.reconstruct.dpc.settings import CENTROID, USUAL_DIRECTIONS
from hemolux.reconstruct.methods import reconstruct_field
from hemolux.reconstruct.result import Region
from tests.support.planted_waves import OPTICS, capture_of, fpm_frames, led_grid, planted_specimen

SPECIMEN = np.exp(
    ndimage.gaussian_filter(
        np.log(planted_specimen(90, 120, strength=0.4, upsampling=1)), 1, mode="wrap"
    )
)


def half_pupils(directions=USUAL_DIRECTIONS, illumination_na=0.1):
    """Free of noise, so that any error is the method's own."""
    frames = half_pupil_frames(
        SPECIMEN, illumination_na=illumination_na, directions_yx=directions, upsampling=1, **OPTICS
    )
    capture = capture_of(frames, directions[:, ::-1] * CENTROID * illumination_na)
    return replace(capture, pixels=frames)


def errors(result, blur_px=None):
    """Of the phase and the amplitude, as shares of their contrast, within any broadest scale."""
    for found, planted in (
        (result.phase_rad[0], np.angle(SPECIMEN)),
        (result.amplitude[0], np.abs(SPECIMEN)),
    ):
        pair = [found, planted[result.region.rows, result.region.columns]]
        if blur_px:
            pair = [one - ndimage.gaussian_filter(one, blur_px, mode="wrap") for one in pair]
        yield np.std(pair[0] - pair[1]) / np.std(pair[1])


@pytest.mark.parametrize(
    "directions",
    [USUAL_DIRECTIONS, np.array([(0.6, 0.8), (0.8, -0.6), (-0.8, 0.6), (-0.6, -0.8)])],
    ids=["usual", "turned and out of order"],
)
def test_half_pupils_give_the_phase_in_radians_and_the_amplitude(directions):
    result = reconstruct_dpc(half_pupils(directions))
    assert result.notes == ()
    assert max(errors(result)) < 0.25


def test_a_source_smaller_than_the_pupil_is_read_from_the_centroids():
    capture = half_pupils(illumination_na=0.07)
    right, _ = errors(reconstruct_dpc(capture), 1.5)
    wrong, _ = errors(reconstruct_dpc(capture, DpcSettings(illumination_na=0.1)), 1.5)
    assert right < 0.3 < wrong


def test_four_frames_without_lights_take_the_usual_order_and_say_so():
    capture = half_pupils()
    result = reconstruct_dpc(replace(capture, lights=()))
    assert [note.code for note in result.notes] == ["half_pupil_order"]
    assert np.allclose(result.waves, reconstruct_dpc(capture).waves)


def test_a_region_matches_the_whole_field():
    capture, region = half_pupils(), Region(83, 11, 30, 41)
    part, whole = reconstruct_dpc(capture, region=region), reconstruct_dpc(capture)
    assert np.abs(part.waves - whole.waves[:, region.rows, region.columns]).mean() < 0.02


@pytest.mark.parametrize("defocus_um", [0, 50])
def test_an_led_stack_is_focused_and_solved(defocus_um):
    leds = led_grid(9, 0.031)
    frames = fpm_frames(SPECIMEN, leds, upsampling=1, defocus_um=defocus_um)
    result = reconstruct_dpc(capture_of(frames, leds))
    assert result.defocus_um[0] == pytest.approx(defocus_um, abs=3)
    assert max(errors(result, 4)) < 0.25


def blank(na_xy, **optics):
    return capture_of(np.zeros((len(na_xy), 40, 40)), na_xy, **optics)


@pytest.mark.parametrize(
    ("capture", "message"),
    [
        (blank(USUAL_DIRECTIONS * 0.04, objective_na=None), "objective_na .* is not stated"),
        (blank(USUAL_DIRECTIONS * 0.04, pixel_size_um=5.86), "5.86 is too coarse"),
        (blank(USUAL_DIRECTIONS[:2] * 0.04), "needs 4 half-pupil frames .* gives 2"),
        (blank(USUAL_DIRECTIONS[[0, 1, 0, 1]] * 0.04), "two opposite pairs that cross"),
        (blank(led_grid(3, 0.2)), "1 of the frames"),
        (replace(blank(led_grid(3)), lights=()), "each of the 9 frames"),
        (replace(blank(led_grid(3)), lights=(Light(role="dark"),) * 9), "of 0 wavelengths"),
    ],
)
def test_refuses_from_the_description_alone(capture, message):
    with pytest.raises(InputError, match=message):
        check_dpc(capture)


@pytest.mark.parametrize("na_xy", [USUAL_DIRECTIONS * 0.04, led_grid(3)])
def test_refuses_black_frames(na_xy):
    with pytest.raises(InputError, match=r"no light|only 0 of"):
        reconstruct_dpc(blank(na_xy))


def test_the_real_target_resolves_element_10_2(data_dir):
    optics = {"pixel_size_um": PIXEL_UM, "objective_na": NA, "wavelength_nm": 532}
    result = reconstruct_field("dpc", data_dir / "dpc-usaf-retinex", **optics)
    phase = result.phase_rad[0]
    assert bar_dip(phase, result.region, RETINEX_10_2) > RAYLEIGH_DIP
    assert bar_dip(ndimage.gaussian_filter(phase, 1.5), result.region, RETINEX_10_2) < RAYLEIGH_DIP
