"""Nested cross-validation by round. Scaling and pixel selection are fitted inside each fold."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from hemolux.assays.flow.events import Events
from hemolux.assays.flow.logistic import C_GRID, fit_linear, linear_classes
from hemolux.assays.flow.network import Network, network_logits
from hemolux.assays.flow.settings import FlowSettings
from hemolux.progress import OnProgress, Progress

MIN_ROUNDS = 2
# With two rounds, nothing is left to choose C on.
_USUAL_C = C_GRID.index(min(C_GRID, key=lambda c: abs(c - 0.1)))

Errors = NDArray[np.float64]


@dataclass(frozen=True)
class LinearValidation:
    """`errors` has a share for each whole round. `c` is the best over all of them."""

    errors: Errors
    c: float


def validate_linear(events: Events, max_pixels: int, on_progress: OnProgress) -> LinearValidation:
    """The fit without rounds i and j serves the inner loops of both."""
    rounds = events.whole_rounds
    places = range(len(rounds))
    left_out = [*combinations(places, 1), *(combinations(places, 2) if len(rounds) > 2 else ())]
    # The round set aside, the round scored, and C. On the diagonal lie the outer scores.
    errors = np.zeros((len(rounds), len(rounds), len(C_GRID)))
    for done, fold in enumerate(left_out):
        on_progress(Progress("Validating", done, len(left_out)))
        kept = events.where(~np.isin(events.rounds, [rounds[place] for place in fold]))
        fits = fit_linear(kept.patterns, kept.labels, C_GRID, max_pixels)
        for aside, scored in zip(fold, reversed(fold), strict=True):
            test = events.where(events.rounds == rounds[scored])
            errors[aside, scored] = [linear_error(weights, test) for weights in fits]
    outer = errors[places, places]
    inner = errors.sum(axis=1) - outer
    chosen = inner.argmin(axis=1) if len(rounds) > 2 else [_USUAL_C] * len(rounds)
    return LinearValidation(outer[places, chosen], C_GRID[int(outer.mean(axis=0).argmin())])


def linear_error(weights: NDArray[np.float64], events: Events) -> float:
    return float(np.mean(linear_classes(weights, events.patterns) != events.labels))


def validate_network(
    events: Events, settings: FlowSettings, on_progress: OnProgress
) -> tuple[Errors, Network]:
    """The error in each whole round, and the network that has learned from all events."""
    from hemolux.assays.flow.network_training import train_networks

    rounds = events.whole_rounds
    folds = [np.flatnonzero(events.rounds != number) for number in (*rounds, -1)]
    *networks, final = train_networks(
        events, folds, steps=settings.network_steps, seed=settings.seed, on_progress=on_progress
    )
    errors = []
    for number, network in zip(rounds, networks, strict=True):
        test = events.where(events.rounds == number)
        guesses = network_logits(network, test.patterns, test.shape).argmax(axis=1)
        errors.append(np.mean(guesses != test.labels))
    return np.array(errors), final


def errors_of_choosing(linear: Errors, network: Errors) -> Errors:
    """Each round is scored by the classifier that did better in the other rounds."""
    gain = linear - network
    return np.where(gain.sum() - gain > 0, network, linear)
