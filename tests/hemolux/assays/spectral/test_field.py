"""The paper's analysis recovers what was planted."""

from dataclasses import replace

import numpy as np
import pytest

from hemolux.assays import get_assay
from hemolux.assays.spectral.clustering import cluster
from hemolux.assays.spectral.field import normalised, read_signals
from hemolux.assays.spectral.frames import bands_of
from hemolux.optics.bands import WAVELENGTHS_NM
from hemolux.simulate.unstained import absorption_per_um


def field_of(capture):
    return normalised(*read_signals(capture, bands_of(capture)))


def test_haemoglobin_absorbs_as_its_table_says():
    assert absorption_per_um("oxy", 405) == pytest.approx(0.39, abs=0.005)


def test_every_band_is_moved_back_by_its_own_shift(microscope, infected):
    field = field_of(infected[0])
    planted = np.array([(each.shift_um.real, each.shift_um.imag) for each in microscope.faults])
    planted = (planted - planted[field.anchor]) / microscope.pixel_size_um
    assert np.abs(planted).max() > 1.5
    assert np.abs(field.shifts_px - planted).max() < 1


def test_the_virtual_bright_does_the_work_of_a_real_one(infected):
    capture, _ = infected
    kept = [
        frame
        for frame, light in enumerate(capture.lights)
        if light.role != "bright" or light.mode == "scattering"
    ]
    lights = tuple(capture.lights[frame] for frame in kept)
    full = field_of(capture)
    fitted = field_of(replace(capture, pixels=capture.read()[kept], lights=lights))
    is_clear = full.planes[1] > 0.98
    assert np.abs(np.median(full.planes[:26, is_clear], axis=1) - 1).max() < 0.01
    assert np.abs(np.median(full.planes[26:, is_clear], axis=1)).max() < 0.01
    assert np.abs(fitted.planes - full.planes).mean() < 0.01


def test_planted_groups_of_spectra_are_the_clusters_and_rise_above_the_noise():
    rng = np.random.default_rng(0)
    groups = np.repeat([0, 1, 2], [9, 118, 326])
    spectra = rng.uniform(0.5, 1, (3, 39))[groups] + rng.normal(0, 0.01, (453, 39))
    found = cluster(spectra)
    assert found.clusters.tolist() == groups.tolist()
    ratios = found.singular_values / found.noise_floor
    assert ratios[:3].min() > 5
    assert np.abs(ratios[3:] - 1).max() < 0.15
    assert np.corrcoef(found.base_spectra[0], spectra.mean(axis=0))[0, 1] > 0.99


def test_an_exploration_shows_the_soret_band_and_red_cells(infected):
    exploration = get_assay("spectral").explore(infected[0])
    figures = exploration.figures
    transmitted = np.median(figures.spectra, axis=0)[:13]
    assert WAVELENGTHS_NM[transmitted.argmin()] in (405, 430)
    assert sorted(figures.leaves) == list(range(len(figures.boxes)))
    x, y = np.array(figures.boxes, int).T[:2]
    red, green, _ = np.median(exploration.pictures["transmission"][y, x], axis=0)
    assert red > green + 5
