"""Regions and tiles, and what is refused."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from hemolux.errors import InputError
from hemolux.optics.capture import Capture, Light, Optics
from hemolux.reconstruct.fpm import FpmSettings, check_fpm, reconstruct_fpm
from hemolux.reconstruct.fpm.tiles import Mosaic, Tiling
from hemolux.reconstruct.result import Region
from tests.support.planted_waves import (
    OPTICS,
    capture_of,
    fpm_capture,
    led_grid,
    planted_specimen,
    wave_error,
)

DISTANCE_MM = 30


@pytest.fixture(scope="module")
def specimen():
    return planted_specimen(224, 320)


@pytest.fixture(scope="module")
def wide(specimen):
    """The LEDs are so near that their angles change by a seventh of the NA across the field."""
    return fpm_capture(specimen, led_distance_mm=DISTANCE_MM)


@pytest.mark.parametrize("led_distance_mm", [DISTANCE_MM, None])
def test_a_field_in_tiles_is_as_good_on_the_seams_as_elsewhere(specimen, wide, led_distance_mm):
    result = reconstruct_fpm(wide, FpmSettings(led_distance_mm=led_distance_mm))
    wave = result.waves[0]
    # Strips of 16 raw pixels: some lie on seams, and some in the middle of tiles.
    strips = [np.s_[:, left : left + 48] for left in range(16, 580, 32)]
    errors = [wave_error(wave[strip], specimen[strip]) for strip in strips]
    assert max(errors) < min(0.2, 1.3 * np.median(errors))
    assert np.abs(np.angle(wave * specimen.conj() / np.vdot(specimen, wave))).mean() < 0.15
    assert result.notes == ()


def test_tiles_fit_worse_with_the_same_angles_everywhere(wide):
    fit = [
        reconstruct_fpm(wide, FpmSettings(led_distance_mm=mm, calibrate_leds=False, sweeps=3))
        for mm in (DISTANCE_MM, None)
    ]
    assert fit[0].residual < 0.7 * fit[1].residual


def test_a_region_off_the_axis_covers_exactly_its_pixels(specimen, wide):
    region = Region(231, 17, 75, 50)
    result = reconstruct_fpm(wide, FpmSettings(led_distance_mm=DISTANCE_MM), region=region)
    assert (result.region, result.waves.shape) == (region, (1, 100, 150))
    assert wave_error(result.waves[0], specimen[34:134, 462:612]) < 0.2


@pytest.mark.parametrize(
    "region", [Region(0, 0, 333, 201), Region(5, 190, 300, 1), Region(332, 0, 1, 1)]
)
def test_tiles_weigh_every_pixel_once_and_agree_on_the_phase(region):
    tiling = Tiling.of(region, Region(0, 0, 333, 201), 64)
    canvas = np.zeros((2 * region.height, 2 * region.width), np.complex64)
    mosaic = Mosaic(tiling, canvas)
    for tile in tiling.tiles:
        mosaic.add(tile, np.ones((2 * tile.height, 2 * tile.width), np.complex64))
    assert np.allclose(canvas, 1, atol=1e-5)


def test_memory_follows_the_tile(wide):
    def working_bytes(capture):
        tracemalloc.start()
        result = reconstruct_fpm(capture, FpmSettings(tile_px=64, sweeps=1, defocus_um=0))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak - result.waves.nbytes

    quarter = replace(wide, pixels=wide.pixels[:, 56:168, 80:240])
    reconstruct_fpm(quarter)
    assert working_bytes(wide) < 1.3 * working_bytes(quarter)


def test_raising_from_progress_stops_the_tiles(wide):
    def cancel(progress):
        if progress.stage == "Solving tiles":
            raise KeyboardInterrupt(progress.done)

    with pytest.raises(KeyboardInterrupt, match="1"):
        reconstruct_fpm(wide, FpmSettings(sweeps=1), on_progress=cancel)


def blank(na_xy=None, size=64, **optics):
    na_xy = led_grid() if na_xy is None else na_xy
    return capture_of(np.zeros((len(na_xy), size, size)), na_xy, **optics)


@pytest.mark.parametrize(
    ("capture", "message"),
    [
        *((blank(**{name: None}), f"{name} .* is not stated.*setup.toml") for name in OPTICS),
        (replace(blank(), lights=()), "frames.csv .* each of the 49 frames"),
        (replace(blank(), lights=(Light(),) * 49), "frame 1 has no na_x"),
        (blank(pixel_size_um=3.45), "3.45 is too coarse .* 2.6 µm or less"),
        (blank(wavelength_nm=0.52), "in nanometres"),
        (blank(led_grid(2)), "at least 5 LEDs"),
        (blank(led_grid(3, 0.2)), "hardly overlap"),
        (blank(led_grid(3) + 0.3), "0 of the frames .* within objective_na"),
        (blank(size=20), "20 × 20"),
    ],
)
def test_refuses_from_the_description_alone(capture, message):
    with pytest.raises(InputError, match=message):
        check_fpm(capture)


def test_refuses_a_count_of_frames_that_differs_from_the_lights():
    with pytest.raises(InputError, match="48 frames, but the light is given for 49"):
        Capture(np.zeros((48, 64, 64)), Optics(**OPTICS), blank().lights)


@pytest.mark.parametrize(("value", "message"), [(0, "no light"), (np.nan, "not numbers")])
def test_refuses_frames_with_nothing_in_them(value, message):
    with pytest.raises(InputError, match=message):
        reconstruct_fpm(replace(blank(), pixels=np.full((49, 64, 64), value, np.float32)))


def test_refuses_too_little_upsampling():
    with pytest.raises(InputError, match="Give 2 or more"):
        reconstruct_fpm(blank(), FpmSettings(upsampling=1))
