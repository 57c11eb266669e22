"""The real stacks, with nothing given but their own setup.toml and frames.csv."""

import numpy as np
from scipy import ndimage

from benchmarks.pictures import ELFPIE_8_6, RAYLEIGH_DIP, bar_dip, lone_red_cells, seam_height
from hemolux.formats.folder import read_folder
from hemolux.reconstruct.fpm import reconstruct_fpm
from hemolux.reconstruct.fpm.tiles import Tiling
from hemolux.reconstruct.methods import reconstruct_field
from hemolux.reconstruct.result import Region


def test_each_colour_of_the_blood_smear_fits_its_frames(data_dir):
    for colour in ("red", "green", "blue"):
        result = reconstruct_field("fpm", data_dir / "fpm-blood-uconn" / colour)
        assert result.residual <= 0.09
        assert result.notes == ()


def test_the_colours_show_the_same_separate_red_cells(data_dir):
    result = reconstruct_field("fpm", data_dir / "fpm-blood-uconn")
    assert result.wavelengths_nm == (630, 532, 475)
    assert lone_red_cells(result.amplitude[1], result.pixel_size_um) >= 20
    # Each colour is solved from its own frames, so detail that they share is real.
    fine = [(one - ndimage.gaussian_filter(one, 3)).ravel() for one in result.amplitude]
    assert np.corrcoef(fine).min() > 0.5


def test_the_target_resolves_element_8_6_across_tiles(data_dir):
    capture = read_folder(data_dir / "fpm-usaf-elfpie").fields[0].open()
    region = Region(610, 440, 300, 208)
    result = reconstruct_fpm(capture, region=region)
    assert bar_dip(-(result.amplitude[0] ** 2), region, ELFPIE_8_6) > 2 * RAYLEIGH_DIP
    raw = capture.read(slice(1), region.rows, region.columns)[0].astype(float)
    assert bar_dip(-raw, region, ELFPIE_8_6) < RAYLEIGH_DIP
    tiles = Tiling.of(region, Region.of(capture), 128).tiles
    assert seam_height(result.amplitude[0], result, tiles) < 0.02
    # The stated pixel is 12% too large, which makes the LEDs seem nearer the axis.
    assert [note.code for note in result.notes] == ["led_spacing"]
