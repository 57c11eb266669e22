import click

from hemolux.api import load_model
from hemolux.assays import get_assay
from hemolux.cli.options import json_option
from hemolux.cli.terminal import print_json, print_table
from hemolux.formats.model_file import Card, Manifest


@click.command("card")
@click.argument("model")
@json_option
def command(model: str, as_json: bool) -> None:
    """Show the data, command, validation scores and limits of MODEL."""
    manifest = load_model(model).manifest
    card = manifest.card
    summary = {"assay": manifest.assay, "classes": manifest.classes}
    if as_json:
        print_json(summary | card.model_dump())
        return
    described = card.model_dump(include={"title", "data", "credit", "command", "split", "optics"})
    print_table({**summary, "classes": ", ".join(manifest.classes), **described})
    print_scores_and_limits(manifest)


def print_scores_and_limits(manifest: Manifest) -> None:
    card = manifest.card
    if card.scores:
        click.echo(f"\nValidation scores{' (simulated)' if card.simulated else ''}:")
        print_table(card.scores)
    if not get_assay(manifest.assay).reads_recordings:
        print_calibration(card)
    click.echo("\nLimits:")
    for limit in card.limits:
        click.echo(f"- {limit}")


def print_calibration(card: Card) -> None:
    if card.calibration:
        click.echo(f"\nErrors by slide{' (simulated)' * card.calibration.simulated}:")
        print_table(card.calibration.model_dump(exclude={"simulated"}))
    else:
        click.echo("\nIt is not calibrated on negative slides, so it makes no call by itself.")
