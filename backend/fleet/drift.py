"""Whether a measure of a microscope's slides has lately left its usual level."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import fmean

RECENT_DAYS = 7
MIN_SLIDES = 5
SIGNIFICANCE = 0.01


@dataclass(frozen=True)
class Tolerance:
    """The change that is too small to matter, however certain. `None` allows any."""

    fall: float | None
    rise: float | None
    is_relative: bool

    def is_exceeded(self, usual: float, recent: float) -> bool:
        limit = self.rise if recent > usual else self.fall
        scale = abs(usual) if self.is_relative else 1
        return limit is not None and abs(recent - usual) > limit * scale


@dataclass(frozen=True)
class Day:
    day: date
    mean: float
    slide_count: int


@dataclass(frozen=True)
class Trend:
    """`has_drifted` is `None` while there are too few slides to tell."""

    days: list[Day]
    usual: float | None
    recent: float | None
    has_drifted: bool | None


def trend_of(slides: Sequence[tuple[date, float]], tolerance: Tolerance, *, today: date) -> Trend:
    """One value for each slide, since its fields share their stain and their focus."""
    from scipy.stats import mannwhitneyu

    by_day = defaultdict(list)
    for day, value in sorted(slides):
        by_day[day].append(value)
    days = [Day(day, fmean(values), len(values)) for day, values in by_day.items()]
    last_usual_day = today - timedelta(days=RECENT_DAYS)
    usual = [value for day, value in slides if day <= last_usual_day]
    recent = [value for day, value in slides if day > last_usual_day]
    has_drifted = None
    if min(len(usual), len(recent)) >= MIN_SLIDES:
        has_drifted = tolerance.is_exceeded(fmean(usual), fmean(recent)) and bool(
            mannwhitneyu(usual, recent).pvalue < SIGNIFICANCE
        )
    return Trend(
        days, fmean(usual) if usual else None, fmean(recent) if recent else None, has_drifted
    )
