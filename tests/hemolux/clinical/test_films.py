import numpy as np
import pytest

from hemolux.assays import get_assay
from hemolux.clinical.result import Call, Tally
from hemolux.formats.model_file import Card, SlideCalibration

CALIBRATION = SlideCalibration(
    false_per_ul=40,
    false_sd_per_ul=10,
    sensitivity=0.8,
    sensitivity_sd=0.03,
    negative_slides=50,
    positive_slides=20,
    simulated=True,
)


def thick(*, unreviewed=0, confirmed=0, rejected=0, unsure=0, white_cells=2000, **more):
    tally = Tally(
        {"megapixels": 1},
        unreviewed={"parasite": unreviewed, "white_cell": white_cells or 0},
        confirmed={"parasite": confirmed, "unsure": unsure},
        rejected={"parasite": rejected},
        model_classes=frozenset(
            {"parasite"} if white_cells is None else {"parasite", "white_cell"}
        ),
        **more,
    )
    return get_assay("thick").summarise(tally)


def thin(cells, rules=None, **more):
    return get_assay("thin").summarise(Tally({"cells": cells}, **more), rules)


def lines(result):
    return {line.name.code: line for line in result.lines}


def test_150_parasites_against_213_white_cells_are_5634_per_ul():
    density = lines(thick(confirmed=150, white_cells=213))["parasites_per_ul"]
    assert round(density.value) == 5634
    assert density.interval == pytest.approx((4540, 6975), rel=0.01)
    assert "8,000 assumed white cells per µL ÷ 213" in str(density)


def test_a_measured_white_count_replaces_the_assumed_one():
    result = thick(confirmed=150, white_cells=213, measured={"white_cells_per_ul": 4000})
    assert round(lines(result)["parasites_per_ul"].value) == 2817
    assert "4,000 measured" in str(lines(result)["parasites_per_ul"])


def test_a_true_200_per_ul_reads_76_to_355_against_200_white_cells():
    counts = np.quantile(np.random.default_rng(0).poisson(5, 20_000), [0.05, 0.95])
    read = [lines(thick(confirmed=int(n), white_cells=200))["parasites_per_ul"] for n in counts]
    assert [line.value for line in read] == pytest.approx([76, 355], rel=0.06)
    assert all(line.interval[0] < 200 < line.interval[1] for line in read)


def test_12_infected_in_5000_are_a_quarter_percent_without_the_gametocytes():
    found = lines(thin(5000, confirmed={"ring": 10, "schizont": 2, "gametocyte": 3}))
    assert found["parasitaemia"].value == pytest.approx(0.24)
    assert found["parasites_per_ul"].value == pytest.approx(12_000)
    assert found["gametocytes"].value == 3


@pytest.mark.parametrize(
    ("result", "bound"), [(thick(), 12), (thin(5000), 3000), (thin(300_000), 50)]
)
def test_finding_nothing_only_bounds_the_density(result, bound):
    assert lines(result)["best_detection_limit"].value == pytest.approx(bound)


@pytest.mark.parametrize(("parasites", "needed"), [(99, 500), (100, 200)])
def test_a_low_count_goes_on_to_500_white_cells(parasites, needed):
    assert thick(confirmed=parasites, white_cells=200).coverage.needed == needed


def test_severe_is_ten_percent_unless_the_site_says_five():
    seven_percent = {"confirmed": {"ring": 350}}
    assert not thin(5000, **seven_percent).is_severe
    assert thin(5000, {"severe_percent": 5}, **seven_percent).is_severe
    unreviewed = thin(5000, unreviewed={"ring": 600})
    assert (unreviewed.is_severe, unreviewed.urgency) == (False, pytest.approx(1.2))


