"""A real training, through its worker's death and a cancellation."""

import pytest

from tests.support.server import Server
from tests.support.smear_files import add_smears
from tests.support.training import freeze
from tests.support.waiting import wait_for

STEPS = 150


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    environment = {"HEMOLUX_JOB_SILENCE_SECONDS": "4"}
    with Server(tmp_path_factory.mktemp("server"), environment=environment) as server:
        for slide in add_smears(server.admin, server.add_site("Clinic"), range(4)):
            server.admin.finished(slide)
        server.dataset = freeze(server.admin)
        yield server


class Training:
    """One that has taken its first steps."""

    def __init__(self, server, title, steps):
        self.client = server.admin
        details = {"dataset": server.dataset["id"], "settings": {"steps": steps}}
        self.id = self.client.create("trainings/", title=title, **details)["id"]
        self.job_id = self.until(lambda run: run["losses"])["job"]["id"]

    def until(self, condition):
        def poll():
            run = self.client.read(f"trainings/{self.id}/")
            assert run["job"]["state"] != "failed", run["job"]["reason"]
            return condition(run) and run

        return wait_for(poll)


def test_killing_the_worker_in_mid_training_ends_in_one_model(server):
    training = Training(server, "Survivor", STEPS)
    server.child("training").kill()
    run = training.until(lambda run: run["job"]["state"] == "succeeded")

    assert run["job"]["attempt"] == 2
    [model] = server.admin.rows("models/", is_starter=False)
    assert model["id"] == run["model"]
    steps = [point["step"] for point in run["losses"]]
    assert steps == sorted(set(steps))
    assert steps[-1] == STEPS
    assert run["losses"][0]["attempt"] == 1, "it went on from its checkpoint"
    wait_for(lambda: not any((server.data_dir / "checkpoints").iterdir()))


def test_a_patient_does_not_wait_for_a_training_and_a_cancelled_one_leaves_no_model(server):
    before = server.admin.rows("models/")
    training = Training(server, "Endless", 1_000_000)
    [slide] = add_smears(server.admin, server.add_site("Urgent"), [9])
    assert server.admin.finished(slide)["state"] == "analysed"
    assert server.admin.create(f"jobs/{training.job_id}/cancel/")["state"] != "succeeded"
    training.until(lambda run: run["job"]["state"] == "cancelled")
    assert server.admin.rows("models/") == before
