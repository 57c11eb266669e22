from pathlib import Path
from typing import Any

import click

from hemolux.api import checked, open_capture
from hemolux.cli.options import given, json_option, options_of
from hemolux.cli.terminal import print_json, print_table
from hemolux.formats.folder import find_fields
from hemolux.formats.setup import Setup


@click.command("inspect")
@click.argument("path", metavar="INPUT", type=click.Path(path_type=Path))
@json_option
@options_of(Setup)
def command(path: Path, as_json: bool, **setup: Any) -> None:
    """Show the frames, size and optics of INPUT: an image, a folder of frames, or cut-outs."""
    plan = find_fields([path], overrides=checked(Setup, given(setup)), cells=path.is_file())
    cells = [field for field in plan.fields if field.cell]
    capture = cells[0].open() if cells else open_capture(path, **given(setup))
    # A stack is read lazily, and damage shows only then. Cut files lose their end.
    capture.read(slice(capture.frames - 1, None))
    found = {
        **({"cut_out_cells": len(cells)} if cells else {}),
        "frames": capture.frames,
        "height": capture.height,
        "width": capture.width,
        "dtype": capture.dtype.name,
        "colour": capture.is_colour,
        **capture.optics.model_dump(exclude_defaults=True),
    }
    if as_json:
        lights = [light.model_dump(exclude_none=True) for light in capture.lights]
        print_json({**found, "lights": lights})
    else:
        print_table({**found, "light": "stated" if capture.lights else "not stated"})
