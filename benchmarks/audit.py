"""The bias audit on simulated cohorts, with and without a planted confound."""

from datetime import date, timedelta
from functools import partial

import click
import numpy as np

from benchmarks.measure import at_least, at_most
from hemolux.learning.audit import AuditedSlide, audit
from hemolux.optics.capture import Capture

CONFOUNDS = ("day", "season", "site", "microscope", "warm_up")
COHORTS = 20


def cohort(confound: str | None, seed: int) -> list[AuditedSlide]:
    """30 to 80 slides over 6 to 10 days. Each day and microscope has a light of its own.

    A confounded factor gives away the status of 85% of slides. `warm_up` is stated nowhere: the
    statuses take turns to be imaged first each day, while the lamp is still dim.
    """
    rng = np.random.default_rng([seed, *b"cohort"])
    days, prevalence = rng.integers(6, 11), rng.uniform(0.35, 0.65)
    day_lights, microscope_lights = rng.normal(1, 0.05, days), rng.normal(1, 0.1, 4)
    slides = []
    for _ in range(rng.integers(30, 81)):
        is_positive = int(rng.random() < prevalence)
        told = is_positive if rng.random() < 0.85 else 1 - is_positive
        day, site, microscope = rng.integers([int(days), 2, 4]).tolist()
        if confound == "day":
            day = 2 * int(rng.integers(days // 2)) + told
        elif confound == "season":
            day = int(rng.integers(days // 2) + told * (days // 2))
        elif confound == "site":
            site = told
        elif confound == "microscope":
            microscope = microscope // 2 * 2 + told
        is_first = told == day % 2 if confound == "warm_up" else rng.random() < 0.5
        light = day_lights[day] * microscope_lights[microscope] * (0.7 if is_first else 1)
        pixels = rng.poisson(1000 * light, (1, 32, 32))
        pixels[0, 10:13, 10:13] //= 1 + is_positive
        slides.append(
            AuditedSlide(
                ("negative", "positive")[is_positive],
                date(2026, 1, 1) + timedelta(day),
                f"site {site}",
                f"microscope {microscope}",
                [partial(Capture, pixels)],
            )
        )
    return slides


def flags(confound: str | None, seed: int) -> list[str]:
    return [check.name for check in audit(cohort(confound, seed)) if check.is_flagged]


def run() -> None:
    planted = [(CONFOUNDS[n % len(CONFOUNDS)], 1000 + n) for n in range(COHORTS)]
    missed = [confound for confound, seed in planted if not flags(confound, seed)]
    click.echo(f"Simulated cohorts. Missed: {', '.join(missed) or 'none'}")
    at_least(f"planted confounds flagged, of {COHORTS}", COHORTS - len(missed), 18)
    false = sum(bool(flags(None, 2000 + n)) for n in range(COHORTS))
    at_most(f"clean cohorts flagged, of {COHORTS}", false, 2)
