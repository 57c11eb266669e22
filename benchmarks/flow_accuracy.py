"""Flow on simulated beads with drift: unseen rounds, the paper's Figure 3, and mislabelling."""

import tempfile
from pathlib import Path
from typing import Any

import click

from benchmarks.measure import at_least, at_most
from hemolux import api
from hemolux.assays.flow.events import Survey
from hemolux.assays.flow.validation import validate_linear
from hemolux.formats.model_file import Model
from hemolux.progress import ignore_progress

SEED = 7001
ROUNDS = 4
FRAMES = 12_000


def run() -> None:
    with tempfile.TemporaryDirectory() as scratch:

        def simulated(name: str, **options: Any) -> Path:
            api.simulate("flow", Path(scratch, name), seed=SEED, **options)
            return Path(scratch, name)

        rounds = simulated("rounds", rounds=ROUNDS, frames=FRAMES)
        blocks = simulated("blocks", rounds=ROUNDS, frames=FRAMES, in_blocks=True)
        later = simulated("later", rounds=4, frames=3000, start_minutes=60)

        def later_error(model: Model) -> float:
            return 1 - (api.evaluate(model, later).scores["accuracy"] or 0)

        model = api.train("flow", rounds)
        scores = model.manifest.card.scores
        linear, network = (1 - scores[f"{kind}_accuracy"] for kind in ("linear", "nonlinear"))
        click.echo(f"  simulated errors by round: linear {linear:.3f}, non-linear {network:.3f}")
        at_least("linear accuracy on unseen rounds", 1 - linear, 0.9)
        narrow = api.train("flow", rounds, classifier="linear", particle_ratio=0.02).manifest.card
        at_least("the same at a particle ratio of 0.02", narrow.scores["accuracy"], 0.9)
        at_most("non-linear errors over linear errors", network / linear, 0.5)
        at_most("mislabelled error, from 0.5", abs(scores["mislabelling_error"] - 0.5), 0.05)
        click.echo(f"  non-linear, an hour later: {later_error(model):.3f}")

        survey = Survey(api.fields_of(blocks, {}), None, ignore_progress)
        events = survey.events_at(survey.threshold_for(0.04)).in_stretches(ROUNDS)
        within = validate_linear(events, 10_363, ignore_progress).errors.mean()
        after_blocks, after_rounds = (
            later_error(api.train("flow", folder, classifier="linear"))
            for folder in (blocks, rounds)
        )
        click.echo(f"  linear, blocks: {within:.3f} within them, {after_blocks:.3f} later")
        click.echo(f"  linear, rounds: {linear:.3f} by round, {after_rounds:.3f} later")
        at_least("later error that blocks hide", after_blocks - within, 0.05)
        at_most("later error that rounds hide", after_rounds - linear, 0.05)
