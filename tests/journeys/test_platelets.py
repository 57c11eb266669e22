"""From holograms to a signed platelet count, and from a bare sensor to its own model."""

import io
import json
import re

import numpy as np
import pytest
from fhirclient.models.diagnosticreport import DiagnosticReport
from PIL import Image
from playwright.sync_api import expect

from hemolux.assays.platelets.validation.alignment import matches_within
from hemolux.simulate.diluted_blood import Blood
from hemolux.simulate.lens_free import Sensor, simulate_hologram
from tests.support.agent import Agent
from tests.support.axe import expect_accessible
from tests.support.planted_slides import only_page, text_of

PLATELETS_PER_UL = 900_000
SIDE_PX = 384
BLOOD_UL = (SIDE_PX * 1.12e-3) ** 2 * 0.05 / 200


@pytest.fixture(scope="module")
def holograms():
    blood = Blood(platelets_per_ul=PLATELETS_PER_UL)
    return [
        simulate_hologram(Sensor(distance_um=500), blood, seed=seed, size_px=SIDE_PX)
        for seed in (1, 2)
    ]


@pytest.fixture
def files(holograms, tmp_path):
    """Plain pictures that state no optics. The last is saturated."""
    frames = [hologram.capture.read()[0] for hologram in holograms]
    for number, frame in enumerate([*frames, frames[0].T.clip(max=8500)], 1):
        Image.fromarray(frame).save(tmp_path / f"{number}.png")
    return sorted(tmp_path.glob("*.png"))


def download(region, name):
    with region.page.expect_download() as started:
        region.get_by_role("link", name=name).click()
    return started.value.path().read_bytes()


