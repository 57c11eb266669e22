"""What surrounds a training. The journeys and the workers' tests train for real."""

from datetime import UTC, datetime

import pytest

from backend.jobs.models import Job
from backend.jobs.queueing import requeue
from backend.jobs.running import Run
from backend.registry.training import MAX_LOSSES, History
from backend.slides.models import Session, Slide
from hemolux.assays import get_assay
from hemolux.formats.model_file import Model
from hemolux.progress import Progress
from hemolux.study import Drawing, Figure, Picture, Study
from tests.support.service import add_model, error_of, member, run_jobs
from tests.support.smear_files import add_smears
from tests.support.training import freeze, store_fields, train_instantly, trained


@pytest.fixture
def manager(site):
    return member(site, "model_manager")


@pytest.fixture
def dataset(site, manager):
    add_smears(manager, site, range(3))
    store_fields()
    return freeze(manager)


def ask(client, dataset, **details):
    return client.post("trainings/", json={"dataset": dataset["id"], "title": "Local", **details})


def test_only_model_managers_train_cancel_and_retry(manager, technician, dataset):
    error_of(ask(technician, dataset), 403)
    refused = ask(manager, dataset, settings={"exposures": 9, "speed": 1})
    assert error_of(refused, 400)["fields"].keys() == {"exposures", "speed"}
    assert error_of(ask(manager, dataset, only_calibrates=True), 400)["fields"].keys() == {
        "start_from"
    }
    job = ask(manager, dataset).json()["job"]
    assert job["queue"] == "training"
    for action in ("cancel", "retry"):
        error_of(technician.post(f"jobs/{job['id']}/{action}/"), 403)
        manager.create(f"jobs/{job['id']}/{action}/")


def test_a_run_never_sees_the_test_split_and_is_scored_on_it(manager, dataset, monkeypatch):
    calls = train_instantly(monkeypatch)
    start = add_model(manager, "Start")
    training = trained(manager, dataset, start_from=start["id"])
    [(fields, options)] = calls
    assert sorted(field.split for field in fields) == ["train", "validation"]
    assert options["start_from"].sha256 == start["sha256"]
    assert not options["checkpoint"].parent.exists()
    assert [check["name"] for check in training["audit"]] == [
        *("day", "site", "microscope", "mislabelling")
    ]
    model = manager.read(f"models/{training['model']}/")
    assert (model["title"], model["card"]["dataset_sha256"]) == ("Local", dataset["sha256"])
    [result] = [it["result"] for it in manager.rows("evaluations/") if not it["baseline"]]
    recall = result["model"]["scores"]["recall"]
    assert result["field_count"] == 1
    assert recall["low"] < 0.8 < recall["value"] <= recall["high"]
    exported = Model.from_bytes(manager.get(f"models/{model['id']}/file/").content)
    test = exported.manifest.card.test.model_dump()
    assert (test["scores"]["recall"], test["curve"]) == (recall, result["model"]["curve"])
    assert test["groups"] == [{"kind": "site", "slide_count": 1, "scores": test["scores"]}]


def test_the_mislabelling_test_runs_once_four_days_have_both_statuses(site, manager, monkeypatch):
    train_instantly(monkeypatch)
    for day in range(1, 5):
        slides = add_smears(manager, site, [day])
        slides += add_smears(manager, site, [10 + day], is_positive=False)
        sessions = Session.objects.filter(slide__in=[slide["id"] for slide in slides])
        sessions.update(created_at=datetime(2026, 3, day, tzinfo=UTC))
    store_fields()
    day, *_, mislabelling = trained(manager, freeze(manager))["audit"]
    assert day["table"]["2026-03-04"] == {"negative": 1, "positive": 1}
    assert (mislabelling["has_run"], mislabelling["is_flagged"]) == (True, False)


def test_a_studys_specimens_are_shown_only_to_those_of_all_its_sites(
    site, other_site, technician, dataset, monkeypatch
):
    figures = [
        Figure("Patterns", "", ["Red"], {"learned": [Drawing("<svg/>")]}),
        Figure("Examples", "", ["Ring"], {"learned": [Picture(b"png", "A ring")]}),
    ]
    found = Study("Study", [], {}, figures, {}, simulated=False)
    monkeypatch.setattr(type(get_assay("thick")), "compare", lambda *_, **options: found)
    stranger = member(other_site, "model_manager", username="stranger")
    path = f"studies/{stranger.create('studies/', dataset=dataset['id'])['id']}/"
    run_jobs("run_study")
    error_of(technician.get(path), 404)
    assert [it["title"] for it in stranger.read(path)["result"]["figures"]] == ["Patterns"]
    assert len(member(site, "expert", username="stranger").read(path)["result"]["figures"]) == 2


def test_a_run_names_nothing_of_another_site(site, other_site, manager, monkeypatch):
    calls = train_instantly(monkeypatch)
    manager = member(other_site, "technician", username="model_manager")
    add_smears(manager, other_site, range(3))
    add_smears(manager, site, range(3, 6))
    store_fields()
    training = trained(manager, freeze(manager))
    assert training["job"]["site"] == site["id"]
    by_site = member(site, "expert").read(f"trainings/{training['id']}/")["audit"][1]["table"]
    assert by_site.keys() == {site["id"], "other site 1"}
    names = {field.open().name for field in calls[0][0]}
    named = {name for name in names if not name.startswith("field ")}
    assert names > named > set()
    assert named <= {f"S-{seed}/a.png" for seed in range(3, 6)}


