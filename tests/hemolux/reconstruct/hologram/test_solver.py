import numpy as np
import pytest
from scipy.io import loadmat

from benchmarks.planted_holograms import (
    CONTRASTS,
    LENS_FREE,
    cells,
    noisy_hologram,
    plain_recovery,
    wave_error,
)
from hemolux.errors import InputError
from hemolux.optics.capture import Capture, Light, Optics
from hemolux.reconstruct.hologram import solver
from hemolux.reconstruct.hologram.recovery import recover_wave
from hemolux.reconstruct.methods import reconstruct_field
from hemolux.reconstruct.refocus import refocused

DISTANCE_UM = 400
OPTICS = Optics(pixel_size_um=1.12, wavelength_nm=637, distance_um=DISTANCE_UM)
SENSOR = np.s_[40:-37, 50:-41]


def planted(contrast="phase", shape=(320, 384)):
    """The wave on the sensor's grid, and its hologram, simulated twice as finely."""
    rng = np.random.default_rng(30)
    fine = np.exp(CONTRASTS[contrast] * cells((2 * shape[0], 2 * shape[1]), rng, radius_px=7))
    wave = fine.reshape(shape[0], 2, shape[1], 2).mean(axis=(1, 3))
    return wave, noisy_hologram(fine, DISTANCE_UM, rng, binning=2)


@pytest.fixture(scope="module")
def sensed():
    wave, intensity = planted()
    return wave[SENSOR], intensity[SENSOR]


def solve(*frames, lights=(), **options):
    return reconstruct_field("hologram", Capture(np.array(frames), OPTICS, lights), **options)


def codes(result):
    return [note.code for note in result.notes]


@pytest.mark.parametrize("contrast", CONTRASTS)
def test_recovery_removes_the_twin_as_well_as_the_published_recipe(contrast):
    wave, intensity = planted(contrast, (160, 192))
    inputs = np.sqrt(intensity), DISTANCE_UM, LENS_FREE
    error = wave_error(recover_wave(*inputs), wave)
    assert error < 1.02 * wave_error(plain_recovery(*inputs), wave)
    assert error < wave_error(recover_wave(*inputs, iterations=0), wave) / 3
    assert wave_error(solve(intensity).waves[0], wave) < 1.1 * error


def test_a_sensor_s_edges_do_not_wrap_around(sensed):
    wave, intensity = sensed
    periodic = recover_wave(np.sqrt(intensity), DISTANCE_UM, LENS_FREE)
    assert wave_error(solve(intensity).waves[0], wave) < min(wave_error(periodic, wave), 0.35)


def test_an_uneven_beam_is_divided_out_with_or_without_a_background(sensed):
    wave, intensity = sensed
    y, x = np.indices(intensity.shape)
    beam = 900 * np.exp(-((x - 100) ** 2 + (y - 150) ** 2) / 250**2)
    even = wave_error(solve(intensity).waves[0], wave)
    assert wave_error(solve(intensity * beam).waves[0], wave) < 1.05 * even

    dusty, dark = beam * (1 + 0.3 * np.sin(x / 2) * np.sin(y / 3)), 100 + 20 * (y % 2)
    lights = tuple(Light(role=role) for role in ("dark", "sample", "bright"))
    result = solve(dark, intensity * dusty + dark, 0.8 * dusty + dark, lights=lights)
    assert wave_error(result.waves[0], wave) < 1.05 * even


def test_regions_and_tiles_agree_with_the_whole(sensed, monkeypatch):
    whole = solve(sensed[1]).waves[0]
    part = solve(sensed[1], region=(200, 10, 50, 40))
    assert np.abs(part.waves[0] - whole[10:50, 200:250]).mean() < 0.01
    monkeypatch.setattr(solver, "TILE_PX", 130)
    assert np.abs(solve(sensed[1]).waves[0] - whole).mean() < 0.01


def test_a_wrong_distance_is_pointed_out_and_refocusing_mends_it(sensed):
    _, intensity = sensed
    result = solve(intensity, distance_um=DISTANCE_UM - 40, iterations=0)
    assert codes(result) == ["distance_disagrees"]
    mended, right = refocused(result, 40), solve(intensity, iterations=0)
    assert (mended.distance_um, codes(right)) == (DISTANCE_UM, [])
    assert (
        wave_error(mended.waves, right.waves) < 0.15 < 0.4 < wave_error(result.waves, right.waves)
    )


def test_what_spoils_a_hologram_is_named(sensed):
    clipped = np.minimum(sensed[1] * 3500, 4095).astype(np.uint16)
    result = solve(clipped, clipped, objective_na=0.5, iterations=0)
    assert codes(result) == ["several_frames", "pixel_too_coarse", "saturated"]
    assert "pixel_size_um is 1.12" in result.notes[1].message


@pytest.mark.parametrize(
    ("pixels", "options", "message"),
    [
        (np.zeros((32, 32)), {}, "holds no light"),
        (np.full((32, 32), np.nan), {}, "NaN"),
        (np.ones((8, 32)), {}, "at least 16"),
        (np.ones((32, 32)), {"distance_um": -400}, "cannot be negative"),
        (np.ones((32, 32)), {"frame": 1}, "the last is 0"),
        (np.ones((32, 32)), {"region": (20, 0, 20, 20)}, "must lie inside"),
        (np.ones((32, 32)), {"sweeps": 3}, "not a setting of hologram"),
    ],
)
def test_unusable_input_is_refused(pixels, options, message):
    with pytest.raises(InputError, match=message):
        solve(pixels, **options)


@pytest.mark.parametrize(
    ("path", "distance_um", "tolerance_um"),
    [
        ("holo-usaf-thu", 41_400, 0.03 * 41_400),
        ("holo-bead-holopy", 17.4, 1.5),
        ("holo-bead-holopy/image01.jpg", 17.4, 1.5),
    ],
)
def test_real_holograms_are_focused(data_dir, path, distance_um, tolerance_um):
    result = reconstruct_field("hologram", data_dir / path, iterations=0)
    assert result.is_focus_sure
    assert result.distance_um == pytest.approx(distance_um, abs=tolerance_um)


@pytest.mark.parametrize(("frame", "distance_um"), [(0, 300), (1, 375)])
def test_the_pap_smear_is_right_or_unsure(data_dir, frame, distance_um):
    result = reconstruct_field("hologram", data_dir / "holo-pap-ozcan", frame=frame, iterations=0)
    assert codes(result) == ["focus_unsure"] or abs(result.distance_um / distance_um - 1) < 0.03


def test_the_pap_smear_resembles_its_authors_field_only_in_focus(data_dir):
    folder = data_dir / "holo-pap-ozcan"
    reference = np.hypot(*loadmat(folder / "pap_demo_FOV1.mat")["targetData"].T).T

    def likeness(distance_um):
        result = reconstruct_field("hologram", folder, distance_um=distance_um)
        return np.corrcoef(result.amplitude.ravel(), reference.ravel())[0, 1]

    # Its SOURCE.md gives 0.29 for plain back-propagation.
    assert likeness(300) > 0.29 > likeness(150)