def darkness_of_middle(api, finding):
    """How much darker a finding's crop is in its middle than in its empty parts."""
    crop = np.array(Image.open(io.BytesIO(api.get(f"findings/{finding['id']}/crop/").content)))
    middle = slice(len(crop) // 2 - 1, len(crop) // 2 + 1)
    return np.median(crop) - crop[middle, middle].mean()


def test_uploaded_holograms_are_reviewed_and_signed(server, open_clinic, holograms, files):
    clinic = open_clinic(role="expert")
    page, api = clinic.page, clinic.api
    rules = {"low_per_ul": 300_000, "high_per_ul": 500_000, "expected_platelets": 20}
    body = {"assay": "platelets", "values": rules}
    assert server.admin.put(f"sites/{clinic.site['id']}/rules/", json=body).is_success

    page.get_by_role("link", name="New slide").first.click()
    page.get_by_label("Accession number").fill("P-1")
    page.get_by_label("Assay").select_option("platelets")
    with page.expect_file_chooser() as picker:
        page.get_by_role("button", name="Choose files").click()
    picker.value.set_files(files)
    for label, typed in ("Pixel size", "1,12"), ("Dilution", "1:200"), ("Channel depth", "50"):
        page.get_by_label(label).fill(typed)
    page.get_by_role("button", name="Upload and analyse").click()
    expect(page.get_by_role("main").get_by_text("Analysed", exact=True)).to_be_visible()
    expect(page.get_by_role("list", name="Fields that do not count")).to_contain_text("3.png")

    [slide] = api.rows("slides/")
    findings = api.rows("findings/", field=api.rows("fields/", slide=slide["id"])[0]["id"])
    places = np.array([complex(finding["x"], finding["y"]) for finding in findings])
    planted = holograms[0].platelets
    assert 2 * matches_within(places, planted, 5) / (len(places) + len(planted)) > 0.92
    assert np.median([darkness_of_middle(api, finding) for finding in findings]) > 50

    expect(page.get_by_role("radio", name="Reconstructed")).to_be_checked()
    with page.expect_response(re.compile(r"/tiles/.*raw=true")):
        page.get_by_text("As recorded").click()
    expect_accessible(page)

    # Nothing says that these pictures are simulated, so the starter makes no call on them.
    page.get_by_role("link", name="Report", exact=True).click()
    expect(page.get_by_text("has not been validated on real blood")).to_be_visible()
    expect(page.get_by_role("button", name="Sign", exact=True)).to_be_disabled()
    page.get_by_role("link", name="Review findings").click()
    found = slide["finding_count"]
    expect(page.get_by_role("listbox", name="Cells").get_by_role("option").first).to_be_visible()
    for key in "y" * (found - 1) + "x":
        page.keyboard.press(key)
    expect(page.get_by_text("All saved")).to_be_visible()
    page.go_back()
    page.get_by_role("button", name="Sign", exact=True).click()
    page.get_by_role("button", name="Sign exactly this").click()

    signed = page.get_by_role("region", name="Signed, version 1")
    expect(signed).to_contain_text("Above the reference range of 300,000 to 500,000")
    pdf, fhir = download(signed, "PDF"), json.loads(download(signed, "FHIR"))
    assert DiagnosticReport(fhir, strict=True).status == "final"
    _, call, platelets, red_cells, *_ = fhir["contained"]
    per_ul = platelets["valueQuantity"]["value"]
    assert call["interpretation"][0]["coding"][0]["code"] == "H"
    assert platelets["code"]["coding"][0]["code"] == "777-3"
    assert per_ul == pytest.approx((found - 1) / (2 * BLOOD_UL), rel=0.01)
    assert red_cells["valueQuantity"]["value"] == pytest.approx(5e6, rel=0.12)
    assert f"{per_ul:,} /µL" in text_of(pdf)
    assert len(only_page(pdf).images) == 12

    page.get_by_role("link", name="Reports").click()
    expect(page.get_by_text("High 1")).to_be_visible()
    assert b",signed,high," in download(page.get_by_role("main"), "Register")


def test_without_a_dilution_there_are_counts_and_the_reason(clinic, files):
    api = clinic.api
    slide = api.upload(clinic.site, {"1.png": files[0].read_bytes()}, assay="platelets")
    assert api.finished(slide)["finding_count"] > 20
    clinic.page.goto(f"/slides/{slide['id']}/report")
    provisional = clinic.page.get_by_role("region", name="Provisional")
    expect(provisional).to_contain_text("There is no concentration, since the dilution")
    expect(provisional).to_contain_text("Platelets counted")


def test_a_sensor_gets_its_own_model_and_counts_with_it(server, open_clinic, tmp_path):
    clinic = open_clinic(role="model_manager")
    page, api = clinic.page, clinic.api
    config = "[simulated]\nlens_free = true\nsize_px = 512\nplatelets_per_ul = 900_000\n"
    with Agent(tmp_path, server, clinic.site, config=config) as agent:
        [starter] = api.rows("models/", assay="platelets")
        page.goto(f"/models/{starter['id']}")
        page.get_by_role("link", name="Fine-tune").click()
        page.get_by_label("Microscope").select_option(label="Scope 1")
        expect(page.get_by_label("Pixel size")).to_have_value("1.12")
        page.get_by_label("Name").fill("Own sensor")
        page.get_by_label("Steps").fill("20")
        expect_accessible(page)
        page.get_by_role("button", name="Fine-tune").click()
        expect(page.get_by_text(re.compile("^(Trained|Failed)$"))).to_have_text("Trained")
        page.get_by_role("link", name="Open the model").click()
        checks = page.get_by_role("list", name="Checks", exact=True)
        expect(checks).to_contain_text(re.compile("Against Platelet starter.*changes by"))
        assert "F1 is 0.9" in checks.inner_text()
        expect(page.get_by_text("480 to 750 µm from the sensor")).to_be_visible()
        model_id = page.url.rpartition("/")[2]
        api.create("promotions/", model=model_id, override_reason="It had only a few steps")
        api.create("deployments/", model=model_id, site=clinic.site["id"])
        sha256 = api.read(f"models/{model_id}/")["sha256"]
        with agent.remote() as remote:
            remote.until_status(lambda status: sha256 in json.dumps(status["models"]))

        slide = api.finished({"id": agent.capture_slide("P-2", assay="platelets", fields=2)})
    analyses = api.rows("analyses/", slide=slide["id"])
    assert [(each["state"], each["model"]["id"]) for each in analyses] == [
        ("analysed", model_id)
    ] * 2
    blood_ul = sum(each["examined"]["blood_ul"] for each in analyses)
    assert slide["finding_count"] / blood_ul == pytest.approx(PLATELETS_PER_UL, rel=0.25)
    assert darkness_of_middle(api, api.rows("findings/", slide=slide["id"])[0]) > 40
