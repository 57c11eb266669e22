"""The `hemolux-agent` command. Each subcommand imports only what it needs."""

import logging
from contextlib import closing
from pathlib import Path
from typing import Any

import click
from platformdirs import user_data_path

from hemolux import __version__
from hemolux.errors import HemoluxError

CONFIG_NAME = "microscope.toml"
BENCH_PORT = 8100

_folder = click.option(
    "--folder",
    type=click.Path(file_okay=False, path_type=Path),
    default=user_data_path("hemolux-agent"),
    show_default=True,
    envvar="HEMOLUX_AGENT_DIR",
    callback=lambda context, option, path: path.expanduser().resolve(),
    help="Holds the credential, models, calibrations and spool.",
)
_config = click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    help=f"The microscope's devices.  [default: {CONFIG_NAME} in the folder]",
)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HemoluxError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Runs a microscope for a Hemolux server, with or without a network."""


@main.command()
@click.argument("server")
@click.argument("code", nargs=-1, required=True)
@_folder
def enrol(server: str, code: tuple[str, ...], folder: Path) -> None:
    """Trade a one-time CODE from SERVER for this microscope's credential."""
    from hardware_agent import enrolment

    done = enrolment.enrol(folder, server, "".join(code))
    click.echo(f"Enrolled as {done.name} at {done.site_name}.")
    if not (folder / CONFIG_NAME).exists():
        click.echo(f"Describe its devices in {folder / CONFIG_NAME}.")
    click.echo("Next: `hemolux-agent check`, then `hemolux-agent run`.")


@main.command()
@_folder
@_config
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=BENCH_PORT,
    show_default=True,
    help="Of this PC's own page. 0 takes any free one.",
)
@click.option("--max-kbit-s", type=click.FloatRange(min=8), help="Send no faster than this.")
@click.option(
    "--max-spool-gb",
    type=click.FloatRange(min=0, max=1e6, min_open=True),
    help="Keep the spool below this.  [default: all but 500 MB of the disk]",
)
@click.option("--stop-with-input", is_flag=True, hidden=True)
def run(
    folder: Path,
    config: Path | None,
    port: int,
    max_kbit_s: float | None,
    max_spool_gb: float | None,
    stop_with_input: bool,
) -> None:
    """Drive the microscope, analyse what it captures, and send everything to the server."""
    from hardware_agent.running import run_agent, stop_when_input_ends

    logging.basicConfig(format="%(asctime)s %(message)s")
    if stop_with_input:
        stop_when_input_ends()
    else:
        logging.getLogger("hardware_agent").setLevel(logging.INFO)
    run_agent(
        folder,
        config or folder / CONFIG_NAME,
        port=port,
        max_kbit_s=max_kbit_s,
        spool_limit_bytes=None if max_spool_gb is None else round(max_spool_gb * 1e9),
    )


@main.command()
@_folder
@_config
def check(folder: Path, config: Path | None) -> None:
    """Test each device, the spool and the link, and say what to fix."""
    from hardware_agent.checks import check_everything

    is_sound = True
    for checked in check_everything(folder, config or folder / CONFIG_NAME):
        click.echo(f"{'ok ' if checked.ok else 'FIX'}  {checked.device}: {checked.message}")
        is_sound &= checked.ok
    if not is_sound:
        raise SystemExit(1)


@main.command()
@click.argument("drive", type=click.Path(path_type=Path))
@_folder
@click.option("--all", "everything", is_flag=True, help="Also what the server has acknowledged.")
def export(drive: Path, folder: Path, everything: bool) -> None:
    """Copy the backlog to DRIVE, for `hemolux-server import-spool`."""
    from hardware_agent.enrolment import Enrolment
    from hardware_agent.spool import export
    from hardware_agent.spool.spool import Spool

    microscope = Enrolment.load(folder).microscope
    with closing(Spool(folder)) as spool:
        done = export.export(spool.outbox, microscope, drive, everything=everything)
    if done.receipts_read:
        click.echo("The server has what this drive last carried, so the spool may let it go.")
    click.echo(f"Fields in {done.folder}: {done.fields:,} ({done.size_bytes / 1e6:,.1f} MB)")
    if done.problem:
        raise HemoluxError(f"The rest must wait for the drive's next trip. {done.problem}")
