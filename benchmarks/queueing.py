"""How soon a patient's analysis starts on a real server, idle and while a model trains."""

from datetime import datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import click

from benchmarks.measure import at_most
from tests.support.server import Server
from tests.support.smear_files import add_smears
from tests.support.waiting import wait_for

SLIDES = 20
TRAINING_SLIDES = 4


def run(slides: int = SLIDES) -> None:
    with TemporaryDirectory() as scratch, Server(Path(scratch)) as server:
        client, site = server.admin, server.add_site("Clinic")
        for slide in add_smears(client, site, range(TRAINING_SLIDES)):
            client.finished(slide)
        dataset = client.create("datasets/", title="Drawn smears", assay="thick")
        idle_s = [_wait_s(client, site, 100 + number) for number in range(slides)]

        details = {"dataset": dataset["id"], "settings": {"steps": 1_000_000}}
        training = client.create("trainings/", title="Endless", **details)
        path = f"trainings/{training['id']}/"
        wait_for(lambda: client.read(path)["losses"])
        busy_s = [_wait_s(client, site, 200 + number) for number in range(slides)]
        if client.read(path)["job"]["state"] != "running":
            raise click.ClickException("The training ended early, so nothing was measured.")
        client.create(f"jobs/{training['job']['id']}/cancel/")
    for name, waits_s in (("Idle", idle_s), ("Training", busy_s)):
        click.echo(f"{name}: median {median(waits_s):.3f} s, longest {max(waits_s):.3f} s")
    at_most("longest wait for an analysis to start during training, s", max(busy_s), 1)


def _wait_s(client: Any, site: Any, seed: int) -> float:
    """From the upload's last byte to the start of its analysis, so planning and storing count."""
    [slide] = add_smears(client, site, [seed])
    client.finished(slide)
    jobs = {job["kind"]: job for job in client.rows("jobs/", slide=slide["id"])}
    submitted_at = datetime.fromisoformat(jobs["plan_session"]["created_at"])
    started_at = datetime.fromisoformat(jobs["analyse_field"]["started_at"])
    return (started_at - submitted_at).total_seconds()
