from datetime import timedelta

import pytest
from django.utils import timezone

from backend.accounts.models import Site, User
from backend.gateway import jobs as gateway
from backend.jobs import sweep
from backend.jobs.models import Job, Queue
from backend.jobs.queueing import JobKind, enqueue
from backend.jobs.running import Run, RunEnded
from hemolux.progress import Progress
from tests.support.service import error_of

KIND = JobKind("long_work", Queue.TRAINING)


def add_job(site):
    return enqueue(KIND, site_id=site["id"], title="Long work", arguments={})


def let_a_day_pass():
    yesterday = timezone.now() - timedelta(days=1)
    Job.objects.update(heartbeat_at=yesterday, updated_at=yesterday)


@pytest.fixture
def job(site):
    return add_job(site)


@pytest.fixture
def row(technician, job):
    return lambda: technician.read(f"jobs/{job.id}/")


def test_a_job_is_claimed_once_and_reports_details(job, row):
    run = Run.claim(job.id)
    assert Run.claim(job.id) is None
    run.report(Progress("Training", 3, 10, {"loss": [0.9, 0.4]}))
    expected = {"state": "running", "done": 3, "total": 10, "details": {"loss": [0.9, 0.4]}}
    assert row().items() >= expected.items()


def test_results_and_success_are_committed_together(job, row):
    def store_half():
        with Run.claim(job.id).succeeding():
            Site.objects.create(name="Half a result")
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        store_half()
    assert row()["state"] == "running"
    assert Site.objects.count() == 1


def test_cancel_reaches_a_running_job(technician, job, row):
    run = Run.claim(job.id)
    error_of(technician.post(f"jobs/{job.id}/retry/"), 409)
    assert technician.create(f"jobs/{job.id}/cancel/")["cancel_requested"]
    with pytest.raises(RunEnded):
        run.report(Progress("Training", 1, 2))
    run.release()
    assert (row()["state"], row()["reason"]) == ("cancelled", "Cancelled by technician.")
    assert technician.create(f"jobs/{job.id}/retry/")["reason"] == ""
    with Run.claim(job.id).succeeding():
        pass
    error_of(technician.post(f"jobs/{job.id}/cancel/"), 409)


def test_a_stopping_worker_gives_its_job_back(job, row):
    run = Run.claim(job.id)
    run.interrupt()
    with pytest.raises(RunEnded):
        run.report(Progress("Training", 1, 2))
    run.release()
    assert row()["state"] == "queued"


def test_a_worker_given_up_for_dead_can_change_nothing(job, row):
    slow = Run.claim(job.id)
    let_a_day_pass()
    slow.beat()
    sweep.sweep(KIND.queue)
    assert row()["state"] == "running"

    let_a_day_pass()
    sweep.sweep(KIND.queue)
    assert Run.claim(job.id)
    with pytest.raises(RunEnded), slow.succeeding():
        pass
    slow.fail("Too late")
    slow.release()
    assert (row()["state"], row()["attempt"]) == ("running", 2)


def test_a_job_that_kills_every_worker_fails_with_a_reason(job, row):
    while Run.claim(job.id):
        let_a_day_pass()
        sweep.sweep(KIND.queue)
    assert (row()["state"], row()["attempt"]) == ("failed", sweep.MAX_LOST_WORKERS)
    assert "died 3 times" in row()["reason"]


def test_only_an_idle_queue_is_sent_again(site, job, django_capture_on_commit_callbacks):
    def messages_from_sweep():
        with django_capture_on_commit_callbacks() as messages:
            sweep.sweep(KIND.queue)
        return len(messages)

    assert messages_from_sweep() == 0
    let_a_day_pass()
    assert messages_from_sweep() == 1
    Run.claim(add_job(site).id)
    assert messages_from_sweep() == 0


def test_the_feed_sends_each_change_once_in_batches(technician, site, other_site, monkeypatch):
    monkeypatch.setattr(gateway, "JOBS_PER_MESSAGE", 2)
    jobs = [add_job(site) for _ in range(3)]
    add_job(other_site)
    let_a_day_pass()
    feed, user = gateway.JobFeed(), User.objects.get()
    assert {*feed.poll(user), *feed.poll(user)} == set(jobs)
    assert feed.poll(user) == []
    Run.claim(jobs[0].id)
    assert [job.state for job in feed.poll(user)] == ["running"]
    assert feed.poll(user) == []
