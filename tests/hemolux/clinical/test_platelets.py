import pytest

from hemolux.assays import get_assay
from hemolux.clinical.result import Call, Tally
from hemolux.formats.model_file import SlideCalibration

CALIBRATION = SlideCalibration(
    false_per_ul=1000,
    false_sd_per_ul=500,
    sensitivity=0.9,
    sensitivity_sd=0.02,
    negative_slides=20,
    positive_slides=20,
    simulated=False,
)


def result(
    found, *, rules=None, blood_ul=0.001, kind="unreviewed", calibration=CALIBRATION, **examined
):
    examined |= {"blood_ul": blood_ul, "red_cells": 5000}
    tally = Tally(examined, calibration=calibration, **{kind: {"platelet": found}})
    return get_assay("platelets").summarise(tally, rules)


def test_the_count_is_corrected_and_red_cells_are_given_too():
    platelets, red_cells, *_ = result(226).lines
    assert (platelets.value, platelets.loinc) == (pytest.approx(250_000), "777-3")
    assert platelets.interval == pytest.approx((217_000, 287_000), rel=0.02)
    assert red_cells.value == pytest.approx(5e6)


@pytest.mark.parametrize(
    ("found", "call", "is_severe"),
    [
        (0, Call.LOW, True),
        (100, Call.LOW, False),
        (226, Call.NORMAL, False),
        (500, Call.HIGH, False),
    ],
)
def test_it_is_judged_against_the_reference_range(found, call, is_severe):
    assert (result(found).call, result(found).is_severe) == (call, is_severe)


def test_a_site_has_its_own_range():
    assert result(120, rules={"low_per_ul": 120_000}).call == Call.NORMAL


def test_too_little_blood_gives_no_call():
    assert result(0, blood_ul=0.0001).call == Call.INSUFFICIENT


def test_one_field_without_a_dilution_leaves_only_counts():
    unscaled = result(226, unscaled_mm2=1)
    assert "dilution" in str(unscaled.reason)
    assert [(line.value, line.unit) for line in unscaled.lines] == [(226, ""), (5000, "")]


@pytest.mark.parametrize("found", [0, 226])
def test_a_model_that_is_not_validated_makes_no_call(found):
    unvalidated = result(found, calibration=None)
    assert unvalidated.call == Call.NEEDS_REVIEW
    assert [(line.value, line.unit) for line in unvalidated.lines] == [(found, ""), (5000, "")]
    assert (unvalidated.is_severe, unvalidated.urgency > 1) == (False, not found)


def test_an_experts_count_needs_no_calibration():
    assert result(200, calibration=None, kind="confirmed").lines[0].value == pytest.approx(200_000)
