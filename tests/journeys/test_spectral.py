"""Unstained films, from an upload and from a microscope, to the explorer and a signed report."""

import io
from contextlib import closing

import pytest
import tifffile
from playwright.sync_api import expect

from hemolux.optics.bands import MODES
from hemolux.simulate.multispectral import MultispectralMicroscope
from tests.journeys.slide_page import upload_slide
from tests.support.agent import Agent
from tests.support.axe import expect_accessible
from tests.support.browser import Tab
from tests.support.planted_slides import result_of, sign
from tests.support.waiting import wait_for

SETUP = b"pixel_size_um = 0.44\nsimulated = true\n"


@pytest.fixture(scope="module")
def field():
    return MultispectralMicroscope((288, 320), seed=55).field(550_001, infected_share=0.15)


def tiff(frames):
    stream = io.BytesIO()
    tifffile.imwrite(stream, frames, photometric="minisblack")
    return stream.getvalue()


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def test_three_stacks_are_analysed_explored_labelled_by_cluster_and_signed(
    open_clinic, field, tmp_path
):
    capture, labels = field
    stacks = capture.read().reshape(3, 3, 13, *capture.pixels.shape[1:])
    for name, modes in zip(("film", "dark", "bright"), stacks, strict=True):
        for mode, frames in zip(MODES, modes, strict=True):
            (tmp_path / f"{name}_{mode[0].upper()}.tif").write_bytes(tiff(frames))
    (tmp_path / "setup.toml").write_bytes(SETUP)
    clinic = open_clinic(role="expert")
    page = clinic.page
    slide = upload_slide(page, "27-0500", sorted(tmp_path.iterdir()), assay="spectral")
    slide.expect_state("Analysed")
    row = clinic.api.read(f"slides/{slide.id}/")
    planted = sum(label.class_name not in ("uninfected", "unsure") for label in labels)
    assert row["finding_count"] == pytest.approx(planted, abs=3)

    page.get_by_role("link", name="Explore spectra").click()
    first, _, last = (page.get_by_role("group", name=f"Cluster {n}", exact=True) for n in (1, 2, 3))
    selected = page.get_by_role("region", name="Selected cells").get_by_role("heading")
    expect(selected).to_have_text("Selected: 0")
    [stored] = clinic.api.rows("fields/", slide=slide.id)
    figures = clinic.api.read(f"fields/{stored['id']}/exploration/")["figures"]
    smallest, cells = figures["clusters"].count(0), len(figures["clusters"])

    # What is selected in one figure is drawn in the others.
    first.get_by_role("button", name="Cluster 1").click()
    expect(selected).to_have_text(f"Selected: {smallest}")
    for name in "Clusters on the image", "Dendrogram", "Spectra of the cells, Scattering":
        drawn = page.get_by_role("img", name=name).locator("[data-look=selected]")
        assert drawn.get_attribute("d").count("M") == smallest
    tree = page.get_by_role("img", name="Dendrogram")
    tree.click(position={"x": tree.bounding_box()["width"] / 3, "y": 1})
    expect(selected).to_have_text(f"Selected: {cells}")
    picture = page.get_by_role("img", name="Clusters on the image")
    zoom = picture.bounding_box()["width"] / figures["width"]
    x, y, *_ = figures["boxes"][figures["clusters"].index(0)]
    picture.click(position={"x": x * zoom, "y": y * zoom})
    expect(first.get_by_role("button", name="Cluster 1")).to_contain_text(f"1 / {smallest}")
    press(page, "Component 2")
    expect(page.get_by_role("button", name="Component 2")).to_have_attribute("aria-pressed", "true")

    # The largest cluster hides rings, and calling it healthy does not clear the model's suspects.
    press(last, "Healthy")
    expect(page.get_by_text("Cells left as they were")).to_be_visible()
    press(first, "Infected")
    expect(first.get_by_role("button", name=f"Infected {smallest}")).to_be_visible()
    expect_accessible(page)
    wait_for(lambda: f"expert: {smallest}." in result_of(clinic.api, row)["reason"])
    assert result_of(clinic.api, row)["call"] == "positive"
    assert sign(clinic.api, row)["content"]["result"]["call"] == "positive"


def test_a_file_for_each_frame_with_a_saturated_one_is_no_negative(clinic, field):
    capture, _ = field
    frames = capture.read()[:, :128, :128].copy()
    frames[4] = 4095
    files = {f"{number}.tif": tiff(frame) for number, frame in enumerate(frames)}
    rows = [
        f"{name},a,{light.role},{light.mode},{light.wavelength_nm}"
        for name, light in zip(files, capture.lights, strict=True)
    ]
    files["frames.csv"] = "\n".join(["file,field,role,mode,wavelength_nm", *rows]).encode()
    slide = clinic.api.upload(clinic.site, files | {"setup.toml": SETUP}, assay="spectral")
    assert clinic.api.finished(slide)["state"] == "incomplete"
    clinic.page.goto(f"/slides/{slide['id']}")
    panel = clinic.page.get_by_role("complementary", name="This field")
    expect(panel).to_contain_text("Frame 5 of 117 (transmission at 525 nm). A frame is saturated.")
    clinic.page.get_by_role("link", name="Explore spectra").click()
    expect(clinic.page.get_by_text("Frame 5 of 117")).to_be_visible()


def test_a_microscope_prompts_for_references_and_its_field_is_called(browser, server, tmp_path):
    site = server.admin.create("sites/", name="Simulated bands", simulated=True)
    user = server.add_user("technician-bands", site, "technician")
    config = '[simulated]\nfilm = "unstained"\nsize_px = 224\n'
    with (
        Agent(tmp_path, server, site, config=config) as agent,
        closing(Tab(browser, server.url)) as tab,
    ):
        page = tab.page
        tab.follow_link(server.sign_in_link(user))
        page.goto(f"/microscopes/{agent.microscope['id']}")
        press(page, "Take control")
        page.get_by_label("Accession number").fill("27-0501")
        page.get_by_label("Assay").select_option("spectral")
        press(page, "Start slide")
        press(page, "Capture field")
        expect(page.get_by_role("alert")).to_contain_text("Take the references first")
        for instruction in "lay the opal diffuser", "empty slide on the stage, with no diffuser":
            expect(page.get_by_role("status").filter(has_text=instruction)).to_be_visible()
            press(page, "Take references")
        expect(page.get_by_text("The references are taken")).to_be_visible()
        press(page, "Capture field")
        expect(page.get_by_text("1 field", exact=True)).to_be_visible()
        press(page, "Finish slide")

        def stored():
            fields = server.admin.rows("fields/", slide=slide["id"])
            return (
                fields and fields[0]["capture"] and fields[0]["state"] == "analysed" and fields[0]
            )

        [slide] = wait_for(lambda: server.admin.rows("slides/", site=site["id"]))
        capture = wait_for(stored)["capture"]
    assert (capture["frames"], capture["bright_frame"]) == (117, 1)
    assert result_of(server.admin, slide)["call"] == "positive"