def test_a_model_that_does_not_run_is_no_success(manager, dataset, monkeypatch):
    train_instantly(monkeypatch, lambda starter: Model(starter.manifest, {}))
    training = trained(manager, dataset)
    assert (training["job"]["state"], training["model"]) == ("failed", None)
    assert "damaged" in training["job"]["reason"]
    assert manager.rows("models/", is_starter=False) == []


def test_any_simulated_slide_makes_the_model_simulated(site, manager, dataset, monkeypatch):
    train_instantly(monkeypatch)
    add_smears(manager, site, [9], optics={"simulated": True})
    store_fields()
    model = trained(manager, freeze(manager, mix_in_simulated=True))["model"]
    assert manager.read(f"models/{model}/")["simulated"]


def test_calibration_takes_only_slides_that_the_network_never_learned(
    site, manager, dataset, monkeypatch
):
    calls = train_instantly(monkeypatch)
    start = trained(manager, dataset)["model"]
    too_few = trained(manager, dataset, "Calibrated", start_from=start, only_calibrates=True)
    assert "needs 10 negative" in too_few["job"]["reason"]

    given = []
    monkeypatch.setattr(
        type(get_assay("thick")),
        "calibrate",
        lambda self, model, fields, **options: given.extend(fields) or model,
    )
    manager.create(f"jobs/{too_few['job']['id']}/retry/")
    run_jobs("train_model")
    assert [it.name for it in given] == [it.name for it in calls[0][0] if it.split == "validation"]
    assert manager.read(f"trainings/{too_few['id']}/")["model"] not in (None, start)


def test_a_calibration_gives_a_version_that_can_call_slides(site, manager):
    add_smears(manager, site, range(5))
    add_smears(manager, site, range(10, 23), is_positive=False)
    store_fields()
    Slide.objects.update(measured={"white_cells": 200})
    start = add_model(manager, "Start")
    training = trained(manager, freeze(manager), start_from=start["id"], only_calibrates=True)
    assert training["job"]["state"] == "succeeded", training["job"]["reason"]
    card = manager.read(f"models/{training['model']}/")["card"]
    assert (card["started_from"], card["test"]["slide_count"]) == (start["sha256"], 4)
    assert [card["calibration"][f"{it}_slides"] for it in ("negative", "positive")] == [10, 4]


def test_fine_tuning_validates_on_no_slide_that_the_parent_was_trained_on(
    site, manager, monkeypatch
):
    calls = train_instantly(monkeypatch)
    add_smears(manager, site, range(10))
    store_fields()
    dataset = freeze(manager, validation_share=0.1, test_share=0.1)
    parent = trained(manager, dataset)["model"]
    wider = freeze(manager, validation_share=0.3, test_share=0.1)
    assert wider["balance"][1]["slide_count"] == 3
    trained(manager, wider, "Tuned", start_from=parent)
    first, second = ({it.name for it in fields if it.split == "validation"} for fields, _ in calls)
    assert (second, len(calls[1][0])) == (first, 9)

    spent = trained(manager, freeze(manager, test_share=0.2), "Refused", start_from=parent)
    assert "none is left to choose a threshold on" in spent["job"]["reason"]


def test_a_study_with_a_held_out_microscope_is_scored_on_that_alone(site, manager, monkeypatch):
    new = member(site, "admin").create("microscopes/", site=site["id"], name="New")["id"]
    add_smears(manager, site, range(4))
    add_smears(manager, site, [8, 9], microscope=new)
    store_fields()
    given = {}

    def compare(self, fields, *settings, test_fields, **options):
        given.update(learned={it.name for it in fields}, tested={it.name for it in test_fields})
        return Study("Study", [], {}, [], {}, simulated=False)

    monkeypatch.setattr(type(get_assay("thick")), "compare", compare)
    manager.create("studies/", dataset=freeze(manager, held_out_microscope=new)["id"])
    run_jobs("run_study")
    assert given["tested"] == {"S-8/a.png", "S-9/a.png"}
    assert len(given["learned"] - given["tested"]) == len(given["learned"]) == 3


def test_a_curve_stays_bounded_and_is_taken_up_where_the_checkpoint_was(manager, dataset):
    training = ask(manager, dataset).json()

    def attempt(steps):
        run = Run.claim(training["job"]["id"])
        history = History(run)
        for step in steps:
            history.report(Progress("Training", step, 2000, {"loss": 1 / step}))
        history.save()
        requeue(run.job, Job.objects.all())

    attempt(range(1, 1501))
    attempt(range(1201, 2001))
    steps = [point["step"] for point in manager.read(f"trainings/{training['id']}/")["losses"]]
    assert (steps[0], steps[-1]) == (1, 2000)
    assert steps == sorted(set(steps))
    assert len(steps) <= MAX_LOSSES
