import time
from pathlib import Path
from typing import Any

import click

from hemolux.cli.options import given, json_option, options_of, require_writable
from hemolux.cli.terminal import print_json, print_table, progress_bar, tell
from hemolux.errors import InputError
from hemolux.formats.setup import Setup
from hemolux.reconstruct.files import is_reconstruction, summary_of, write_reconstruction
from hemolux.reconstruct.methods import SOLVERS, reconstruct_field
from hemolux.reconstruct.refocus import refocused
from hemolux.reconstruct.result import Method, Region

HELP = {
    "fpm": "Fourier ptychography of an LED stack. Stacks of three wavelengths give colour.",
    "dpc": "Differential phase contrast, from four half-pupil images or any LED stack.",
    "hologram": "An in-line hologram, with any backgrounds (bg1, …) and dark frames (dark1, …).",
}


@click.group("reconstruct")
def command() -> None:
    """Compute amplitude and phase, and write them as the two channels of an OME-TIFF file."""


def _region(text: str) -> Region:
    try:
        return Region(*map(int, text.split(",")))
    except (TypeError, ValueError) as error:
        raise ValueError(f"{text} is not four whole numbers, as in 0,0,256,256") from error


def _add_method(method: Method) -> None:
    @command.command(method, help=HELP[method])
    @click.argument("paths", metavar="INPUT...", nargs=-1, required=True, type=click.Path())
    @click.option(
        "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="FILE.ome.tif"
    )
    @click.option("--region", type=_region, metavar="X,Y,WIDTH,HEIGHT", help="In raw pixels")
    @click.option(
        "--refocus-um",
        type=click.FloatRange(-1e6, 1e6),
        default=0.0,
        help="Write the plane this much further from the sensor",
    )
    @json_option
    @options_of(SOLVERS[method].settings, Setup, without=("dilution", "channel_depth_um"))
    def run(
        paths: tuple[str, ...],
        out: Path,
        region: Region | None,
        refocus_um: float,
        as_json: bool,
        **options: Any,
    ) -> None:
        _require_usable(out)
        started = time.perf_counter()
        with progress_bar() as on_progress:
            result = reconstruct_field(
                method, paths, region=region, on_progress=on_progress, **given(options)
            )
        if refocus_um:
            result = refocused(result, refocus_um)
        seconds = time.perf_counter() - started
        write_reconstruction(result, out)
        for note in result.notes:
            tell(note.message)
        summary = {**summary_of(result), "seconds": seconds}
        if as_json:
            print_json(summary)
        else:
            print_table({name: _plain(value) for name, value in summary.items() if name != "notes"})
            tell(f"Wrote {out}.")


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return ", ".join(f"{name} {part}" for name, part in value.items())
    if isinstance(value, list):
        return ", ".join(f"{part:.4g}" for part in value)
    return f"{value:.5g}" if isinstance(value, float) else value


def _require_usable(out: Path) -> None:
    if out.suffix.lower() not in (".tif", ".tiff"):
        raise InputError(f"{out}: this file's name must end in .ome.tif")
    if out.exists() and out.stat().st_size and not is_reconstruction(out):
        raise InputError(f"{out}: the output would replace this image. Choose another name.")
    require_writable(out)


for _method in SOLVERS:
    _add_method(_method)
