"""What may be trained on, and by whom. The journeys train for real."""

import numpy as np
import pytest

from backend.jobs.running import Run
from backend.registry.training import MAX_LOSSES, History
from hemolux.assays import get_assay
from hemolux.errors import TrainingError
from hemolux.formats.model_file import Model
from hemolux.progress import Progress
from tests.support.service import encoded, error_of, member, run_jobs, tiff

PHOTO = encoded(np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8))


@pytest.fixture
def manager(site):
    return member(site, "model_manager")


@pytest.fixture
def given(monkeypatch):
    """The fields that reach the assay, which then refuses them."""
    fields = []

    def train(self, labelled, settings, *, on_progress):
        fields.extend(labelled)
        raise TrainingError("Seen enough.")

    for name in ("thick", "thin"):
        monkeypatch.setattr(type(get_assay(name)), "train", train)
    return fields


def labelled(client, site, rows, *, image=PHOTO, **details):
    """A stored slide. Each row is "file,class,slide"."""
    table = "\n".join(["file,class,slide,x,y", *(f"{row},9,9" for row in rows)])
    images = {row.partition(",")[0]: image for row in rows}
    slide = client.upload(site, {**images, "labels.csv": table.encode()}, **details)
    run_jobs("plan_session", "store_field")
    return slide["id"]


def pair(client, site):
    return [labelled(client, site, ["a.png,parasite,1", "b.png,parasite,2"])]


def ask(client, slides, assay="thick", **details):
    body = {"assay": assay, "slides": slides, "title": "Local", **details}
    return client.post("trainings/", json=body)


def test_only_model_managers_train_cancel_and_retry(site, manager, technician):
    slides = pair(technician, site)
    error_of(ask(technician, slides), 403)
    job = ask(manager, slides).json()["job"]
    assert job["queue"] == "training"
    for action in ("cancel", "retry"):
        error_of(technician.post(f"jobs/{job['id']}/{action}/"), 403)
        manager.create(f"jobs/{job['id']}/{action}/")


def test_what_is_plain_is_refused_at_once(site, manager):
    one_slide = labelled(manager, site, ["a.png,parasite,", "b.png,parasite,"])
    healthy = labelled(manager, site, ["a.png,uninfected,1", "b.png,uninfected,2"], assay="thin")
    stack = labelled(manager, site, ["s.tif,parasite,"], image=tiff(np.ones((5, 20, 20), "u2")))
    white_cells = labelled(manager, site, ["a.png,white_cell,"])
    for slides, assay, cause in [
        ([one_slide], "thick", "Too few slides"),
        ([healthy], "thin", "only one class, uninfected"),
        ([one_slide, stack], "thick", "s.tif is a stack of 5 frames"),
        ([one_slide, white_cells], "thick", "No field is fully labelled"),
    ]:
        message = error_of(ask(manager, slides, assay), 400)["message"]
        assert cause in message
        assert (
            manager.create("trainings/preview/", assay=assay, slides=slides)["refusal"] == message
        )
    assert "thin slide, not thick" in error_of(ask(manager, [healthy]), 400)["message"]
    refused = ask(manager, pair(manager, site), settings={"exposures": 9, "speed": 1})
    assert error_of(refused, 400)["fields"].keys() == {"exposures", "speed"}
    assert manager.rows("trainings/") == []


def test_a_field_is_used_only_if_fully_labelled_for_every_class(site, manager, given):
    rows = ["a.png,parasite,P1", "a.png,white_cell,P1", "b.png,parasite,"]
    both = labelled(manager, site, rows, accession_number="both")
    partial = labelled(manager, site, ["c.png,parasite,"], accession_number="partial")
    preview = manager.create("trainings/preview/", assay="thick", slides=[both, partial])
    assert (preview["field_count"], preview["left_out_count"]) == (2, 1)
    ask(manager, [both, partial])
    run_jobs("train_model")
    assert [(field.name, field.slide) for field in given] == [
        ("both/a.png", "P1"),
        ("both/b.png", both),
    ]

    given.clear()
    ask(manager, [both, partial], classes=["parasite"])
    run_jobs("train_model")
    assert [[label.class_name for label in field.labels] for field in given] == [["parasite"]] * 3


def test_a_sign_of_disease_that_is_not_learned_is_no_negative(site, manager, given):
    rows = ["a.png,ring,1", "a.png,schizont,1", "b.png,ring,2", "b.png,uninfected,2"]
    slide = labelled(manager, site, rows, assay="thin")
    ask(manager, [slide], "thin", classes=["ring", "uninfected"])
    run_jobs("train_model")
    assert [label.class_name for label in given[0].labels] == ["ring", "unsure"]


def test_a_run_names_nothing_of_another_site(site, other_site, manager, given):
    manager = member(other_site, "technician", username="model_manager")
    theirs = labelled(manager, other_site, ["x.png,parasite,"], accession_number="theirs")
    ours = labelled(manager, site, ["a.png,parasite,"], accession_number="ours")
    assert ask(manager, [theirs, ours]).json()["job"]["site"] == site["id"]
    run_jobs("train_model")
    [field] = manager.rows("fields/", slide=theirs)
    assert [each.open().name for each in given] == [f"field {field['id']}", "ours/a.png"]
    assert manager.rows("trainings/")[0]["job"]["reason"] == "Seen enough."


def test_a_model_that_does_not_run_is_no_success(site, manager, monkeypatch):
    assay = get_assay("thick")
    hollow = Model(Model.load(assay.starter_path).manifest, {})
    monkeypatch.setattr(type(assay), "train", lambda *arguments, **options: hollow)
    ask(manager, pair(manager, site))
    run_jobs("train_model")
    [training] = manager.rows("trainings/")
    assert (training["job"]["state"], training["model"]) == ("failed", None)
    assert "damaged" in training["job"]["reason"]
    assert manager.rows("models/", is_starter=False) == []


def test_any_simulated_slide_makes_the_model_simulated(site, manager, monkeypatch):
    assay = get_assay("thick")
    starter = Model.load(assay.starter_path)
    monkeypatch.setattr(type(assay), "train", lambda *arguments, **options: starter)
    simulated = labelled(manager, site, ["c.png,parasite,"], optics={"simulated": True})
    ask(manager, [*pair(manager, site), simulated])
    run_jobs("train_model")
    [model] = manager.rows("models/", is_starter=False)
    assert (model["title"], model["simulated"]) == ("Local", True)


def test_a_long_run_keeps_a_bounded_curve_from_first_step_to_last(site, manager):
    training = ask(manager, pair(manager, site)).json()
    history = History(Run.claim(training["job"]["id"]))
    for step in range(1, 2001):
        history.report(Progress("Training", step, 2000, {"loss": 1 / step}))
    history.save()
    steps = [point["step"] for point in manager.read(f"trainings/{training['id']}/")["losses"]]
    assert (steps[0], steps[-1]) == (1, 2000)
    assert steps == sorted(steps)
    assert len(steps) <= MAX_LOSSES
