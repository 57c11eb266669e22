from datetime import date, timedelta

import numpy as np
from django.utils import timezone

from backend.analysis.models import Analysis
from backend.fleet.drift import trend_of
from backend.fleet.trends import TOLERANCES, Measure
from backend.slides.models import Session
from hemolux.optics.capture import Light
from hemolux.optics.pattern import Pattern
from tests.support.labelling import save, verdict_on
from tests.support.service import add_model, member, run_jobs
from tests.support.smear_files import smear_files

TODAY = date(2026, 3, 31)


def has_drifted(seed, change, *, measure=Measure.FOCUS, days=42):
    rng = np.random.default_rng(seed)
    slides = [
        (TODAY - timedelta(days=age), rng.normal(1 + change * (age < 7), 0.15))
        for age in range(days)
        for _ in range(3)
    ]
    return trend_of(slides, TOLERANCES[measure], today=TODAY).has_drifted


def test_a_planted_drift_is_flagged_and_noise_is_not():
    assert all(has_drifted(seed, -0.3) for seed in range(20))
    assert not any(has_drifted(seed, 0) for seed in range(100))


def test_sharper_is_no_drift_but_brighter_is():
    assert has_drifted(0, 0.3) is False
    assert has_drifted(0, 0.3, measure=Measure.BRIGHTNESS) is True


def test_a_new_microscope_is_neither_steady_nor_drifting():
    assert has_drifted(0, -0.3, days=8) is None


def test_trends_come_from_analyses_and_experts_verdicts(site, outsider):
    admin = member(site, "admin")
    bench = admin.create("microscopes/", site=site["id"], name="Bench")["id"]
    photo = {"a.png": smear_files(0)["a.png"]}
    slides = [admin.upload(site, photo, microscope=bench)["id"] for _ in range(11)]
    run_jobs()
    usual, recent = slides[:6], slides[6:]
    Session.objects.filter(slide__in=usual).update(created_at=timezone.now() - timedelta(days=20))
    measured = Analysis.objects.first().quality
    blurred = measured | {"focus": measured["focus"] / 2}
    Analysis.objects.filter(field__session__slide__in=recent).update(quality=blurred)
    for slide in slides:
        first, second, third, *_ = admin.rows("findings/", slide=slide)
        verdict = "rejected" if slide in recent else "confirmed"
        save(admin, verdict_on(first), verdict_on(second, verdict), verdict_on(third, "unsure"))

    trends = {row["measure"]: row for row in admin.read("fleet/trends/")}
    assert {name: row["has_drifted"] for name, row in trends.items()} == {
        "focus": True,
        "brightness": False,
        "rejected_share": True,
    }
    days = trends["rejected_share"]["days"]
    assert [(day["mean"], day["slide_count"]) for day in days] == [(0, 6), (0.5, 5)]
    assert outsider.read("fleet/trends/") == []

    patterned = add_model(admin, "Other light", pattern=Pattern(drive=[[1]], lights=[Light()]))
    Analysis.objects.filter(field__session__slide__in=recent).update(model=patterned["id"])
    flags = {row["measure"]: row["has_drifted"] for row in admin.read("fleet/trends/")}
    assert flags == {"focus": None, "brightness": None, "rejected_share": True}
