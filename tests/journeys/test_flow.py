"""From recordings to counts by class: uploaded, or classified by the microscope as they flow."""

import re

from playwright.sync_api import expect

from hemolux import api as library
from tests.support.agent import Agent
from tests.support.waiting import wait_for

CYTOMETER = "[simulated]\ncytometer = true\nframes_per_second = 600\n"


def test_an_uploaded_recording_is_counted_and_a_cut_one_refused(clinic, tmp_path):
    library.simulate("flow", tmp_path / "beads", seed=5, rounds=1, frames=4000, diameters_um=[15.2])
    whole = next(tmp_path.glob("beads/*.tif")).read_bytes()
    files = {"whole.tif": whole, "cut.tif": whole[:900_000]}
    slide = clinic.api.finished(clinic.api.upload(clinic.site, files, assay="flow"))
    assert slide["finding_count"] > 100
    assert "truncated" in str(clinic.api.rows("fields/", slide=slide["id"]))
    finding = clinic.api.rows("findings/", slide=slide["id"])[0]
    assert 0 < finding["frame"] < 4000
    assert clinic.api.get(f"findings/{finding['id']}/crop/").is_success

    clinic.page.goto(f"/slides/{slide['id']}/report")
    report = clinic.page.get_by_role("region", name="Provisional")
    expect(report).to_contain_text("has not been validated on recordings like these")
    expect(report).to_contain_text(re.compile(r"bead_15.2um(100|9\d)"))


def test_the_microscope_counts_live_and_is_guided_through_rounds(server, open_clinic, tmp_path):
    clinic = open_clinic(role="expert")
    page, api = clinic.page, clinic.api
    with Agent(tmp_path, server, clinic.site, config=CYTOMETER) as agent:
        page.goto(f"/microscopes/{agent.microscope['id']}")
        page.get_by_role("button", name="Take control").click()
        page.get_by_label("Accession number").fill("F-1")
        page.get_by_label("Assay").select_option("flow")
        page.get_by_role("button", name="Start slide").click()
        page.get_by_role("button", name="Count particles").click()
        live = page.get_by_role("region", name="Live counts")
        expect(live).to_contain_text(re.compile(r"bead_15.2um\d\d.*a second.*Frames dropped"))
        page.get_by_role("button", name="Stop").click()
        page.get_by_role("button", name="Finish slide").click()
        expect(page.get_by_text("Particles counted: ").first).to_be_visible()
        slide = api.finished({"id": agent.as_reported()["status"]["slide"]["id"]})
        [field] = api.rows("fields/", slide=slide["id"])
        kept = field["capture"]["frames"]
        assert kept <= 2 * slide["finding_count"] + 2 < field["analysis"]["examined"]["frames"] / 3

        page.get_by_text("Record training rounds").click()
        page.get_by_label("Name of the series").fill("Beads")
        page.get_by_label("Classes (A, B, …)").fill("Small, large")
        page.get_by_role("spinbutton", name="Rounds").fill("4")
        page.get_by_label("Seconds for each class").fill("1")
        page.get_by_role("button", name="Begin the rounds").click()
        for number in range(1, 5):
            for name in ("small", "large"):
                words = f"Round {number} of 4: flush the channel, then load {name}."
                expect(page.get_by_text(words)).to_be_visible()
                page.get_by_role("button", name=f"Record {name}").click()
        with agent.remote() as remote:
            last = remote.until_status(
                lambda status: not (status["slide"]["is_open"] or status["spool"]["backlog_fields"])
            )["slide"]
        page.get_by_role("button", name="Label the recordings").click()
        expect(page.get_by_text("The recordings are labelled")).to_be_visible()
    assert [each["label_count"] for each in api.rows("fields/", slide=last["id"])] == [1, 1]


def test_uploaded_rounds_train_a_model_for_the_registry(server, clinic, tmp_path):
    library.simulate(
        "flow", tmp_path / "beads", seed=6, rounds=4, frames=1500, diameters_um=[12, 20]
    )
    files = {path.name: path.read_bytes() for path in tmp_path.glob("beads/*")}
    admin = server.admin
    slide = admin.finished(admin.upload(clinic.site, files, assay="flow"))
    dataset = admin.create("datasets/", title="Beads", assay="flow", slides=[slide["id"]])
    settings = {"network_steps": 200}
    run = admin.create("trainings/", dataset=dataset["id"], title="Own beads", settings=settings)
    wait_for(
        lambda: admin.read(f"trainings/{run['id']}/")["job"]["state"] not in ("queued", "running")
    )
    run = admin.read(f"trainings/{run['id']}/")
    assert run["model"], run["job"]
    [model] = [each for each in admin.rows("models/", assay="flow") if not each["is_starter"]]
    assert model["classes"] == ["bead_12um", "bead_20um"]
    assert model["card"]["scores"]["accuracy"] > 0.85
