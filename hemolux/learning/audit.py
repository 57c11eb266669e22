"""Whether a model could score well by learning the day or the instrument, not the specimen."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from hemolux.learning.conditions import conditions_of, linear_guesses
from hemolux.learning.mislabelling import MIN_ROUNDS, mislabelling_test
from hemolux.optics.capture import Capture
from hemolux.progress import OnProgress, Progress, ignore_progress

# Each of four tests may raise a false alarm this often.
SIGNIFICANCE = 0.01
# In a large cohort any imbalance is significant. Below this correlation it teaches little.
MIN_STRENGTH = 0.25
SHUFFLES = 2000
FIELDS_PER_SLIDE = 3
NOT_STATED = "not stated"


@dataclass(frozen=True)
class AuditedSlide:
    """`status` is its class, such as positive or negative. `fields` open its captures."""

    status: str
    day: date | None = None
    site: str | None = None
    microscope: str | None = None
    fields: Sequence[Callable[[], Capture]] = ()


@dataclass(frozen=True)
class Check:
    """A check that the design does not allow has not run, and says why.

    `table` counts slides by day, site or microscope, and then by status.
    """

    name: str
    has_run: bool
    is_flagged: bool
    message: str
    table: Mapping[str, Mapping[str, int]] | None = None


def audit(slides: Sequence[AuditedSlide], on_progress: OnProgress = ignore_progress) -> list[Check]:
    tracking = [_tracking(slides, factor) for factor in ("day", "site", "microscope")]
    return [*tracking, _mislabelling(slides, on_progress)]


def _tracking(slides: Sequence[AuditedSlide], factor: str) -> Check:
    levels = [str(getattr(slide, factor) or NOT_STATED) for slide in slides]
    level_names, level = np.unique(levels, return_inverse=True)
    status_names, status = np.unique([slide.status for slide in slides], return_inverse=True)
    counts = np.zeros((len(level_names), len(status_names)), int)
    np.add.at(counts, (level, status), 1)
    table = {
        name: dict(zip(status_names.tolist(), row, strict=True))
        for name, row in zip(level_names.tolist(), counts.tolist(), strict=True)
    }
    if len(status_names) < 2:
        return Check(factor, False, False, "Every slide has the same status.", table)
    if level_names.tolist() == [NOT_STATED]:
        return Check(factor, False, False, f"No slide states its {factor}.", table)
    if len(level_names) < 2:
        return Check(factor, True, False, f"All slides share one {factor}.", table)

    strength, chance = _association(level, status)
    if factor == "day":
        # Positives collected first and negatives later share no day, yet follow any drift.
        by_order = _association(rankdata(level)[:, None], status)
        strength, chance = min((strength, chance), by_order, key=lambda found: found[1])
    # Too few slides can never be significant, but these leave nothing else to learn from.
    is_separated = (counts > 0).sum(axis=1).max() == 1 and counts.sum(axis=1).min() >= 2
    if is_separated or (chance < SIGNIFICANCE and strength >= MIN_STRENGTH):
        message = (
            f"The slides' status tracks the {factor} (correlation {strength:.2f}), so a model can "
            f"score well by recognising the {factor}. Add slides so that each {factor} has every "
            "status in like shares."
        )
        return Check(factor, True, True, message, table)
    return Check(factor, True, False, f"Status does not track the {factor} beyond chance.", table)


def _association(values: NDArray[np.number], status: NDArray[np.intp]) -> tuple[float, float]:
    """How far status follows levels or a column of numbers, and how often shuffling does so."""
    shuffled = np.random.default_rng(0).permuted(np.tile(status, (SHUFFLES, 1)), axis=1)
    statuses = np.vstack([status, shuffled])
    explained = np.zeros(len(statuses))
    for name in range(status.max() + 1):
        centred = (statuses == name) - np.mean(status == name)
        if values.ndim == 1:
            sums = np.array([np.bincount(values, row) for row in centred])
            explained += (sums**2 / np.bincount(values)).sum(axis=1)
        else:
            column = values[:, 0] - values.mean()
            explained += (centred @ column) ** 2 / (column @ column)
    counts = np.bincount(status)
    total = (counts * (1 - counts / len(status))).sum()
    return float(np.sqrt(explained[0] / total)), float(np.mean(explained >= explained[0] - 1e-9))


def _mislabelling(slides: Sequence[AuditedSlide], on_progress: OnProgress) -> Check:
    """Each day with both statuses is a round."""
    by_day = defaultdict(list)
    for slide in slides:
        if slide.day and slide.fields:
            by_day[slide.day].append(slide)
    statuses = sorted({slide.status for slide in slides})
    rounds = [day for _, day in sorted(by_day.items()) if len({s.status for s in day}) == 2]
    if len(statuses) != 2 or len(rounds) < MIN_ROUNDS:
        message = f"It needs {MIN_ROUNDS} days with slides of both statuses, not {len(rounds)}."
        return Check("mislabelling", False, False, message)

    used = [(number, slide) for number, day in enumerate(rounds) for slide in day]
    described = []
    for done, (_, slide) in enumerate(used, 1):
        captures = (open_field() for open_field in slide.fields[:FIELDS_PER_SLIDE])
        described.append(np.mean([conditions_of(capture) for capture in captures], axis=0))
        on_progress(Progress("Auditing", done, len(used)))
    conditions = np.array(described)
    # Days and microscopes have checks of their own, and would only hide what is left.
    for factor in ("day", "microscope") * 3:
        levels = np.array([str(getattr(slide, factor)) for _, slide in used])
        for level in set(levels):
            conditions[levels == level] -= conditions[levels == level].mean(axis=0)
    outcome = mislabelling_test(
        np.array([number for number, _ in used]),
        np.array([statuses.index(slide.status) for _, slide in used]),
        np.arange(len(used)),
        lambda kept, labels, held_out: linear_guesses(
            conditions[kept], labels, conditions[held_out]
        ),
    )
    return Check("mislabelling", True, outcome.is_biased, str(outcome))
