import sys
from pathlib import Path
from typing import Any

import click
import tifffile

from hemolux.api import map_pixels
from hemolux.cli.analyse import EXIT_ALL_UNSUITABLE
from hemolux.cli.options import given, options_of, require_writable
from hemolux.cli.terminal import progress_bar, tell
from hemolux.errors import InputError, UnsuitableError
from hemolux.formats.pictures import overlay
from hemolux.formats.setup import Setup

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("map")
@click.argument("model")
@click.argument("path", metavar="INPUT", type=click.Path(path_type=Path))
@click.option("--out", required=True, type=FILE, help="The overlay, as PNG")
@click.option("--probabilities", type=FILE, help="Also write each pixel's probability, as TIFF")
@options_of(Setup)
def command(model: str, path: Path, out: Path, probabilities: Path | None, **setup: Any) -> None:
    """Mark in yellow the pixels of one field that a thick MODEL takes for a parasite."""
    _require_usable(out, (".png",), path)
    if probabilities:
        _require_usable(probabilities, (".tif", ".tiff"), path)
    try:
        with progress_bar() as on_progress:
            pixel_map = map_pixels(model, path, on_progress=on_progress, **given(setup))
    except UnsuitableError as error:
        tell(f"{path}: unsuitable: {error}")
        sys.exit(EXIT_ALL_UNSUITABLE)
    caption = "simulated" if pixel_map.simulated else ""
    overlay(pixel_map.picture, pixel_map.is_marked, caption=caption).save(out)
    if probabilities:
        tifffile.imwrite(
            probabilities, pixel_map.probabilities, metadata={"simulated": pixel_map.simulated}
        )
    marked = f"{pixel_map.is_marked.sum():,} of {pixel_map.is_marked.size:,}"
    tell(f"Wrote {out}: {marked} {caption and 'simulated '}pixels are marked, unreviewed.")


def _require_usable(output: Path, suffixes: tuple[str, ...], source: Path) -> None:
    if output.suffix.lower() not in suffixes:
        raise InputError(f"{output}: this file's name must end in {' or '.join(suffixes)}")
    if source.resolve() in (output.resolve(), output.resolve().parent):
        raise InputError(f"{output}: the map would alter its own input. Choose another place.")
    require_writable(output)
