import numpy as np
import pytest

from hemolux.clinical.agreement import agreement

CALLS = ("positive", "negative")
CELLS = [(first, second) for first in CALLS for second in CALLS]


def of_table(*counts):
    return agreement([pair for pair, n in zip(CELLS, counts, strict=True) for _ in range(n)], CALLS)


def test_a_table_worked_by_hand():
    found = of_table(20, 5, 10, 15)
    assert (found.table, found.count) == (((20, 5), (10, 15)), 50)
    assert (found.observed, found.kappa) == pytest.approx((0.7, (0.7 - 0.5) / (1 - 0.5)))


def test_unsure_answers_are_left_out():
    assert agreement([("positive", "unsure"), ("", "negative")], CALLS).count == 0


def test_kappa_is_undefined_when_chance_is_one_and_claims_no_certainty():
    assert (of_table(0, 0, 0, 9).observed, of_table(0, 0, 0, 9).kappa) == (1, None)
    assert (of_table(4, 0, 0, 5).kappa, of_table(4, 0, 0, 5).kappa_interval) == (1, None)


def test_the_interval_covers_a_planted_kappa():
    shares = np.array([0.25, 0.05, 0.15, 0.55])
    chance = 0.3 * 0.4 + 0.7 * 0.6
    planted = (0.8 - chance) / (1 - chance)
    tables = np.random.default_rng(0).multinomial(200, shares, 1000)
    intervals = [of_table(*table).kappa_interval for table in tables]
    assert 0.93 <= np.mean([low <= planted <= high for low, high in intervals]) <= 0.97
