import numpy as np
import pytest

from benchmarks.planted_holograms import CONTRASTS, LENS_FREE, cells, noisy_hologram, tissue
from hemolux.optics.propagation import Sampling, propagate
from hemolux.reconstruct.hologram.focus import find_focus

SHAPE = (448, 512)
# What a real sensor sees of a periodic simulation.
SENSOR = np.s_[64:-64, 64:-64]


@pytest.fixture
def rng():
    return np.random.default_rng(20)


@pytest.mark.parametrize("contrast", CONTRASTS)
@pytest.mark.parametrize("specimen", [cells, tissue])
@pytest.mark.parametrize(
    ("sampling", "distance_um"),
    [(LENS_FREE, 700), (Sampling(5, 0.6), 15_000), (Sampling(0.2, 0.5), 25)],
)
def test_it_finds_any_kind_of_object_with_no_range(rng, contrast, specimen, sampling, distance_um):
    wave = np.exp(CONTRASTS[contrast] * specimen(SHAPE, rng))
    focus = find_focus(noisy_hologram(wave, distance_um, rng, sampling=sampling)[SENSOR], sampling)
    assert focus.doubt is None
    assert focus.distance_um == pytest.approx(distance_um, rel=0.02)


def test_cells_through_a_channel_focus_near_its_middle(rng):
    wave = np.ones(SHAPE)
    for _ in range(10):
        wave = propagate(wave * np.exp(1.2j * cells(SHAPE, rng, cover=0.006)), 5, LENS_FREE)
    focus = find_focus(noisy_hologram(wave, 600, rng)[SENSOR], LENS_FREE, (400, 1200))
    assert focus.doubt is None
    assert focus.distance_um == pytest.approx(627.5, abs=15)


def test_what_has_no_fringes_is_unsure(rng):
    y, x = np.ogrid[-160:160, -160:160]
    for picture in (np.ones((320, 320)), 1 - 0.6 * (np.hypot(y, x) < 25), 1 - tissue(SHAPE, rng)):
        for noise in (0, 0.01):
            assert find_focus(picture + noise * rng.normal(size=picture.shape), LENS_FREE).doubt


def test_two_planes_are_unsure_until_the_range_holds_one(rng):
    wave = propagate(np.exp(-cells(SHAPE, rng)), 300, LENS_FREE) * np.exp(-cells(SHAPE, rng))
    intensity = noisy_hologram(wave, 500, rng)
    assert "second peak" in find_focus(intensity, LENS_FREE).doubt
    focus = find_focus(intensity, LENS_FREE, (700, 1200))
    assert (focus.doubt, focus.distance_um) == (None, pytest.approx(800, rel=0.01))


def test_a_range_that_misses_the_peak_is_told_where_it_is(rng):
    intensity = noisy_hologram(np.exp(-cells(SHAPE, rng)), 500, rng)
    doubt = find_focus(intensity, LENS_FREE, (800, 1200)).doubt
    assert doubt.endswith("outside the range")
    assert float(doubt.split()[5]) == pytest.approx(500, rel=0.01)
