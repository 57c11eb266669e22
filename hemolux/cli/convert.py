import tempfile
from pathlib import Path
from typing import Any

import click

from hemolux.api import checked, open_capture
from hemolux.cli.options import given, options_of
from hemolux.errors import InputError
from hemolux.formats.capture_export import ome_tiff_pieces
from hemolux.formats.folder import folder_labels
from hemolux.formats.label_export import LABEL_FORMATS, export_labels
from hemolux.formats.ome_zarr import write_capture
from hemolux.formats.setup import Setup


@click.command("convert")
@click.argument("path", metavar="INPUT", type=click.Path(path_type=Path))
@click.option(
    "--to",
    "format",
    required=True,
    type=click.Choice([*LABEL_FORMATS, "ome-tiff", "ome-zarr"], case_sensitive=False),
)
@click.option("--out", required=True, type=click.Path(path_type=Path), help="For labels, a folder")
@options_of(Setup)
def command(path: Path, format: str, out: Path, **setup: Any) -> None:
    """Write the labels of the folder INPUT, or the capture INPUT, in another format."""
    if format in LABEL_FORMATS:
        images = folder_labels(path, overrides=checked(Setup, given(setup)))
        files = {out / name: text for name, text in export_labels(images, format).items()}
        _require_new(*files)
        for file, text in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8", newline="")
        count = sum(len(image.labels) for image in images.values())
        click.echo(f"Wrote {count:,} labels of {len(images):,} images to {out}.")
        return
    _require_new(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    capture = open_capture(path, **given(setup))
    if format == "ome-zarr":
        write_capture(capture, out)
    else:
        with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
            with (written := Path(scratch) / "new").open("wb") as stream:
                stream.writelines(ome_tiff_pieces(capture))
            written.rename(out)
    click.echo(f"Wrote {out}.")


def _require_new(*paths: Path) -> None:
    if taken := next((path for path in paths if path.exists()), None):
        raise InputError(f"{taken}: it exists already. Choose another --out.")
