import pytest

from backend.analysis.models import Analysis
from backend.slides.models import Slide
from tests.support.service import add_model, member, run_jobs, smear


@pytest.fixture
def deploy(site):
    manager = member(site, "model_manager")

    def deploy(title, **changes):
        model = add_model(manager, title, **changes)
        manager.create("deployments/", model=model["id"], site=site["id"])
        return model

    return deploy


def estimates(client, slide):
    """As if each field held 6 parasites and 3 white cells."""
    run_jobs()
    Analysis.objects.update(class_counts={"parasite": 6, "white_cell": 3})
    return client.read(f"slides/{slide['id']}/estimates/")


def test_a_starters_estimate_is_withheld_and_joins_no_other(technician, site, deploy):
    slide = technician.upload(site, {"a.png": smear(0)})
    run_jobs()
    deploy("Ours")
    more = {"b.png": smear(1), "c.png": smear(2)}
    technician.send_files(technician.declare(slide, more), more)

    starters, ours = estimates(technician, slide)
    assert "starter model" in starters["withheld"]
    assert (starters["value"], starters["basis"], starters["field_count"]) == (None, "", 1)
    assert (ours["value"], ours["withheld"], ours["field_count"]) == (2, "", 2)
    assert ours["basis"] == "12 parasites and 6 white cells"


def test_a_simulation_trained_model_estimates_only_simulated_slides(technician, site, deploy):
    slide = technician.upload(site, {"a.png": smear()})
    run_jobs()
    model = deploy("Simulated", simulated=True)
    member(site, "model_manager").create(f"slides/{slide['id']}/analyse/", model=model["id"])

    [row] = estimates(technician, slide)
    assert row["value"] is None
    assert "trained on simulated slides" in row["withheld"]
    Slide.objects.update(simulated=True)
    assert estimates(technician, slide)[0]["value"] == 2
