import errno

import pytest

from backend.jobs.models import Queue
from backend.jobs.queueing import JobKind, enqueue
from hemolux.errors import TrainingError
from workers.runner import job_task, run_job

RAISE = JobKind("raise_for_a_test", Queue.TRAINING)
ERRORS = {
    "Only one class is labelled": TrainingError("Only one class is labelled."),
    "ran out of memory": MemoryError(),
    "No space left": OSError(errno.ENOSPC, "No space left on device", "/private/path"),
    "unexpected KeyError": KeyError("/private/path"),
}


@job_task(RAISE)
def raise_error(run, name):
    raise ERRORS[name]


@pytest.mark.parametrize("reason", ERRORS)
def test_every_failure_has_a_reason_that_shows_no_path(technician, site, reason):
    job = enqueue(RAISE, site_id=site["id"], title="Doomed", arguments={"name": reason})
    run_job(job.id)
    [row] = technician.rows("jobs/", state="failed")
    assert reason in row["reason"]
    assert "private" not in row["reason"]
