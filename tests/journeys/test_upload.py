"""The main job, with a real server, worker and browser: upload a smear, see its parasites."""

import hashlib
import re
import sqlite3
from contextlib import closing, contextmanager

import numpy as np
import pytest
import tifffile
from PIL import Image
from playwright.sync_api import expect
from scipy.spatial.distance import cdist

from tests.journeys.slide_page import cut_upload, upload_slide
from tests.support.waiting import wait_for

MATCH_PX = 20


def test_a_dropped_folder_is_analysed_and_its_parasites_are_marked(clinic, film):
    """With HEMOLUX_DATA, the starter model was trained on these very fields. Agreement with their
    labels therefore checks the plumbing, and is no figure for accuracy."""
    folder, parasites = film
    expect(clinic.page.get_by_text("No slides yet")).to_be_visible()
    slide = upload_slide(clinic.page, "27-0001", [folder])
    slide.expect_state("Analysed")

    assert "analyse_field" in {job["kind"] for job in clinic.tab.jobs}
    found = labelled = found_near_label = labels_found = 0
    for name, places in parasites.items():
        slide.choose_field(name)
        findings = slide.listed_findings()
        expect(slide.panel).to_contain_text(f"{len(findings)} candidates for review")
        expect(slide.panel).to_contain_text(f"Labels{len(places)}")
        slide.expect_marks(Image.open(folder / name), findings=findings, labels=places)
        near = cdist(findings, places) <= MATCH_PX
        found, labelled = found + len(findings), labelled + len(places)
        found_near_label += near.any(axis=1).sum()
        labels_found += near.any(axis=0).sum()
    assert found_near_label / found >= 0.7
    assert labels_found / labelled >= 0.7

    clinic.page.keyboard.press("s")
    row = clinic.page.get_by_role("row").filter(has_text="27-0001")
    expect(row).to_contain_text(f"AnalysedNeeds reviewUnreviewed candidates {found}3 fields")


def test_the_viewer_follows_its_keys_and_its_slider(clinic, film):
    folder, _ = film
    page = clinic.page
    slide = upload_slide(page, "27-0002", [folder / "1.jpg", folder / "2.jpg"])
    slide.expect_state("Analysed")
    field = clinic.api.rows("fields/", slide=slide.id)[0]
    kept = clinic.api.rows("findings/", field=field["id"], min_score=0)
    counted = field["analysis"]["finding_count"]

    slider = page.get_by_label("Lowest score shown")
    assert float(slider.input_value()) == pytest.approx(field["analysis"]["model"]["threshold"])
    expect(slide.findings).to_have_count(counted)
    slider.press("Home")
    expect(slide.findings).to_have_count(len(kept))
    slider.press("End")
    expect(slide.findings).to_have_count(sum(finding["score"] >= 1 for finding in kept))
    # Hiding findings must not change what the field is said to hold.
    expect(slide.panel).to_contain_text(f"{counted} candidates for review")
    page.get_by_role("button", name="Reset").click()

    expect(page.get_by_text("100 px", exact=True)).to_be_visible()
    for key, position in [("j", 1), ("j", 2), ("k", 1), ("k", counted)]:
        page.keyboard.press(key)
        expect(slide.panel).to_contain_text(f"{position} of {counted}")
    wait_for(slide.centre_is_boxed)
    page.keyboard.press("]")
    expect(slide.panel.get_by_role("heading")).to_have_text("2.jpg")

    page.get_by_role("button", name="Card and limits").click()
    card = clinic.api.read(f"models/{field['analysis']['model']['id']}/")["card"]
    expect(page.get_by_role("dialog")).to_contain_text(card["limits"][0])
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Next finding")


def test_a_truncated_file_is_named_and_the_others_arrive(clinic, film):
    folder, _ = film
    (folder / "2.jpg").write_bytes((folder / "2.jpg").read_bytes()[:9000])
    slide = upload_slide(clinic.page, "27-0003", sorted(folder.glob("*.jpg")))
    slide.expect_state("Incomplete")
    clinic.page.reload()
    expect(slide.problems).to_have_text([re.compile(r"2\.jpg: .*truncated")])
    expect(slide.fields).to_have_text(
        [re.compile(r"1\.jpg\d+ candidates"), "2.jpgFailed", re.compile(r"3\.jpg\d+ candidates")]
    )

    clinic.page.on("dialog", lambda dialog: dialog.accept())
    slide.header.get_by_role("button", name="Dismiss 1 file").click()
    slide.expect_state("Analysed")
    expect(slide.problems).to_have_count(0)
    slide.header.get_by_text("1 dismissed file, not searched").click()
    expect(slide.header.get_by_text(f"dismissed by {clinic.user['username']}")).to_be_visible()


def test_a_user_of_two_sites_must_choose_one(server, clinic, film):
    other = server.add_site("Hill clinic")
    server.admin.create("roles/", user=clinic.user["id"], site=other["id"], role="technician")
    page = clinic.page
    page.goto("/slides/new")
    expect(page.get_by_label("Site")).to_have_value("")
    assert page.get_by_label("Site").evaluate("select => select.validity.valueMissing")
    page.get_by_role("link", name="Cancel").click()
    slide = upload_slide(page, "27-0010", [film[0] / "1.jpg"], site="Hill clinic")
    assert clinic.api.read(f"slides/{slide.id}/")["site"] == other["id"]

    page.get_by_role("link", name="Slides").click()
    expect(page.get_by_role("row", name="27-0010")).to_contain_text("Hill clinic")
    page.get_by_label("Site").select_option(label=clinic.site["name"])
    expect(page.get_by_text("No slide matches")).to_be_visible()


