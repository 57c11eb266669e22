from pathlib import Path
from typing import Any

import click

from hemolux.api import calibrate
from hemolux.cli.card import print_calibration
from hemolux.cli.options import (
    folder_argument,
    given,
    options_of,
    refuse_to_replace_data,
    require_writable,
)
from hemolux.cli.terminal import progress_bar
from hemolux.formats.setup import Setup


@click.command("calibrate")
@click.argument("model_name", metavar="MODEL")
@folder_argument
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
@options_of(Setup)
def command(model_name: str, folder: Path, out: Path, **setup: Any) -> None:
    """Measure MODEL's errors on the slides in FOLDER, which it must not have been trained on.

    labels.csv needs its `slide` column, with 10 negative and 3 positive slides or more.
    """
    refuse_to_replace_data(out)
    require_writable(out)
    with progress_bar() as on_progress:
        model = calibrate(model_name, folder, on_progress=on_progress, **given(setup))
    model.save(out)
    click.echo(f"Wrote {out}.")
    print_calibration(model.manifest.card)
