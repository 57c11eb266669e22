from pathlib import Path
from typing import Any

import click

from hemolux.api import evaluate
from hemolux.cli.options import folder_argument, given, json_option, options_of
from hemolux.cli.terminal import print_json, print_table, progress_bar, tell
from hemolux.formats.setup import Setup


@click.command("evaluate")
@click.argument("model")
@folder_argument
@click.option("--pixels", is_flag=True, help="Score a thick model's pixel map against outlines")
@json_option
@options_of(Setup)
def command(model: str, folder: Path, pixels: bool, as_json: bool, **setup: Any) -> None:
    """Score MODEL against the labels in FOLDER. LED stacks are scored on noisy exposures."""
    with progress_bar() as on_progress:
        evaluation = evaluate(model, folder, pixels=pixels, on_progress=on_progress, **given(setup))
    for name, reason in evaluation.unsuitable.items():
        tell(f"{name}: unsuitable, so its labels count as missed: {reason}")
    figures: dict[str, Any] = {**evaluation.scores, **evaluation.counts}
    if evaluation.truth:
        figures["truth"] = evaluation.truth
    if as_json:
        extras = {"unsuitable": evaluation.unsuitable, "simulated": evaluation.simulated}
        print_json(figures | extras)
    else:
        print_table({"data": "simulated", **figures} if evaluation.simulated else figures)
