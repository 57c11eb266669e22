from datetime import date, timedelta
from functools import partial

import numpy as np
import pytest

from benchmarks.audit import flags
from hemolux.learning.audit import AuditedSlide, audit
from hemolux.learning.conditions import linear_guesses
from hemolux.learning.mislabelling import mislabelling_test
from hemolux.optics.capture import Capture


@pytest.mark.parametrize("confound", ["day", "site", "microscope"])
def test_a_planted_confound_is_named(confound):
    assert confound in flags(confound, seed=0)


def test_mislabelling_finds_a_lamp_that_is_dim_for_each_days_first_status():
    rng, slides = np.random.default_rng(0), []
    for day, status, _ in np.ndindex(6, 2, 3):
        pixels = rng.poisson(700 if status == day % 2 else 1000, (1, 32, 32))
        slides.append(
            AuditedSlide(str(status), date(2026, 1, 1 + day), fields=[partial(Capture, pixels)])
        )
    assert [check.name for check in audit(slides) if check.is_flagged] == ["mislabelling"]


def test_a_clean_cohort_passes():
    assert flags(None, seed=0) == []


def test_positives_collected_first_are_flagged_though_no_two_share_a_day():
    days = (date(2026, 1, 1) + timedelta(n) for n in range(16))
    slides = [AuditedSlide("positive" if day.day <= 8 else "negative", day) for day in days]
    checks = {check.name: check for check in audit(slides)}
    assert checks["day"].is_flagged
    assert not checks["mislabelling"].has_run
    assert not checks["site"].has_run


def test_four_slides_are_flagged_if_each_microscope_saw_one_status():
    slides = [AuditedSlide(status, microscope=status) for status in ("positive", "negative") * 2]
    (flagged,) = (check for check in audit(slides) if check.is_flagged)
    assert flagged.table["positive"] == {"negative": 0, "positive": 2}


@pytest.mark.parametrize("count", [10, 11])
def test_well_separated_classes_give_a_coins_error_when_mislabelled(count):
    rng = np.random.default_rng(0)
    rounds, labels = np.arange(count).repeat(400), np.tile([0, 1], 200 * count)
    examples = rng.normal(size=(len(labels), 5)) + 3 * labels[:, None]
    outcome = mislabelling_test(
        rounds,
        labels,
        2 * rounds + labels,
        lambda kept, given, unseen: linear_guesses(examples[kept], given, examples[unseen]),
    )
    assert outcome.error == pytest.approx(0.5, abs=0.03)
    assert not outcome.is_biased
