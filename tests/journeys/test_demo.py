import re
from contextlib import closing

import pytest
from PIL import Image
from playwright.sync_api import expect

from hemolux.assays import get_assay
from tests.journeys.slide_page import SlidePage, upload_slide
from tests.support.agent import open_remote
from tests.support.browser import Tab
from tests.support.drawn_smears import draw_smear
from tests.support.server import Server
from tests.support.service import model_variant


@pytest.fixture(scope="module")
def demo(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("demo"), command="demo") as server:
        yield server


@pytest.fixture
def tab(browser, demo):
    with closing(Tab(browser, demo.url)) as tab:
        tab.follow_link(demo.sign_in_link(demo.admin.read("auth/me/")))
        yield tab


def test_it_opens_on_simulated_slides_with_findings_under_a_learned_pattern(demo, tab):
    page = tab.page
    rows = page.get_by_role("row", name="SIM-")
    expect(rows).to_have_text([re.compile("SimulatedAnalysed.*Simulated slides")] * 6)
    calls = {
        slide["accession_number"]: slide["result"]["call"]
        for slide in demo.admin.rows("slides/", assay="thin")
    }
    assert set(calls.values()) == {"needs_review"}
    [unstained] = demo.admin.rows("slides/", assay="spectral")
    assert unstained["result"]["call"] == "positive"
    [platelets] = demo.admin.rows("slides/", assay="platelets")
    assert platelets["result"]["call"] == "low"

    page.get_by_role("link", name="SIM-thin-infected").click()
    slide = SlidePage(page)
    expect(slide.header).to_contain_text("Candidates that await")
    expect(slide.panel.get_by_label("Exposure 1")).to_be_checked()
    expect(slide.panel.get_by_role("img", name="of 29 LEDs lit")).to_be_visible()
    counted = demo.admin.rows("fields/", slide=slide.id)[0]["analysis"]["finding_count"]
    assert len(slide.listed_findings()) == counted
    slide.panel.get_by_label("Include healthy cells").check()
    expect(slide.findings.filter(has_text="uninfected").first).to_be_attached()
    with page.expect_response(re.compile(r"/tiles/.*exposure=1")) as tile:
        page.keyboard.press(".")
    assert tile.value.ok
    expect(page.get_by_text("Loading the picture")).to_have_count(0)
    slide.panel.get_by_label("Frames").check()
    slide.panel.get_by_role("slider", name="Frame").fill("86")
    expect(slide.panel).to_contain_text("480 nm, 40° off the axis (NA 0.64), dark field")


def test_a_photograph_goes_to_the_clinic_and_its_starter(demo, tab, tmp_path):
    Image.fromarray(draw_smear(1)[0]).save(tmp_path / "field.png")
    page = upload_slide(tab.page, "27-0001", [tmp_path / "field.png"])
    page.expect_state("Analysed")
    slide = demo.admin.read(f"slides/{page.id}/")
    assert (slide["site_name"], slide["simulated"]) == ("Demo clinic", False)
    assert slide["finding_count"]
    assert demo.admin.rows("analyses/", slide=page.id)[0]["model"]["is_starter"]


def test_its_slides_can_be_trained_on_and_the_run_cancelled(demo, tab):
    page = tab.page
    for slide in demo.admin.rows("slides/"):
        demo.admin.finished(slide)
    page.goto("/models/datasets/new")
    page.get_by_label("Assay").select_option("thin")
    page.get_by_label("Name").fill("Simulated films")
    page.get_by_role("button", name="Freeze 4 fields").click()
    page.get_by_role("link", name="Train a model").click()
    page.get_by_label("Name").fill("First try")
    page.get_by_label("Steps").fill("4000")
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.get_by_role("img", name="Loss")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled by demo.")).to_be_visible()
    assert demo.admin.rows("trainings/")[0]["model"] is None


def test_an_uploaded_model_gives_only_candidates(demo, tab, tmp_path):
    page = tab.page
    (tmp_path / "cut.hemolux").write_bytes(get_assay("thick").starter_path.read_bytes()[:999])
    (tmp_path / "sent.hemolux").write_bytes(model_variant("From elsewhere"))

    def upload_model(name):
        page.goto("/models")
        with page.expect_file_chooser() as picker:
            page.get_by_role("button", name="Import a model").click()
        picker.value.set_files(tmp_path / name)

    tab.tolerate("status of 400")
    upload_model("cut.hemolux")
    expect(page.get_by_role("dialog", name="cut.hemolux")).to_contain_text("damaged")
    upload_model("sent.hemolux")
    expect(page.get_by_role("heading", name="From elsewhere")).to_be_visible()
    model_id = page.url.rpartition("/")[2]

    Image.fromarray(draw_smear(1)[0]).save(tmp_path / "field.png")
    page.goto("/slides")
    slide = upload_slide(page, "27-0002", [tmp_path / "field.png"])
    page.get_by_role("button", name="Analyse again").click()
    page.get_by_role("dialog").get_by_label("Model").select_option(model_id)
    page.get_by_role("button", name="Analyse", exact=True).click()
    expect(slide.panel).to_contain_text("From elsewhere")
    expect(slide.panel).to_contain_text("candidates for review")


def test_its_simulated_microscope_finds_parasites(demo):
    (microscope,) = demo.admin.rows("microscopes/")
    with open_remote(demo.url, demo.admin, microscope["id"]) as remote:
        remote.until_status(lambda status: "thick" in status["models"])
        remote.take_control()
        remote.do("start_slide", accession_number="27-0003", assay="thick")
        remote.do("capture")
        remote.do("finish_slide")
        slide = remote.until_status(
            lambda status: (
                status["slide"]
                and not (status["slide"]["is_open"] or status["spool"]["backlog_fields"])
            )
        )["slide"]
    found = demo.admin.finished(slide)
    assert (found["site_name"], found["simulated"]) == ("Simulated slides", True)
    assert found["finding_count"] == slide["counts"]["parasite"] > 0
