from backend.demo.content import create_demo
from backend.jobs.models import Job
from backend.slides.models import File
from tests.support.service import signed_in
from workers.runner import run_job


def test_a_simulation_that_runs_twice_sends_its_files_once(installation):
    client = signed_in(create_demo())
    assert {slide["state"] for slide in client.rows("slides/")} == {"analysing"}
    job = Job.objects.filter(title="Simulate SIM-thin-healthy")
    for _ in range(2):
        job.update(state="queued")
        run_job(job.get().id)
        assert job.get().state == "succeeded"
    assert [file.is_complete for file in File.objects.all()] == [True] * 4
