"""The `hemolux` command. Each subcommand is imported only when it runs."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from hemolux import __version__
from hemolux.errors import HemoluxError

COMMANDS = {
    "inspect": "Show the frames, size and optics of an image.",
    "simulate": "Write a labelled folder of simulated LED stacks.",
    "train": "Train a model, and for LED stacks its pattern.",
    "analyse": "Find what a model sees in images.",
    "map": "Mark every pixel that a thick model takes for a parasite.",
    "evaluate": "Score a model against a labelled folder.",
    "calibrate": "Measure a model's errors by slide, so that it can call slides.",
    "validate": "Score a platelet model against fluorescence images.",
    "compare": "Compare learned light with the fixed schemes.",
    "pattern": "Print a model's LED pattern as CSV.",
    "convert": "Write a folder's labels, or a capture, in another format.",
    "reconstruct": "Compute amplitude and phase from an LED stack or a hologram.",
    "upload": "Send a slide to a server, resumably.",
    "card": "Show where a model came from, and its limits.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"hemolux.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HemoluxError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.filename is None:
                raise
            raise click.ClickException(f"{error.filename}: {error.strerror}") from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Blood analysis on cheap microscopes. Research software, not a medical device."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
