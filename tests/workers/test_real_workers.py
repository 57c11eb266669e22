"""Real workers and a real broker, through deaths, repeats and changes of mind."""

import os
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support.server import COMMAND, Server
from tests.support.service import add_model, smear
from tests.support.waiting import wait_for


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    environment = {"HEMOLUX_JOB_SILENCE_SECONDS": "4"}
    with Server(tmp_path_factory.mktemp("server"), environment=environment) as server:
        yield server


class HeldAnalysis:
    """An analysis that stays running until released, because its model's file is a pipe."""

    def __init__(self, server, name):
        self.client = server.admin
        site = server.add_site(name)
        model = add_model(self.client, name)
        self.client.create("deployments/", model=model["id"], site=site["id"])
        [self._path] = (server.data_dir / "models").glob(f"{model['sha256']}.*")
        self._content = self._path.read_bytes()
        self._path.unlink()
        os.mkfifo(self._path)
        self.slide = self.client.upload(site, {"a.png": smear()})
        query = {"slide": self.slide["id"], "kind": "analyse_field", "state": "running"}
        self.id = wait_for(lambda: self.client.rows("jobs/", **query))[0]["id"]
        self.wait_until(stage="Analysing")

    def wait_until(self, **expected):
        return wait_for(lambda: self.client.read(f"jobs/{self.id}/").items() >= expected.items())

    def release(self):
        self._path.write_bytes(self._content)
        self._path.unlink()
        self._path.write_bytes(self._content)

    def assert_analysed_once(self):
        slide = self.client.finished(self.slide)
        findings = self.client.rows("findings/", slide=slide["id"])
        assert slide["state"] == "analysed"
        assert len({(each["x"], each["y"]) for each in findings}) == len(findings) > 0
        assert slide["finding_count"] == len(findings)


@pytest.fixture
def held(server, request):
    return HeldAnalysis(server, request.node.name)


def sql(server, database, statement, *values):
    with closing(sqlite3.connect(server.data_dir / database, 60, isolation_level=None)) as opened:
        return opened.execute(statement, values).fetchall()


def test_a_killed_workers_job_is_finished_by_its_successor(server, held):
    server.child("analysis").kill()
    held.wait_until(state="running", attempt=2, stage="Analysing")
    held.release()
    held.assert_analysed_once()


def test_a_running_job_is_cancelled_and_retried(held):
    held.client.create(f"jobs/{held.id}/cancel/")
    held.release()
    held.wait_until(state="cancelled")
    assert held.client.finished(held.slide)["failed_field_count"] == 1
    assert held.client.rows("findings/", slide=held.slide["id"]) == []
    held.client.create(f"jobs/{held.id}/retry/")
    held.assert_analysed_once()


def test_a_lost_message_is_sent_again(server, held):
    held.client.create(f"jobs/{held.id}/cancel/")
    held.release()
    held.wait_until(state="cancelled")
    retry_without_message = "UPDATE jobs_job SET state='queued', cancel_requested=0 WHERE id=?"
    sql(server, "hemolux.sqlite3", retry_without_message, held.id.replace("-", ""))
    held.assert_analysed_once()


def test_duplicate_messages_do_nothing_and_are_pruned(server, held):
    # This job ran straight after its field was stored, so its own message still waits.
    duplicate = (
        "INSERT INTO kombu_message (visible, payload, version, queue_id) "
        "SELECT visible, payload, version, queue_id FROM kombu_message WHERE visible RETURNING id"
    )
    assert sql(server, "broker.sqlite3", duplicate)
    held.release()
    wait_for(lambda: not sql(server, "broker.sqlite3", "SELECT id FROM kombu_message"))
    held.assert_analysed_once()
    assert held.client.read(f"jobs/{held.id}/")["attempt"] == 1


def test_a_stopped_worker_gives_its_job_back(server, held):
    server.child("analysis").terminate()
    held.release()
    held.assert_analysed_once()
    lost_workers = "SELECT attempt, lost_workers FROM jobs_job WHERE id=?"
    assert sql(server, "hemolux.sqlite3", lost_workers, held.id.replace("-", "")) == [(2, 0)]


def test_an_extra_worker_shares_the_queue_but_not_a_running_job(server, held):
    slide = held.client.upload(server.add_site("Second in line"), {"a.png": smear()})
    with subprocess.Popen([*COMMAND, "worker", "--data-dir", server.data_dir]) as worker:
        try:
            assert held.client.finished(slide)["state"] == "analysed"
        finally:
            worker.terminate()
    held.release()
    held.assert_analysed_once()
    assert held.client.read(f"jobs/{held.id}/")["attempt"] == 1
