"""From labelled recordings to a model whose card says how far it was validated."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.metadata import version

import numpy as np

from hemolux.assays.flow.bias import mislabelled, telling_beam
from hemolux.assays.flow.events import Events, Survey
from hemolux.assays.flow.logistic import fit_linear, separation
from hemolux.assays.flow.network import Network
from hemolux.assays.flow.settings import FlowSettings
from hemolux.assays.flow.sorter import FlowParameters
from hemolux.assays.flow.validation import (
    MIN_ROUNDS,
    errors_of_choosing,
    validate_linear,
    validate_network,
)
from hemolux.fields import LabelledField
from hemolux.formats.model_file import Card, Manifest, Model
from hemolux.learning import mislabelling
from hemolux.progress import OnProgress

STRETCHES = 3
# An error above this share of a guess's is of no use to anyone.
MAX_ERROR_OF_CHANCE = 0.6
NO_ROUNDS = (
    "Measurement bias cannot be ruled out, so there is no validated accuracy. Record every class "
    "in each of several rounds (A, B, A, B, …), and name the round in the slide column of "
    "labels.csv."
)


@dataclass
class Verdict:
    """What validation chose, and what it has to say on the card."""

    c: float
    network: Network | None
    split: str
    scores: dict[str, float] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def train_flow(
    fields: Sequence[LabelledField], settings: FlowSettings, on_progress: OnProgress
) -> Model:
    survey = Survey(fields, settings.binning, on_progress)
    threshold_for = survey.threshold_for if settings.particle_ratio else survey.balanced_threshold
    threshold = threshold_for(settings.ratio)
    events = survey.events_at(threshold)
    if len(events.whole_rounds) >= MIN_ROUNDS:
        verdict = _by_round(survey, events, settings, on_progress)
    else:
        verdict = _without_rounds(events, settings, on_progress)
    [weights] = fit_linear(events.patterns, events.labels, [verdict.c], settings.max_pixels)
    arrays = {
        "linear": weights,
        "beam": np.mean(survey.backgrounds, axis=0),
        "separation": separation(events.patterns, events.labels).reshape(survey.shape),
        **(verdict.network or {}),
    }
    parameters = FlowParameters(
        height=survey.height,
        width=survey.width,
        binning=survey.binning,
        gate_threshold=threshold,
        is_linear=verdict.network is None,
        is_validated=not verdict.doubts,
    )
    manifest = Manifest(
        assay="flow",
        classes=survey.classes,
        # Every event is of one class or another, however slight the preference.
        threshold=0,
        card=_card(survey, int(survey.counts_at(threshold).sum()), verdict, settings),
        parameters=parameters.model_dump(),
    )
    return Model(manifest, {}, arrays)


def _by_round(
    survey: Survey, events: Events, settings: FlowSettings, on_progress: OnProgress
) -> Verdict:
    rounds = events.whole_rounds
    linear = validate_linear(events, settings.max_pixels, on_progress)
    split = f"Validated on each of {len(rounds)} rounds in turn, with C chosen on the others."
    verdict = Verdict(linear.c, None, split, {"linear_accuracy": 1 - linear.errors.mean()})
    errors = linear.errors
    if settings.classifier != "linear":
        errors, network = validate_network(events, settings, on_progress)
        verdict.scores["nonlinear_accuracy"] = 1 - errors.mean()
        if settings.classifier == "nonlinear" or errors.mean() < linear.errors.mean():
            verdict.network = network
        if settings.classifier == "best":
            errors = errors_of_choosing(linear.errors, errors)
    summary = {"accuracy": 1 - errors.mean(), "accuracy_sd": errors.std(ddof=1)}
    verdict.scores = summary | verdict.scores
    if errors.mean() > MAX_ERROR_OF_CHANCE * (1 - 1 / len(survey.classes)):
        verdict.doubts.append("On unseen rounds it does little better than guessing.")
    if outcome := mislabelled(events, linear.c, settings.max_pixels):
        verdict.scores["mislabelling_error"] = outcome.error
        if outcome.is_biased:
            verdict.doubts.append(f"Measurement bias: {outcome}")
    else:
        verdict.notes.append(
            f"Tests for measurement bias need {mislabelling.MIN_ROUNDS} rounds, and did not run."
        )
    if telling := telling_beam(survey, rounds):
        verdict.doubts.append(f"Measurement bias: {telling}")
    return verdict


def _without_rounds(events: Events, settings: FlowSettings, on_progress: OnProgress) -> Verdict:
    """Stretches of the same recordings are good enough to choose C on, but not to report."""
    c = validate_linear(events.in_stretches(STRETCHES), settings.max_pixels, on_progress).c
    network = None
    if settings.classifier == "nonlinear":
        _, network = validate_network(events.in_stretches(STRETCHES), settings, on_progress)
    split = "Not validated: fewer than two rounds hold every class."
    return Verdict(c, network, split, doubts=[NO_ROUNDS])


def _card(survey: Survey, event_count: int, verdict: Verdict, settings: FlowSettings) -> Card:
    rows, columns = survey.shape
    kind = "non-linear" if verdict.network else "linear"
    simulated = ["It has seen only simulated particles."] * survey.simulated
    return Card(
        title=f"Flow, {kind}: {', '.join(survey.classes)}",
        data=f"{event_count:,} events in {survey.frames:,} frames of {len(survey.fields)} "
        f"{'simulated ' * survey.simulated}recordings",
        split=f"{verdict.split} It uses the {kind} classifier at {columns} × {rows} pixels.",
        scores=verdict.scores,
        limits=[
            *verdict.doubts,
            *verdict.notes,
            *simulated,
            "Any particle that passes the gate is put into one of its classes.",
        ],
        simulated=survey.simulated,
        hemolux_version=version("hemolux"),
        seed=settings.seed,
        optics=f"The instrument that it was trained on, at {survey.width} × {survey.height} pixels",
    )
