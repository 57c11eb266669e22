from pathlib import Path
from typing import Any

import click

from hemolux.api import checked
from hemolux.assays import ASSAY_NAMES
from hemolux.cli.options import folder_argument, given, options_of
from hemolux.cli.server_client import ServerClient
from hemolux.cli.terminal import progress_bar, tell
from hemolux.cli.uploading import Upload, send_slide
from hemolux.optics.capture import Optics


@click.command("upload")
@folder_argument
@click.option("--server", required=True, envvar="HEMOLUX_SERVER", show_envvar=True, metavar="URL")
@click.option(
    "--token",
    required=True,
    envvar="HEMOLUX_TOKEN",
    show_envvar=True,
    help="From the Account page. The variable keeps it out of the shell's history.",
)
@click.option("--accession", required=True, help="The slide's number. Never a patient's name.")
@click.option("--assay", required=True, type=click.Choice(ASSAY_NAMES, case_sensitive=False))
@click.option("--site", help="Its name. Needed if you work at several.")
@click.option(
    "--patience",
    type=click.FloatRange(min=0),
    default=600,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for a lost link.",
)
@options_of(Optics)
def command(
    folder: Path,
    server: str,
    token: str,
    accession: str,
    assay: str,
    site: str | None,
    patience: float,
    **optics: Any,
) -> None:
    """Send FOLDER to a server as one slide, and print its address.

    Run it again after any interruption, or after adding images: nothing is sent twice.
    """
    stated = checked(Optics, given(optics)).model_dump(mode="json", exclude_unset=True)
    upload = Upload(folder, accession.strip(), assay, site, stated)
    with (
        ServerClient(server, token, patience_seconds=patience, on_wait=tell) as client,
        progress_bar() as on_progress,
    ):
        slide, sent_bytes = send_slide(client, upload, on_progress)
    tell(f"Sent {sent_bytes:,} bytes." if sent_bytes else "The server already has all of it.")
    if slide["clash"]:
        tell(
            f"Another slide has the number {upload.accession_number}. Both are kept, and neither "
            "can be signed until someone has checked them."
        )
    click.echo(f"{server.rstrip('/')}/slides/{slide['id']}")