@pytest.mark.parametrize(
    ("counts", "call"),
    [
        ({"unreviewed": 12}, Call.NEGATIVE),
        ({"unreviewed": 25}, Call.POSITIVE),
        ({"unreviewed": 25, "white_cells": 500}, Call.POSITIVE),
        ({"unreviewed": 12, "white_cells": 1999}, Call.INSUFFICIENT),
        ({"unreviewed": 12, "confirmed": 1}, Call.POSITIVE),
        ({"unreviewed": 12, "rejected": 13}, Call.NEEDS_REVIEW),
        ({"rejected": 25}, Call.NEGATIVE),
        ({"unsure": 1, "is_read_by_expert": True}, Call.NEEDS_REVIEW),
        ({"white_cells": 0, "is_read_by_expert": True}, Call.INSUFFICIENT),
    ],
)
def test_calls_of_a_calibrated_model(counts, call):
    assert thick(calibration=CALIBRATION, **counts).call == call


@pytest.mark.parametrize(
    ("counts", "call"),
    [
        ({}, Call.NEEDS_REVIEW),
        ({"unreviewed": 5000}, Call.NEEDS_REVIEW),
        ({"unreviewed": 1, "is_read_by_expert": True}, Call.NEEDS_REVIEW),
        ({"rejected": 9, "is_read_by_expert": True}, Call.NEGATIVE),
        ({"confirmed": 1, "white_cells": None}, Call.POSITIVE),
    ],
)
def test_without_calibration_only_an_expert_calls(counts, call):
    result = thick(**counts)
    assert result.call == call
    assert "parasites_per_ul" not in lines(result)


def test_uncounted_white_cells_are_asked_for():
    result = thick(white_cells=None, calibration=CALIBRATION, is_read_by_expert=True)
    assert (result.call, result.asks, result.coverage) == (
        Call.INSUFFICIENT,
        ("white_cells",),
        None,
    )
    answered = thick(white_cells=None, confirmed=150, measured={"white_cells": 213})
    assert (answered.asks, round(lines(answered)["parasites_per_ul"].value)) == ((), 5634)


def test_only_unreviewed_findings_are_corrected():
    automatic = lines(thick(unreviewed=90, calibration=CALIBRATION))
    assert automatic["parasites_counted"].value == pytest.approx((90 - 10) / 0.8)
    reviewed = lines(thick(confirmed=83, rejected=7, calibration=CALIBRATION))
    assert reviewed["parasites_counted"].value == 83


def test_a_review_that_stops_early_gives_a_floor_and_no_density():
    result = thick(confirmed=1, unreviewed=499, white_cells=200)
    floor = lines(result)["parasites_per_ul_at_least"]
    assert "parasites_per_ul" not in lines(result)
    assert floor.value == 40
    assert floor.interval[1] > 500 * 40
    assert "may be far higher" in str(result.notes[0])
    found = lines(thin(5000, confirmed={"ring": 1}, unreviewed={"ring": 599}))
    assert not found.keys() & {"parasitaemia", "parasites_per_ul"}
    assert found["parasitaemia_at_least"].interval[1] > 12


@pytest.mark.parametrize(("assay", "name"), [("thick", "ring"), ("thin", "parasite")])
def test_a_parasite_confirmed_under_the_other_films_name_is_no_negative(assay, name):
    tally = Tally(
        {"cells": 300_000},
        confirmed={name: 1},
        measured={"white_cells": 2000},
        is_read_by_expert=True,
    )
    assert get_assay(assay).summarise(tally).call == Call.POSITIVE


def test_a_simulated_calibration_calls_no_real_slide():
    card = Card(title="", data="", calibration=CALIBRATION)
    assert card.calibration_for(simulated_slide=True) == CALIBRATION
    assert card.calibration_for(simulated_slide=False) is None


def test_every_tally_gives_finite_ordered_figures():
    rng = np.random.default_rng(0)
    for _ in range(200):
        a, b, c, cells = (int(10 ** rng.uniform(-1, 5)) for _ in range(4))
        calibration = CALIBRATION if rng.random() < 0.7 else None
        counts = {"unreviewed": {"ring": a, "gametocyte": c}, "confirmed": {"infected": b}}
        for result in (
            thick(
                unreviewed=a, confirmed=b, rejected=c, white_cells=cells, calibration=calibration
            ),
            thin(cells, calibration=calibration, **counts),
        ):
            for line in result.lines:
                low, high = line.interval or (0, line.value)
                assert 0 <= low <= line.value <= high < np.inf, line
