from dataclasses import replace

import numpy as np
import pytest

from hemolux.reconstruct.hologram.solver import reconstruct_hologram
from hemolux.simulate import diluted_blood
from hemolux.simulate.diluted_blood import Blood, platelet_path, red_cell_thickness
from hemolux.simulate.lens_free import Sensor, simulate_hologram


@pytest.mark.parametrize("axis", [(0, 0, 1), (0.6, 0, 0.8), (0.8, 0.6, 0)])
def test_the_reference_red_cell_holds_93_femtolitres(axis, monkeypatch):
    # The usual step rounds a flat-lying cell's volume by 1%.
    monkeypatch.setattr(diluted_blood, "DEPTH_STEP_UM", 0.02)
    thickness = red_cell_thickness(
        0.1, np.array(axis, float), diameter=7.8, rim=2.4, middle=1, ring=5.46
    )
    assert thickness.sum() * 0.1**2 == pytest.approx(93.3, abs=0.5)


def test_a_platelet_holds_9_to_12_femtolitres():
    rng = np.random.default_rng(0)
    volumes = [platelet_path(Blood(), 0.37, rng).sum() * 0.37**2 / 0.045 for _ in range(50)]
    assert 9 <= min(volumes) < max(volumes) <= 12


def test_cells_are_planted_at_their_density_distance_and_places():
    hologram = simulate_hologram(Sensor(distance_um=600), Blood(), seed=0, size_px=512, unseen_px=0)
    assert len(hologram.red_cells) == pytest.approx(1640 / 4, rel=0.15)
    capture = hologram.capture
    searched = capture.optics.model_copy(update={"distance_um": (300, 1500)})
    result = reconstruct_hologram(replace(capture, optics=searched))
    assert result.distance_um == pytest.approx(600, abs=10)
    scattered = np.abs(result.waves[0] - 1)
    at_platelets = scattered[
        hologram.platelets.imag.astype(int), hologram.platelets.real.astype(int)
    ]
    assert np.median(at_platelets) > 8 * np.median(scattered)
