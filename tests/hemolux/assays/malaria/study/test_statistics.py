import numpy as np
import pytest

from hemolux.assays.malaria.study.calls import Stray
from hemolux.assays.malaria.study.statistics import (
    Votes,
    aligned_drives,
    ratio_interval,
    stray_places,
)
from hemolux.learning.metrics import Confusion


def votes_of(is_wrong, slides):
    return Votes(is_wrong, np.zeros(len(slides), bool), slides, len(slides))


def test_the_vote_is_taken_place_by_place():
    strays, fields = stray_places(
        [
            [Stray(0, 10, 10, 5), Stray(1, 10, 10, 5)],
            [Stray(0, 12, 9, 5), Stray(0, 90, 90, 5)],
            [],
        ]
    )
    assert strays.astype(int).tolist() == [[1, 1, 0], [1, 0, 1], [0, 0, 0]]
    assert fields == [0, 1, 0]
    on_labels = np.array([[1, 1, 0], [1, 0, 0], [0, 0, 1]], bool)
    is_infected = np.array([1, 1, 0, 0, 0, 0], bool)
    votes = Votes(np.hstack([on_labels, strays]), is_infected, np.zeros(6, int), 3)
    assert votes.on_labels(votes.majority) == Confusion(1, 0, 1, 1)
    assert votes.with_strays(votes.majority) == Confusion(1, 1, 1, 1)
    assert votes.is_wrong.sum(axis=1).tolist() == [2, 3, 3]


def test_a_tie_is_called_infected():
    assert votes_of(np.array([[True], [False]]), np.zeros(1, int)).majority.all()


def test_the_interval_holds_a_planted_ratio():
    rng = np.random.default_rng(0)
    slides = np.arange(4000) % 8
    first, second = (votes_of(rng.random((5, 4000)) < rate, slides) for rate in (0.02, 0.05))
    low, high = ratio_interval(first, second)
    assert 0.28 < low < 0.4 < high < 0.55


def test_errors_on_one_slide_widen_the_interval():
    is_wrong = np.arange(800)[None] < 50
    baseline = np.arange(800)[None] % 7 == 0
    spread, bunched = (
        np.ptp(ratio_interval(votes_of(is_wrong, slides), votes_of(baseline, slides)))
        for slides in (np.arange(800) % 8, np.arange(800) // 100)
    )
    assert bunched > 2 * spread


def test_no_errors_at_all_decide_nothing():
    perfect = votes_of(np.zeros((3, 50), bool), np.arange(50) % 2)
    low, high = ratio_interval(perfect, perfect)
    assert low < 0.1 < 10 < high < np.inf


def test_exposures_in_either_order_have_no_variance():
    drive = np.random.default_rng(0).random((3, 40)) ** 3
    aligned = aligned_drives(np.array([drive, drive[::-1] / 2, drive[[1, 2, 0]]]))
    assert aligned.var(axis=0).max() == pytest.approx(0, abs=1e-12)
