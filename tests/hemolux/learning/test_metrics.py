import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from hemolux.learning.metrics import Confusion, Ranking


def ranking(scores, is_right, positives=None):
    return Ranking(np.array(scores, float), np.array(is_right, bool), positives or sum(is_right))


def test_average_precision_counts_what_was_never_found():
    found = ranking([0.9, 0.8, 0.7], [1, 0, 1], positives=4)
    assert found.average_precision() == pytest.approx((1 + 2 / 3) / 4)
    assert found.at(0.75) == Confusion(1, 1, 3, 0)
    assert found.at(0.75).f1 == pytest.approx(1 / 3)


def test_auc_agrees_with_mann_whitney_through_ties():
    rng = np.random.default_rng(0)
    is_right = rng.random(300) < 0.4
    scores = (rng.normal(size=300) + is_right).round(1)
    u = mannwhitneyu(scores[is_right], scores[~is_right]).statistic
    expected = u / is_right.sum() / (~is_right).sum()
    assert ranking(scores, is_right.tolist()).auc() == pytest.approx(expected)


def test_the_threshold_falls_in_the_middle_of_the_gap():
    assert ranking([0.8] * 9 + [0.6] * 9, [1] * 9 + [0] * 9).best_threshold() == pytest.approx(
        0.7, abs=0.02
    )


def test_a_score_that_the_data_cannot_define_is_none():
    nothing = ranking([], [])
    assert (nothing.average_precision(), nothing.auc(), nothing.at(0.5).f1) == (None, None, None)