def test_an_unsuitable_field_never_reads_as_a_negative(open_clinic, tmp_path):
    clinic = open_clinic(viewport={"width": 360, "height": 740})
    page = clinic.page
    frames = np.stack([np.full((300, 300), grey, np.uint8) for grey in (0, 255, 128, 64)])
    tifffile.imwrite(tmp_path / "stack.tif", frames, photometric="minisblack")
    (tmp_path / "setup.toml").write_text("simulated = true")
    files = [tmp_path / "stack.tif", tmp_path / "setup.toml"]
    slide = upload_slide(page, "<b>27-0004</b>", files, pixel_size="0,07")
    slide.expect_state("Incomplete")

    (field,) = clinic.api.rows("fields/", slide=slide.id)
    expect(slide.panel).to_contain_text(f"Unsuitable{field['reason']}")
    expect(page.get_by_text("Unsuitable: not searched")).to_be_visible()
    expect(page.get_by_role("main")).not_to_contain_text(re.compile("candidate|finding", re.I))
    expect(slide.header).to_contain_text("<b>27-0004</b>Simulated")
    expect(page.get_by_text("5 µm, as stated", exact=True)).to_be_visible()
    page.keyboard.press(".")
    expect(slide.panel).to_contain_text("2, of 0 to 3")
    wait_for(lambda: slide.screen()[180, 180].min() > 250)
    page.keyboard.press(",")
    page.keyboard.press(",")
    wait_for(lambda: slide.screen()[180, 180].max() < 5)
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.keyboard.press("s")
    expect(page.get_by_role("table")).to_contain_text("IncompleteNo result1 field, 1 unsuitable")


@contextmanager
def paused_worker(server):
    """Jobs stay queued meanwhile. The worker is never caught holding a database's lock."""
    worker = server.child("analysis")

    def pause():
        worker.suspend()
        wait_for(lambda: worker.status() == "stopped")
        try:
            for path in server.data_dir.glob("*.sqlite3"):
                with closing(sqlite3.connect(path, timeout=1)) as database:
                    database.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            worker.resume()
            return False
        return True

    wait_for(pause)
    try:
        yield
    finally:
        worker.resume()


def test_progress_arrives_over_the_websocket_and_a_job_is_cancelled_and_retried(
    server, clinic, film
):
    folder, _ = film
    with paused_worker(server):
        slide = upload_slide(clinic.page, "27-0005", [folder / "1.jpg"])
        expect(slide.header).to_contain_text("Waiting for a worker")
        slide.header.get_by_role("button", name="Cancel").click()
        expect(slide.problems).to_have_text([re.compile("upload: Cancelled by technician")])
        slide.expect_state("Incomplete")
        slide.header.get_by_role("button", name="Retry").click()
        expect(slide.header).to_contain_text("Waiting for a worker")
    slide.expect_state("Analysed")
    expect(slide.problems).to_have_count(0)
    states = [job["state"] for job in clinic.tab.jobs if job["kind"] == "plan_session"]
    assert states[0] == "queued"
    assert "cancelled" in states


def test_a_user_of_another_site_gets_nothing(open_clinic, film):
    folder, _ = film
    ours, theirs = open_clinic(), open_clinic()
    slide = upload_slide(ours.page, "27-0006", [folder])
    slide.expect_state("Analysed")
    field = ours.api.rows("fields/", slide=slide.id)[0]["id"]

    # Their socket has been open all along, and does deliver their own jobs.
    upload_slide(theirs.page, "27-0007", [folder / "1.jpg"]).expect_state("Analysed")
    assert {job["site"] for job in theirs.tab.jobs} == {theirs.site["id"]}
    theirs.page.goto("/slides?search=27-0006")
    expect(theirs.page.get_by_text("No slide matches")).to_be_visible()
    theirs.tab.tolerate(f"/slides/{slide.id}/ .* 404")
    theirs.page.goto(f"/slides/{slide.id}")
    expect(theirs.page.get_by_text("There is no such slide")).to_be_visible()
    for path in (f"fields/{field}/thumbnail/", f"fields/{field}/tiles/0/0/0/"):
        assert ours.page.request.get(f"/api/v1/{path}").status == 200
        assert theirs.page.request.get(f"/api/v1/{path}").status == 404
    for rows in ("fields", "findings", "labels"):
        path = f"/api/v1/{rows}/?slide={slide.id}"
        assert ours.page.request.get(path).json()["count"] > 0
        assert theirs.page.request.get(path).json()["count"] == 0


def test_an_upload_resumes_after_a_cut_and_arrives_once(server, link, open_clinic, large_files):
    clinic = open_clinic(link.url)
    slide = cut_upload(clinic, link, large_files)
    (session,) = clinic.api.rows("sessions/", slide=slide.id)
    received_bytes = sum(file["received_bytes"] for file in session["files"])
    assert 0 < received_bytes < sum(path.stat().st_size for path in large_files)

    link.restore()
    slide.expect_state("Analysed")
    expect(clinic.page.get_by_text("Reconnecting")).to_have_count(0)
    expect(slide.fields).to_have_count(3)
    expect(slide.picture).to_be_visible()
    assert len(clinic.api.rows("slides/")) == len(clinic.api.rows("sessions/")) == 1
    for file, sent in zip(session["files"], large_files, strict=True):
        (kept,) = server.data_dir.rglob(file["id"])
        assert digest(kept) == digest(sent)


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()
