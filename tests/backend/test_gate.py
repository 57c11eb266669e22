"""Scoring, comparing and promoting. The starter's network stands in for a trained one."""

from dataclasses import replace

import pytest

from backend.registry.models import DatasetField, Evaluation
from backend.slides.models import Slide
from hemolux.assays import get_assay
from hemolux.formats.model_file import Model
from tests.support.service import OCTETS, add_model, error_of, member, run_jobs, upload_model
from tests.support.smear_files import add_smears
from tests.support.training import freeze, store_fields, train_instantly, trained


@pytest.fixture
def manager(site):
    return member(site, "admin")


@pytest.fixture
def dataset(site, manager):
    bench = manager.create("microscopes/", site=site["id"], name="Bench")
    add_smears(manager, site, range(4), microscope=bench["id"])
    store_fields()
    return freeze(manager)


def blind(starter):
    return replace(starter, manifest=starter.manifest.model_copy(update={"threshold": 1}))


def states(client, model_id):
    return [check["state"] for check in client.read(f"models/{model_id}/gate/")["checks"]]


def test_a_sound_model_passes_and_only_then_deploys(
    site, manager, technician, dataset, monkeypatch
):
    train_instantly(monkeypatch)
    model = trained(manager, dataset)["model"]
    deployment = {"model": model, "site": site["id"]}
    assert "Promote it" in error_of(manager.post("deployments/", json=deployment), 409)["message"]
    assert states(manager, model) == ["passed"] * 3
    assert "no negative slide" in manager.read(f"models/{model}/gate/")["checks"][0]["message"]
    error_of(technician.post("promotions/", json={"model": model}), 403)
    promotion = manager.create("promotions/", model=model, override_reason="Not needed")
    assert (promotion["dataset"], promotion["override_reason"]) == (dataset["id"], "")
    manager.create("deployments/", **deployment)


def test_a_worse_model_is_stopped_and_an_override_keeps_its_reason(manager, dataset, monkeypatch):
    train_instantly(monkeypatch, blind)
    model = trained(manager, dataset)["model"]
    assert states(manager, model) == ["passed", "failed", "failed"]
    refused = manager.post("promotions/", json={"model": model, "override_reason": "  "})
    assert "Recall changes by -" in error_of(refused, 409)["message"]
    manager.create("promotions/", model=model, override_reason="A drill")
    promotion = manager.read(f"models/{model}/gate/")["promotion"]
    assert (promotion["override_reason"], promotion["created_by"]) == ("A drill", "admin")
    assert [check["state"] for check in promotion["checks"]] == ["passed", "failed", "failed"]


def test_a_confound_stops_a_model_and_those_made_from_it(site, manager, dataset, monkeypatch):
    train_instantly(monkeypatch)
    other = manager.create("microscopes/", site=site["id"], name="Only negatives")
    add_smears(manager, site, range(10, 13), is_positive=False, microscope=other["id"])
    store_fields()
    flagged = trained(manager, freeze(manager, "Confounded"))
    [flag] = [check for check in flagged["audit"] if check["is_flagged"]]
    assert flag["table"][other["id"]] == {"negative": 3, "positive": 0}
    tuned = trained(manager, dataset, "Tuned", start_from=flagged["model"])
    assert not any(check["is_flagged"] for check in tuned["audit"])
    for model in (flagged["model"], tuned["model"]):
        refused = error_of(manager.post("promotions/", json={"model": model}), 409)
        assert "tracks the microscope" in refused["message"]
        assert "tracks the microscope" in manager.read(f"models/{model}/")["card"]["limits"][-1]


def test_fine_tuning_does_not_wash_out_a_flag_from_another_server(manager, dataset, monkeypatch):
    train_instantly(monkeypatch)
    starter = Model.load(get_assay("thick").starter_path)
    flagged = starter.with_card(limits=["Bias audit: It tracks the day."])
    imported = manager.post("models/", content=flagged.to_bytes(), headers=OCTETS).json()
    tuned = trained(manager, dataset, start_from=imported["id"])["model"]
    refused = error_of(manager.post("promotions/", json={"model": tuned}), 409)
    assert "Bias audit: It tracks the day." in refused["message"]


def test_an_easier_dataset_hides_no_failure(site, manager, dataset, monkeypatch):
    train_instantly(monkeypatch)
    model = trained(manager, dataset)["model"]
    first = Evaluation.objects.get(model=model, baseline=None)
    first.result["model"]["scores"]["f1"]["value"] = 0.2
    first.save()
    slides = [slide["id"] for slide in add_smears(manager, site, range(20, 23))]
    store_fields()
    manager.create(f"models/{model}/gate/", dataset=freeze(manager, slides=slides)["id"])
    run_jobs("evaluate_model")
    assert states(manager, model) == ["passed", "passed", "passed", "failed"]
    error_of(manager.post("promotions/", json={"model": model}), 409)


