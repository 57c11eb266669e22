from pathlib import Path
from typing import Any

import click

from hemolux.api import simulate
from hemolux.assays import ASSAY_NAMES, get_assay
from hemolux.cli.options import given, options_of
from hemolux.cli.terminal import progress_bar


@click.command("simulate")
@click.argument("assay", type=click.Choice(ASSAY_NAMES, case_sensitive=False))
@click.option("--out", required=True, type=click.Path(path_type=Path), help="A new or empty folder")
@options_of(*(get_assay(name).simulation_settings for name in ASSAY_NAMES))
def command(assay: str, out: Path, **options: Any) -> None:
    """Write simulated slides, with their labels, as a folder to train on or upload."""
    with progress_bar() as on_progress:
        simulate(assay, out, on_progress=on_progress, **given(options))
    click.echo(f"Wrote simulated {assay} slides to {out}.")
