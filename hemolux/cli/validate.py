from pathlib import Path
from typing import Any

import click

from hemolux.api import validate
from hemolux.assays import ASSAY_NAMES, get_assay
from hemolux.cli.compare import print_study
from hemolux.cli.options import (
    folder_argument,
    given,
    options_of,
    refuse_to_replace_data,
    require_writable,
)
from hemolux.cli.terminal import progress_bar
from hemolux.formats.setup import Setup
from hemolux.formats.study_files import PAGE_NAME, write_study


@click.command("validate")
@click.argument("model")
@folder_argument
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--model-out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the model here, with the result on its card",
)
@options_of(*(get_assay(name).validation_settings for name in ASSAY_NAMES), Setup)
def command(model: str, folder: Path, out: Path, model_out: Path | None, **options: Any) -> None:
    """Score MODEL on the holograms in FOLDER, against the images in FOLDER/fluorescence.

    Files of the same name show the same field. Writes a page and CSV files.
    """
    require_writable(out / PAGE_NAME)
    if model_out:
        refuse_to_replace_data(model_out)
        require_writable(model_out)
    with progress_bar() as on_progress:
        study, validated = validate(model, folder, on_progress=on_progress, **given(options))
    write_study(study, out)
    print_study(study, out)
    if model_out:
        validated.save(model_out)
        click.echo(f"Wrote {model_out}.")
