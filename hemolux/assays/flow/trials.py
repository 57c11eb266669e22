"""What the studies measure: one validation at one resolution and particle ratio."""

import time
from dataclasses import dataclass

import numpy as np

from hemolux.assays.flow import kernels
from hemolux.assays.flow.bias import mislabelled
from hemolux.assays.flow.events import Events, Survey
from hemolux.assays.flow.logistic import Matrix, fit_linear, separation
from hemolux.assays.flow.settings import FlowSettings
from hemolux.assays.flow.stream import batches
from hemolux.assays.flow.validation import (
    MIN_ROUNDS,
    Errors,
    linear_error,
    validate_linear,
    validate_network,
)
from hemolux.errors import TrainingError
from hemolux.learning.mislabelling import Indices, Mislabelling
from hemolux.progress import OnProgress

_TIMINGS = 5


@dataclass(frozen=True)
class Trial:
    """Errors are by round. Only the trial at the usual resolution and ratio has the last four."""

    threshold: float
    counts: Indices
    errors: Errors
    mislabelling: Mislabelling | None
    single_us: float
    batched_us: float
    network_errors: Errors | None = None
    same_block_errors: Errors | None = None
    other_block_errors: Errors | None = None
    separation: Matrix | None = None


def run_trial(
    survey: Survey, ratio: float, settings: FlowSettings, on_progress: OnProgress, *, in_full: bool
) -> Trial:
    threshold = survey.threshold_for(ratio)
    events = survey.events_at(threshold)
    if len(events.whole_rounds) < MIN_ROUNDS:
        raise TrainingError(
            "Measurement bias cannot be ruled out: a study needs two rounds or more that each "
            "hold every class, named in the slide column of labels.csv."
        )
    linear = validate_linear(events, settings.max_pixels, on_progress)
    outcome = mislabelled(events, linear.c, settings.max_pixels)
    common = (threshold, survey.counts_at(threshold), linear.errors, outcome)
    single_us, batched_us = _microseconds_per_frame(survey, threshold)
    if not in_full:
        return Trial(*common, single_us, batched_us)
    is_linear = settings.classifier == "linear"
    same, other = _one_block_each(events, linear.c, settings.max_pixels)
    return Trial(
        *common,
        single_us,
        batched_us,
        None if is_linear else validate_network(events, settings, on_progress)[0],
        same,
        other,
        separation(events.patterns, events.labels).reshape(events.shape),
    )


def _one_block_each(events: Events, c: float, max_pixels: int) -> tuple[Errors, Errors]:
    """Train on one recording of each class, far apart in time. Score on more of it, and others."""
    rounds, classes = np.array(events.whole_rounds), len(np.unique(events.labels))
    same, other = [], []
    for shift in range(len(rounds)):
        picked = rounds[(shift + np.arange(classes) * len(rounds) // classes) % len(rounds)]
        in_block = events.rounds == picked[events.labels]
        block = events.where(in_block)
        if np.bincount(block.labels).min() >= 4:
            is_test = block.in_stretches(4).rounds == 3
            [weights] = fit_linear(
                block.patterns[~is_test], block.labels[~is_test], [c], max_pixels
            )
            same.append(linear_error(weights, block.where(is_test)))
            other.append(linear_error(weights, events.where(~in_block)))
    return np.array(same), np.array(other)


def _microseconds_per_frame(survey: Survey, threshold: float) -> tuple[float, float]:
    """Subtraction, gate and weighted sum on binned frames: one frame a call, and in a batch."""
    _, frames = next(batches(survey.fields[0].open(), survey.binning))
    margins = len(survey.classes) if len(survey.classes) > 2 else 1
    table = np.full((margins, frames.shape[1] + 2), threshold)
    rows, single, batched = list(frames), [], []
    for _ in range(_TIMINGS):
        start = time.thread_time()
        for frame, previous in zip(rows[1:], rows, strict=False):
            kernels.decide(frame, previous, table)
        middle = time.thread_time()
        kernels.sift(frames, 1, table)
        single.append(middle - start)
        batched.append(time.thread_time() - middle)
    return min(single) * 1e6 / (len(rows) - 1), min(batched) * 1e6 / (len(rows) - 1)
