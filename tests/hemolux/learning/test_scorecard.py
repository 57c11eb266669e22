import pytest

from hemolux.fields import Finding, JudgedField, Label
from hemolux.learning import scorecard


def field(slide, *, right=(), wrong=(), unfound=0):
    candidates = [
        (Finding("parasite", 1, 2, 3, 4, score), score in right) for score in (*right, *wrong)
    ]
    return JudgedField(
        f"{slide}.png", slide, tuple(candidates), (Label("parasite", 5, 6),) * unfound
    )


def test_errors_that_cluster_on_slides_widen_the_interval():
    even = [field(str(n), right=[0.9] * 40, unfound=10) for n in range(10)]
    uneven = [field(str(n), right=[0.9] * 50 * (n > 1), unfound=50 * (n < 2)) for n in range(10)]
    narrow, wide = (scorecard.scores(fields, 0.5)["recall"] for fields in (even, uneven))
    assert narrow.value == wide.value == 0.8
    assert (narrow.low, wide.low) == pytest.approx((0.762, 0.5), abs=0.01)


def test_a_difference_is_paired_by_slide():
    current = [field(str(n), right=[0.9] * (5 + 4 * n), unfound=45 - 4 * n) for n in range(10)]
    better = [field(str(n), right=[0.9] * (7 + 4 * n), unfound=43 - 4 * n) for n in range(10)]
    gain = scorecard.differences(better, 0.5, current, 0.5)["recall"]
    assert (gain.low, gain.value, gain.high) == pytest.approx((0.04,) * 3)
    alone = scorecard.differences(better[:1], 0.5, current[:1], 0.5)["recall"]
    assert alone.low < 0 < alone.value < alone.high


def test_curve_and_worst_mistakes():
    fields = [field("a", right=[0.9, 0.3], wrong=[0.6, 0.8, 0.1], unfound=1)]
    assert (0.5, 1 / 3, 1 / 3) in scorecard.precision_recall_curve(fields)
    worst = [(mistake.kind, mistake.score) for mistake in scorecard.worst_mistakes(fields, 0.5)]
    assert worst == [("false", 0.8), ("false", 0.6), ("missed", 0), ("missed", 0.3)]
    assert scorecard.scores([field("empty")], 0.5) == {}
