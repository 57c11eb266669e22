import shlex
from pathlib import Path
from typing import Any

import click

from hemolux.api import train
from hemolux.assays import ASSAY_NAMES, get_assay
from hemolux.cli.card import print_scores_and_limits
from hemolux.cli.options import (
    folder_argument,
    given,
    options_of,
    refuse_to_replace_data,
    require_writable,
)
from hemolux.cli.terminal import progress_bar
from hemolux.formats.setup import Setup


@click.command("train")
@click.argument("assay", type=click.Choice(ASSAY_NAMES, case_sensitive=False))
@folder_argument
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--title", help="The model's name, for its card")
@click.option("--credit", help="Whose data these are, for the card")
@click.option("--limit", "limits", multiple=True, help="A limit to state on the card; repeatable")
@click.option("--start-from", metavar="MODEL", help="Fine-tune this model")
@options_of(*(get_assay(name).settings for name in ASSAY_NAMES), Setup)
def command(
    assay: str,
    folder: Path,
    out: Path,
    title: str | None,
    credit: str | None,
    limits: tuple[str, ...],
    start_from: str | None,
    **options: Any,
) -> None:
    """Train a model on FOLDER, which holds images and labels.csv."""
    refuse_to_replace_data(out)
    require_writable(out)
    with progress_bar() as on_progress:
        model = train(
            assay, folder, start_from=start_from, on_progress=on_progress, **given(options)
        )
    # A model travels, so its card names the folder and not the path to it.
    words = ["hemolux", "train", assay, folder.resolve().name, "--out", out.name]
    if start_from:
        words += ["--start-from", Path(start_from).name]
    for name, value in given(options).items():
        words.append(f"--{name.replace('_', '-')}")
        if value is not True:
            words.append(",".join(value) if isinstance(value, list) else value)
    model = model.with_card(
        **given({"title": title, "credit": credit}),
        command=shlex.join(words),
        limits=[*limits, *model.manifest.card.limits],
    )
    model.save(out)
    card = model.manifest.card
    click.echo(f"Wrote {out}, trained on {card.data}.\n{card.split}")
    print_scores_and_limits(model.manifest)
