from pathlib import Path
from typing import Any

import click

from hemolux.api import compare
from hemolux.assays import ASSAY_NAMES, get_assay
from hemolux.cli.options import folder_argument, given, options_of, require_writable
from hemolux.cli.terminal import progress_bar, tell
from hemolux.formats.setup import Setup
from hemolux.formats.study_files import PAGE_NAME
from hemolux.formats.study_page import spell
from hemolux.study import Study, Table


@click.command("compare")
@click.argument("assay", type=click.Choice(ASSAY_NAMES, case_sensitive=False))
@folder_argument
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--test",
    type=click.Path(path_type=Path),
    help="Score on this folder, such as another microscope's, and train on all of FOLDER. "
    "For recordings: those made with a grating",
)
@options_of(
    *(get_assay(name).study_settings for name in ASSAY_NAMES),
    *(get_assay(name).settings for name in ASSAY_NAMES),
    Setup,
    without=("scheme",),
)
def command(assay: str, folder: Path, out: Path, test: Path | None, **options: Any) -> None:
    """Train on the LED stacks in FOLDER under each scheme, and score on unseen slides.

    On recordings, vary the resolution and the particle ratio instead. Writes a page and CSV files.
    Run the same command again to resume an interrupted study of schemes.
    """
    require_writable(out / PAGE_NAME)
    try:
        with progress_bar() as on_progress:
            study = compare(
                assay, folder, test=test, out=out, on_progress=on_progress, **given(options)
            )
    except KeyboardInterrupt:
        tell(f"Finished trials are kept in {out}. Run the same command again to go on.")
        raise
    print_study(study, out)


def print_study(study: Study, out: Path) -> None:
    click.echo(f"{study.title}{' (simulated)' * study.simulated}\n")
    _print(study.tables["results"])
    click.echo("\n".join(["", *study.conclusions, f"Wrote {out / PAGE_NAME}."]))


def _print(table: Table) -> None:
    lines = [list(table.headings.values())]
    lines += [[spell(row[key]) for key in table.headings if key in row] for row in table.rows]
    widths = [max(len(line[n]) for line in lines if n < len(line)) for n in range(len(lines[0]))]
    notes = ["", *(row.get("note") or "" for row in table.rows)]
    for line, note in zip(lines, notes, strict=True):
        click.echo("  ".join([*map(str.ljust, line, widths), str(note)]).rstrip())
