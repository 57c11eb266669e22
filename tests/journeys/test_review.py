"""An expert's review and exchange, in Chromium."""

import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.axe import expect_accessible
from tests.support.labelling import save, verdict_on
from tests.support.planted_slides import sign
from tests.support.service import smear

VOC = """<annotation><size><width>0</width><height>0</height></size><object><name>Plasmodium</name>
<bndbox><xmin>100</xmin><ymin>40</ymin><xmax>140</xmax><ymax>80</ymax></bndbox></object></annotation>"""


@pytest.fixture
def expert(open_clinic):
    expert = open_clinic(role="expert")
    expert.slide = expert.api.finished(expert.api.upload(expert.site, {"a.png": smear(1)}))
    return expert


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def draw(page, subject, size):
    press(page, "Draw a sample")
    page.get_by_label("Of", exact=True).select_option(subject)
    page.get_by_label("How many").fill(str(size))
    expect_accessible(page)
    press(page, "Draw")
    press(page, "Read blind")


def test_cells_are_read_blind_through_a_lost_link_then_compared_and_adjudicated(expert):
    page = expert.page
    expert.tab.tolerate(r"/answers/|/questions/.* 404")
    page.goto("/review")
    expect(page.get_by_role("link", name="A-1")).to_be_visible()
    expect_accessible(page)
    draw(page, "cells", 4)
    expect(page.get_by_text("1 of 4")).to_be_visible()
    expect(page.get_by_role("img", name="The cell to judge")).to_have_count(1)
    expect_accessible(page)

    page.route("**/answers/", lambda route: route.abort())
    page.keyboard.press("1")
    page.keyboard.press("k")
    page.keyboard.press("2")
    page.keyboard.press("2")
    expect(page.get_by_text("2 unsent")).to_be_visible()
    page.goto("/slides")
    expect(page.get_by_text("3 of 4")).to_be_visible()
    page.unroute("**/answers/")
    page.keyboard.press("2")
    page.keyboard.press("2")
    press(page, "Finish and compare")

    expect(page.get_by_role("heading", name=f"Model and {expert.user['username']}")).to_be_visible()
    [sample] = expert.api.rows("samples/")
    items = expert.api.read(f"samples/{sample['id']}/results/")["items"]
    assert [row["answers"][-1] for row in items] == ["negative"] * 4
    expect_accessible(page)
    press(page, "Negative")
    expect(page.get_by_role("button", name="Negative", pressed=True)).to_have_count(1)
    assert [label["verdict"] for label in expert.api.rows("labels/")] == ["rejected"]


def test_a_signed_slide_is_rechecked_blind(expert):
    page = expert.page
    save(expert.api, verdict_on(expert.api.rows("findings/")[0]))
    sign(expert.api, expert.slide)
    page.goto("/review")
    expect(page.get_by_text("No slide awaits review")).to_be_visible()
    with page.expect_response("**/questions/*/tiles/**") as tile:
        draw(page, "slides", 10)
    assert tile.value.ok
    expect_accessible(page)
    press(page, "Negative")
    press(page, "Finish and compare")
    expect(page.get_by_text("1 of 1 disagreements left")).to_be_visible()
    expect(page.get_by_role("heading", name="Signed report and")).to_be_visible()


def test_labels_are_mapped_imported_and_exported(expert, tmp_path):
    page = expert.page
    page.goto("/review/classes")
    page.get_by_label("New class").fill("Microfilaria")
    page.keyboard.press("Enter")
    press(page, "Retire White cell")
    expect(page.get_by_role("button", name="Restore White cell")).to_be_visible()
    expect_accessible(page)

    (tmp_path / "other name.xml").write_text(VOC)
    page.goto(f"/slides/{expert.slide['id']}")
    press(page, "Import labels")
    page.get_by_label("Label files").set_input_files(tmp_path / "other name.xml")
    page.get_by_label("These labels belong to").select_option(label="a.png")
    becomes = page.get_by_label("plasmodium becomes")
    expect(becomes.locator("option")).to_have_text(
        ["Choose a class", "Parasite", "Microfilaria", "Unsure", "Artefact", "Leave out"]
    )
    expect(page.get_by_role("button", name="Import", exact=True)).to_be_disabled()
    expect_accessible(page)
    becomes.select_option("parasite")
    press(page, "Import")
    expect(page.get_by_text("Imported 1 label.")).to_be_visible()
    assert [(row["x"], row["y"]) for row in expert.api.rows("labels/")] == [(120, 60)]

    page.keyboard.press("Escape")
    press(page, "Export")
    page.get_by_label("Labels as").select_option("yolo")
    expect_accessible(page)
    with page.expect_download() as download:
        press(page, "Download labels")
    assert download.value.suggested_filename == "a-1-yolo.zip"
    assert zipfile.ZipFile(download.value.path()).read("obj.names") == b"parasite\n"
    with page.expect_download() as download:
        page.get_by_role("link", name="OME-TIFF").click()
    assert download.value.suggested_filename == "a.ome.tif"