def test_simulated_slides_pass_no_model_for_real_ones(site, manager):
    add_smears(manager, site, range(3), optics={"simulated": True})
    store_fields()
    model = upload_model(manager, "For real slides")["id"]
    manager.create(f"models/{model}/gate/", dataset=freeze(manager)["id"])
    run_jobs("evaluate_model")
    own = manager.read(f"models/{model}/gate/")["checks"][1]
    assert (own["state"], "judged on real ones" in own["message"]) == ("failed", True)


def test_the_starter_must_be_beaten_while_any_site_falls_back_on_it(site, manager):
    weak, candidate = add_model(manager, "Weak"), upload_model(manager, "Candidate")
    bench = manager.create("microscopes/", site=site["id"], name="Bench")
    manager.create("deployments/", model=weak["id"], site=site["id"], microscope=bench["id"])
    assert len(states(manager, candidate["id"])) == 4
    manager.create("deployments/", model=weak["id"], site=site["id"])
    assert len(states(manager, candidate["id"])) == 3


def test_a_patient_code_given_later_keeps_that_patient_out_of_the_scores(
    site, manager, dataset, monkeypatch
):
    train_instantly(monkeypatch)
    model = trained(manager, dataset)["model"]
    learned = DatasetField.objects.filter(split="train").first().field.session.slide_id
    new = manager.create("microscopes/", site=site["id"], name="New")["id"]
    second_visit, _ = add_smears(manager, site, [20, 21], microscope=new)
    store_fields()
    Slide.objects.filter(id__in=[learned, second_visit["id"]]).update(patient_code="P7")
    later = freeze(manager, held_out_microscope=new)
    evaluation = manager.create("evaluations/", dataset=later["id"], model=model)
    run_jobs("evaluate_model")
    assert manager.read(f"evaluations/{evaluation['id']}/")["result"]["seen_field_count"] == 2


def test_an_imported_model_is_scored_here_and_still_needs_a_reason(manager, dataset):
    model = upload_model(manager, "From elsewhere")["id"]
    assert states(manager, model) == ["failed", "not_run", "not_run"]
    error_of(manager.post(f"models/{model}/gate/", json={}), 400)
    manager.create(f"models/{model}/gate/", dataset=dataset["id"])
    assert states(manager, model) == ["failed", "running", "running"]
    run_jobs("evaluate_model")
    assert states(manager, model) == ["failed", "passed", "passed"]


def test_a_model_deployed_meanwhile_must_be_beaten_too(site, manager, dataset, monkeypatch):
    train_instantly(monkeypatch)
    first, second = (trained(manager, dataset, title)["model"] for title in ("First", "Second"))
    manager.create("promotions/", model=first)
    manager.create("deployments/", model=first, site=site["id"])
    refused = error_of(manager.post("promotions/", json={"model": second}), 409)
    assert "Against First" in refused["message"]


def test_no_model_is_scored_on_slides_that_it_learned_from(manager, dataset, monkeypatch):
    train_instantly(monkeypatch)
    model = trained(manager, dataset)["model"]
    for seed in range(1, 6):
        reshuffled = freeze(manager, seed=seed)
        manager.create("evaluations/", dataset=reshuffled["id"], model=model)
    run_jobs("evaluate_model")
    reasons = {it["reason"] for it in manager.rows("evaluations/") if it["state"] == "failed"}
    assert [reason.startswith("Every test slide") for reason in reasons] == [True]


def test_a_comparison_shows_mistakes_only_at_their_own_site(site, manager, outsider, dataset):
    good, bad = upload_model(manager, "Good"), upload_model(manager, "Blind", threshold=1)
    asked = {"dataset": dataset["id"], "model": bad["id"], "baseline": good["id"]}
    evaluation = manager.create("evaluations/", **asked)
    assert manager.create("evaluations/", **asked)["id"] == evaluation["id"]
    run_jobs("evaluate_model")
    result = manager.read(f"evaluations/{evaluation['id']}/")["result"]
    assert result["differences"]["recall"]["value"] < -0.8
    assert [group["kind"] for group in result["model"]["groups"]] == ["site", "microscope"]
    assert [mistake["kind"] for mistake in result["model"]["mistakes"]] == ["missed"] * 6
    mistake = result["model"]["mistakes"][0]
    place = {"x": mistake["x"], "y": mistake["y"]}
    assert manager.get(f"fields/{mistake['field']}/crop/", params=place).status_code == 200
    theirs = outsider.read(f"evaluations/{evaluation['id']}/")["result"]["model"]
    assert (theirs["scores"], theirs["mistakes"]) == (result["model"]["scores"], [])
    assert [group["id"] for group in theirs["groups"]] == [None, None]
