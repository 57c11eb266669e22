import csv

import numpy as np
import pytest

import hemolux
from hemolux.assays.platelets.validation.alignment import Affine, align, matches_within
from hemolux.assays.platelets.validation.fluorescence import denoise, learn_dictionary
from hemolux.errors import InputError
from tests.support.command import run


def scattered(rng, count, spread=1000):
    return rng.uniform(0, spread, (count, 2)) @ [1, 1j]


def test_matching_makes_the_most_pairs_not_the_nearest():
    assert matches_within(np.array([0, 3 + 0j]), np.array([2.9 + 0j, 5.5]), 3) == 2


@pytest.mark.parametrize(
    "planted", [Affine(0.82 + 0.05j, 0.003, 90 - 40j), Affine(0, 0.78, 30 + 900j)]
)
def test_a_planted_map_is_recovered_through_drift_and_strays(planted):
    rng = np.random.default_rng(0)
    pairs = []
    for _ in range(3):
        spots = scattered(rng, 70)
        drifted = planted(spots[:60]) + rng.normal(0, 3, (60, 2)) @ [1, 1j]
        pairs.append((spots, np.r_[drifted, scattered(rng, 30)]))
    corners = np.array([0, 1000, 1000j, 1000 + 1000j])
    found = align(pairs, scale=0.8, turn_deg=0)
    assert np.abs(found(corners) - planted(corners)).max() < 3
    assert found.inverse()(found(corners)) == pytest.approx(corners, abs=1e-6)


def test_unrelated_images_are_not_aligned():
    rng = np.random.default_rng(0)
    with pytest.raises(InputError, match="cannot be aligned"):
        align([(scattered(rng, 100), scattered(rng, 100)) for _ in range(4)], scale=1, turn_deg=0)


def test_the_dictionary_removes_most_noise():
    rng = np.random.default_rng(0)
    y, x = np.indices((200, 200))
    clean = sum(np.exp(-(np.abs(x + 1j * y - at) ** 2) / 8) for at in scattered(rng, 30, 200))
    noisy = (clean + rng.normal(0, 0.2, clean.shape)).astype(np.float32)
    assert np.std(denoise(noisy, learn_dictionary(noisy)) - clean) < 0.06


def test_simulated_pairs_validate_a_model_from_the_command_line(tmp_path):
    pairs, out, validated = tmp_path / "pairs", tmp_path / "study", tmp_path / "validated.hemolux"
    options = ("--slides", 3, "--size-px", 512, "--platelets-per-ul", 1.5e6, "--fluorescence")
    assert run("simulate", "platelets", "--out", pairs, *options).exit_code == 0
    result = run("validate", "platelets", pairs, "--out", out, "--model-out", validated)
    assert result.exit_code == 0, result.stderr
    with (out / "results.csv").open() as stream:
        f1 = {row["method"]: float(row["f1"]) for row in csv.DictReader(stream)}
    assert f1["Model"] > 0.9
    assert f1["Model"] > f1["Best threshold"] >= f1["Cross-validated threshold"] - 0.01
    card = hemolux.load_model(validated).manifest.card
    assert card.scores["simulated_fluorescence_f1"] == pytest.approx(f1["Model"], abs=1e-3)
    assert card.calibration_for(simulated_slide=False) is None

    next((pairs / "fluorescence").glob("*.tif")).unlink()
    assert "has no image of that name" in run("validate", "platelets", pairs, "--out", out).stderr
