"""From simulated stacks to a learned pattern, and on to findings in its two exposures."""

import re

import numpy as np
import pytest
import tifffile
from playwright.sync_api import expect

from hemolux.formats.folder import labelled_fields
from hemolux.formats.model_file import Model
from hemolux.simulate import write_folder
from tests.journeys.slide_page import upload_slide
from tests.support.service import tiff
from tests.support.waiting import wait_for


@pytest.fixture
def manager(open_clinic):
    return open_clinic(role="model_manager")


def ended(api, training):
    def poll():
        row = api.read(f"trainings/{training['id']}/")
        return row["job"]["state"] not in ("queued", "running") and row

    return wait_for(poll)


def write_exposures(model, field, path):
    """Exposure k is the sum of weight × frame, in the units of the training frames."""
    frames = field.open().read().astype(np.float32)
    exposures = np.tensordot(np.float32(model.manifest.pattern.drive), frames, axes=1)
    tifffile.imwrite(path, exposures, photometric="minisblack")


def test_a_learned_pattern_finds_the_parasites_in_its_two_exposures(manager, tmp_path):
    api, page = manager.api, manager.page
    write_folder("thin", tmp_path / "stacks", seed=1, slides=6, size_px=320, infected_share=0.4)
    stacks = upload_slide(page, "stacks", [tmp_path / "stacks"], assay="thin")
    # The starter takes only photographs.
    stacks.expect_state("Incomplete")
    expect(stacks.panel).to_contain_text("530 nm, on the axis, bright field")
    expect(stacks.header).not_to_contain_text("Parasitaemia")

    dataset = api.create("datasets/", assay="thin", slides=[stacks.id], title="Stacks")
    training = api.create(
        "trainings/", dataset=dataset["id"], title="Ours", settings={"steps": 400}
    )
    page.get_by_role("link", name="Models").click()
    page.get_by_role("list", name="Training now").get_by_role("link", name="Ours").click()
    curve = page.get_by_role("img", name="Loss")
    expect(page.get_by_role("heading", name="LED pattern so far")).to_be_visible()
    expect(page.get_by_role("img", name="of 29 LEDs lit")).to_have_count(2)
    early = api.read(f"trainings/{training['id']}/")
    expect(curve).to_have_accessible_name(re.compile("at step 400 of 400"))

    training = ended(api, training)
    assert training["job"]["state"] == "succeeded", training["job"]["reason"]
    losses = [point["loss"] for point in training["losses"]]
    assert 0 < len(early["losses"]) < len(losses)
    assert np.mean(losses[-5:]) < losses[0] / 2
    assert early["pattern"]["drive"] != training["pattern"]["drive"]
    assert any("loss" in job["details"] for job in manager.tab.jobs)
    page.reload()
    expect(curve).to_be_visible()

    page.get_by_role("link", name="Open the model").click()
    expect(page.get_by_role("heading", name="Validation scores, simulated")).to_be_visible()
    expect(page.get_by_text("1 of 5 fields held out")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    model = Model.load(download.value.path())
    assert model.manifest.pattern.model_dump(mode="json") == training["pattern"]
    page.get_by_role("button", name="Promote", exact=True).click()
    page.get_by_role("button", name="Deploy").click()
    page.get_by_role("dialog").get_by_label(manager.site["name"]).check()
    page.get_by_role("dialog").get_by_role("button", name="Deploy").click()
    expect(page.get_by_text(f"Deployed at {manager.site['name']}")).to_be_visible()

    write_folder("thin", tmp_path / "unseen", seed=2, slides=1, size_px=440, infected_share=0.4)
    [unseen] = labelled_fields(tmp_path / "unseen")
    write_exposures(model, unseen, tmp_path / "exposures.tif")
    page.get_by_role("link", name="Slides", exact=True).click()
    (tmp_path / "setup.toml").write_text("simulated = true")
    files = [tmp_path / "exposures.tif", tmp_path / "setup.toml"]
    slide = upload_slide(page, "exposures", files, assay="thin")
    slide.expect_state("Analysed")
    expect(slide.panel.get_by_label("Exposure 1")).to_be_checked()
    found = np.array(slide.listed_findings())
    planted = np.array([(it.x, it.y) for it in unseen.labels if it.class_name != "uninfected"])
    is_on_cell = np.linalg.norm(found[:, None] - planted, axis=2) < 10
    assert is_on_cell.any(axis=0).mean() > 0.7, "recall"
    assert is_on_cell.any(axis=1).mean() > 0.7, "precision"
    expect(slide.panel).to_contain_text(f"{len(found)} candidates for review")
    # The model has no calibration on negative slides, so its findings get no call and no density.
    expect(slide.header).to_contain_text("Needs review")
    expect(slide.header).to_contain_text(f"await an expert's verdict: {len(found)}.")

    page.goto(f"/slides/{stacks.id}")
    page.get_by_role("button", name="Analyse again").click()
    page.get_by_role("button", name="Analyse", exact=True).click()
    stacks.expect_state("Analysed")
    expect(stacks.panel).to_contain_text("summed from 87 frames")


def test_a_refused_training_shows_its_reason(manager):
    api, page = manager.api, manager.page

    def add_stack(name, lights):
        files = {
            "stack.tif": tiff(
                np.random.default_rng(len(name)).integers(900, 1100, (4, 96, 96), "u2")
            ),
            "labels.csv": b"file,class,x,y\n"
            + b"".join(b"stack.tif,parasite,%d,48\n" % x for x in range(10, 90, 10)),
            "frames.csv": b"na_x,na_y\n" + lights,
        }
        api.finished(api.upload(manager.site, files, accession_number=name))

    add_stack("first", b"0,0\n0.1,0\n0,0.1\n0.4,0\n")
    page.goto("/models/datasets/new")
    expect(page.get_by_role("alert")).to_contain_text("Too few slides to split")
    expect(page.get_by_role("button", name="Freeze")).to_be_disabled()

    add_stack("second", b"0.4,0\n0,0.1\n0.1,0\n0,0\n")
    add_stack("the third", b"0,0.1\n0.4,0\n0,0\n0.1,0\n")
    page.reload()
    page.get_by_label("Name").fill("Three arrays")
    page.get_by_role("button", name="Freeze 3 fields").click()
    page.get_by_role("link", name="Train a model").click()
    page.get_by_label("Name").fill("Mismatched")
    page.get_by_label("Exposures", exact=True).fill("9")
    manager.tab.tolerate("status of 400")
    page.get_by_role("button", name="Train").click()
    expect(page.get_by_role("alert")).to_contain_text("Check the exposures")
    page.get_by_label("Exposures", exact=True).fill("1")
    page.get_by_role("button", name="Train").click()
    expect(page.get_by_text("The stacks don't match: the LEDs of")).to_be_visible()
    [training] = api.rows("trainings/")
    assert (training["settings"], training["model"]) == ({"exposures": 1}, None)
