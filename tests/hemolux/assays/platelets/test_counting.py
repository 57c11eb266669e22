from dataclasses import replace

import numpy as np
import pytest

import hemolux
from benchmarks.planted_holograms import noisy_hologram
from hemolux.assays.platelets import detector
from hemolux.assays.platelets.channel import find_channel
from hemolux.assays.platelets.validation.alignment import matches_within
from hemolux.optics.capture import Capture, Optics
from hemolux.simulate.diluted_blood import Blood
from hemolux.simulate.lens_free import Sensor, Walls, simulate_hologram
from tests.support.command import run


@pytest.fixture(scope="module")
def hologram():
    walls = Walls(width_um=400, offset_um=40, tilt_rad=0.05)
    return simulate_hologram(
        Sensor(distance_um=500), Blood(platelets_per_ul=2e6), seed=1, size_px=512, walls=walls
    )


def places(analysis):
    return np.array([complex(finding.x, finding.y) for finding in analysis.findings])


def f_measure(analysis, planted):
    return (
        2 * matches_within(places(analysis), planted, 5) / (len(analysis.findings) + len(planted))
    )


def test_cells_are_counted_in_the_channel_alone(hologram):
    analysis = hemolux.analyse("platelets", hologram.capture)
    assert f_measure(analysis, hologram.platelets) > 0.88
    assert analysis.examined["red_cells"] == pytest.approx(len(hologram.red_cells), rel=0.06)
    area_mm2 = 0.4 * 512 * 1.12e-3
    assert analysis.examined["blood_ul"] == pytest.approx(area_mm2 * 0.05 / 200, rel=0.05)


def test_tiles_change_nothing(hologram, monkeypatch):
    whole = places(hemolux.analyse("platelets", hologram.capture))
    monkeypatch.setattr(detector, "TILE_PX", 100)
    tiled = places(hemolux.analyse("platelets", hologram.capture))
    assert len(tiled) == len(whole) == matches_within(tiled, whole, 0.05)


def test_flat_discs_from_a_plainer_model_are_told_apart():
    rng = np.random.default_rng(0)
    centres = rng.uniform(8, 376, (260, 2)) @ [1, 1j]
    y, x = (np.indices((768, 768)) + 0.5) / 2
    phase = np.zeros(x.shape)
    for index, centre in enumerate(centres):
        radius_px, shift = (1.15, 0.8) if index < 60 else (3.4, 1.2)
        phase += shift * (np.hypot(x - centre.real, y - centre.imag) < radius_px)
    intensity = noisy_hologram(np.exp(1j * phase), 700, rng, binning=2)
    analysis = hemolux.analyse("platelets", Capture(intensity[None]))
    assert f_measure(analysis, centres[:60]) > 0.9
    assert "blood_ul" not in analysis.examined


def noisy(counts, spread):
    return counts + np.random.default_rng(0).normal(0, spread, counts.shape)


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda counts: np.minimum(counts, 9000), "overexposed"),
        (lambda counts: noisy(counts * 0 + 8000, 160), "focus"),
        (lambda counts: noisy(counts, 1500), "noise"),
        (lambda counts: np.tile(counts, (2, 1, 1)), "light"),
    ],
)
def test_a_spoilt_hologram_gives_no_count(hologram, spoil, code):
    capture = replace(hologram.capture, pixels=spoil(hologram.capture.read()))
    analysis = hemolux.analyse("platelets", capture)
    assert ([fault.code for fault in analysis.faults], analysis.findings) == ([code], ())


def test_blood_that_is_too_thick_gives_no_count():
    crowded = simulate_hologram(Sensor(dilution=60), Blood(), seed=0, size_px=256, unseen_px=0)
    (fault,) = hemolux.analyse("platelets", crowded.capture).faults
    assert "Dilute" in fault.message


def test_another_sensor_needs_its_own_model(hologram):
    capture = replace(hologram.capture, optics=Optics(pixel_size_um=1.67))
    assert "needs no labels" in hemolux.analyse("platelets", capture).faults[0].message


@pytest.mark.parametrize("turn_deg", [0, 3, 40, 90])
def test_two_channels_are_found_at_any_angle(turn_deg):
    rng = np.random.default_rng(turn_deg)
    ground = rng.uniform(0, 2000, (200_000, 2)) @ [1, 1j]
    across = ((ground - 1000 - 1000j) * np.exp(-1j * np.radians(turn_deg))).imag
    is_inside = np.abs(np.abs(across) - 450) < 300
    cells = np.r_[ground[is_inside][:3000], ground[~is_inside][:20]]
    channel = find_channel(cells, width=2000, height=2000)
    assert channel.share == pytest.approx(is_inside.mean(), rel=0.02)
    assert find_channel(ground[:3000], width=2000, height=2000).share == pytest.approx(1)


def test_a_folder_with_only_its_setup_trains_a_model(tmp_path):
    out = tmp_path / "own.hemolux"
    assert "pixel_size_um is not stated" in run("train", "platelets", tmp_path, "--out", out).stderr
    (tmp_path / "setup.toml").write_text(
        "pixel_size_um = 1.4\nwavelength_nm = 520\ndistance_um = 500\n"
    )
    result = run(
        "train", "platelets", tmp_path, "--out", out, "--steps", 100, "--start-from", "platelets"
    )
    assert result.exit_code == 0, result.stderr
    sensor = Sensor(pixel_size_um=1.4, wavelength_nm=520, distance_um=520)
    own = simulate_hologram(sensor, Blood(platelets_per_ul=1e6), seed=3, size_px=384)
    assert f_measure(hemolux.analyse(out, own.capture), own.platelets) > 0.8
