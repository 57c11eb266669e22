"""A real agent on a simulated microscope, from enrolment to findings, over a link that fails."""

import io
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed

import backend.demo
from hemolux.formats.model_file import Model
from hemolux.formats.ome_zarr import open_stored
from tests.journeys.annotation_page import Annotation
from tests.journeys.slide_page import SlidePage
from tests.support.agent import THICK_FILM, Agent
from tests.support.bad_link import BadLink
from tests.support.server import Server
from tests.support.waiting import wait_for

MODEL = Model.load(Path(backend.demo.__file__).parent / "models" / "thick.hemolux")
# Four frames a stack, each of two chunks.
FOUR_LEDS = THICK_FILM + 'leds = "rings:1@0,3@0.1:530nm"\n'
STILL_STACK = {"light": "stack", "advance": False}
FAULTS = ["cut"] * 42 + ["kill agent"] * 5 + ["kill server"] * 3


def register(server, title):
    """The demo's network and pattern, as a model of its own."""
    content = MODEL.with_card(title=title).to_bytes()
    headers = {"Content-Type": "application/octet-stream"}
    model = server.admin.post("models/", content=content, headers=headers).json()
    server.admin.create("promotions/", model=model["id"], override_reason="A test model")
    return model


def deploy(server, site, title):
    model = register(server, title)
    server.admin.create("deployments/", model=model["id"], site=site["id"])
    return model


def spooled(agent, slide_id):
    """The bytes of each frame, by the name that the server knows it by."""
    paths = (agent.folder / "spool" / slide_id).glob("*/*.tif")
    return {f"field {int(path.parent.name)}/{path.name}": path.read_bytes() for path in paths}


def received(server, slide_id):
    (session,) = server.admin.rows("sessions/", slide=slide_id)
    originals = server.data_dir / "originals" / session["id"]
    files = {file["name"]: (originals / file["id"]).read_bytes() for file in session["files"]}
    assert len(files) == len(list(originals.iterdir()))
    return files


def stored_fields(server, slide_id):
    def settled():
        fields = server.admin.rows("fields/", slide=slide_id)
        return all(each["capture"] or each["state"] == "failed" for each in fields) and fields

    return wait_for(settled)


def findings_of(server, slide_id):
    keys = ("field", "class_name", "x", "y", "width", "height", "score")
    rows = server.admin.rows("findings/", slide=slide_id, min_score=0)
    return sorted(tuple(row[key] for key in keys) for row in rows)


def until_sent(remote):
    def is_sent(status):
        slide = status["slide"]
        return slide and not (slide["is_open"] or status["spool"]["backlog_fields"])

    return remote.until_status(is_sent)["slide"]


@pytest.fixture(scope="module")
def site(server):
    return server.add_site("Hill clinic")


@pytest.fixture(scope="module")
def model(server, site):
    return deploy(server, site, "First")


@pytest.fixture(scope="module")
def wire(server):
    with BadLink(server.url) as link:
        yield link


@pytest.fixture(autouse=True)
def _mend_the_wire(wire):
    yield
    wire.bytes_per_second = float("inf")
    wire.restore()


@pytest.fixture(scope="module")
def agent(server, site, model, wire, tmp_path_factory):
    with Agent(tmp_path_factory.mktemp("agent"), server, site, via=wire) as agent:
        yield agent


def test_enrol_show_a_pattern_capture_and_see_the_findings(server, site, model, agent, clinic):
    address = f"microscopes/{agent.microscope['id']}"
    description = server.admin.read(f"{address}/instrument/")
    assert agent.as_reported()["status"]["models"]["thick"] == model["sha256"]
    central = [float(np.hypot(led["na_x"], led["na_y"]) < 0.1) for led in description["lights"]]
    with agent.remote() as remote:
        assert remote.until("preview")["meters"]["brightness"] < 0.01
        remote.take_control()
        remote.do("show", drive=central)
        remote.until("preview", lambda preview: preview["meters"]["brightness"] > 0.3)
        for step in description["calibration_steps"]:
            remote.do("calibrate", step=step["name"])
    wait_for(lambda: len(server.admin.read(f"{address}/calibrations/")) == 1)

    slide_id = agent.capture_slide("27-0101", fields=2)

    fields = stored_fields(server, slide_id)
    assert [field["state"] for field in fields] == ["analysed"] * 2
    assert all(field["analysis"]["job"] is None for field in fields), "a worker ran it"
    assert {field["analysis"]["model"]["id"] for field in fields} == {model["id"]}
    assert received(server, slide_id) == spooled(agent, slide_id)
    by_agent = findings_of(server, slide_id)
    assert len(by_agent) > 10

    server.admin.create("roles/", user=clinic.user["id"], site=site["id"], role="technician")
    clinic.page.goto(f"/slides/{slide_id}")
    expect(SlidePage(clinic.page).findings.first).to_be_visible()

    # A twin of the model has no analysis yet, so a worker must make one from the stored frames.
    twin = register(server, "Twin")
    server.admin.create(f"slides/{slide_id}/analyse/", model=twin["id"])
    assert server.admin.finished({"id": slide_id})["state"] == "analysed"
    assert all(field["analysis"]["job"] for field in stored_fields(server, slide_id))
    assert findings_of(server, slide_id) == by_agent


def test_results_and_crops_arrive_before_any_raw_frame(server, site, agent, wire, clinic):
    with agent.remote() as remote:
        remote.take_control()
        remote.do("start_slide", accession_number="27-0102", assay="thick")
        slide = remote.until_status(lambda status: status["slide"] and status["slide"]["is_open"])
        slide_id = slide["slide"]["id"]
        remote.ask("capture", fields=2)
        remote.until_status(lambda status: status["activity"] == "capturing")
        wire.cut()
    folder = agent.folder / "spool" / slide_id
    wait_for(lambda: len(list(folder.glob("*/crops-0.jpg"))) == 2)

    # Enough for what is not a frame, and too little for a chunk of one.
    evidence = [path for path in folder.glob("*/*") if path.suffix != ".tif"]
    agent.stop()
    wire.cut_after(sum(path.stat().st_size for path in evidence) + 60_000)
    wire.bytes_per_second = 48_000
    agent.start()
    wait_for(lambda: wire.is_cut)

    fields = server.admin.rows("fields/", slide=slide_id)
    assert [(field["state"], field["capture"]) for field in fields] == [("analysed", None)] * 2
    findings = server.admin.rows("findings/", slide=slide_id, class_name="parasite")
    assert {finding["field"] for finding in findings} == {field["id"] for field in fields}
    early = {each["id"]: server.admin.get(f"findings/{each['id']}/crop/") for each in findings}
    assert {response.status_code for response in early.values()} == {200}

    server.admin.create("roles/", user=clinic.user["id"], site=site["id"], role="expert")
    clinic.page.reload()
    gallery = Annotation(clinic.page, {"id": slide_id}).open_gallery()
    picture = gallery.cells.first.locator("img").first
    wait_for(lambda: picture.evaluate("image => image.naturalWidth"))
    gallery.press("y")
    wait_for(lambda: server.admin.rows("labels/", slide=slide_id))

    wire.bytes_per_second = float("inf")
    wire.restore()
    stored_fields(server, slide_id)
    best = findings[0]
    crop = np.asarray(Image.open(io.BytesIO(early[best["id"]].content)), float)
    (field,) = (each for each in fields if each["id"] == best["field"])
    frame = tifffile.imread(min((folder / f"{field['position'] + 1:05}").glob("*.tif")))
    half, x, y = len(crop) // 2, round(best["x"]), round(best["y"])
    around = np.pad(frame, half)[y : y + 2 * half, x : x + 2 * half]
    assert np.corrcoef(crop[around > 0], around[around > 0])[0, 1] > 0.9


def test_one_person_has_control_and_other_sites_see_nothing(server, site, agent, clinic):
    technician = server.client(server.add_user("second-technician", site))
    with agent.remote(technician) as second:
        with agent.remote() as first:
            first.take_control()
            assert "admin has control" in second.attempt("take_control")
            assert "admin has control" in second.attempt("off")
            assert "levels" in first.attempt("show", drive=[1])
            assert "drive" in first.attempt("show", drive="all")
        second.take_control()
    with agent.remote(clinic.api) as outsider, pytest.raises(ConnectionClosed, match="4401"):
        outsider.until("status")


def test_a_model_never_changes_in_mid_slide(server, site, model, agent):
    with agent.remote() as remote:
        remote.take_control()
        remote.do("start_slide", accession_number="27-0103", assay="thick")
        newer = deploy(server, site, "Second")
        wait_for((agent.folder / "models" / f"{newer['sha256']}.hemolux").exists)
        remote.do("capture")
        status = remote.until_status(
            lambda status: status["slide"]["accession_number"] == "27-0103"
        )
        assert status["models"]["thick"] == model["sha256"]
        remote.do("finish_slide")
        remote.until_status(lambda status: status["models"]["thick"] == newer["sha256"])
        slide = until_sent(remote)
    (analysis,) = server.admin.rows("analyses/", slide=slide["id"])
    assert analysis["model"]["id"] == model["id"]
    assert slide["counts"]["parasite"] == analysis["finding_count"]


def test_a_revoked_agent_is_cut_off_until_it_is_enrolled_again(server, agent):
    agent.stop()
    assert agent.run("check").stdout.count("ok ") >= 7
    server.admin.create(f"microscopes/{agent.microscope['id']}/revoke/")
    agent.start()
    wait_for(lambda: "revoked" in agent.log)
    agent.enrol()
    slide_id = agent.capture_slide("27-0105")
    assert received(server, slide_id) == spooled(agent, slide_id)

    server.admin.create(f"microscopes/{agent.microscope['id']}/revoke/")
    wait_for(lambda: agent.log.count("revoked") == 2)
    assert not agent.as_reported()["is_online"]


def test_every_frame_arrives_once_through_fifty_cuts_and_kills(server, link, tmp_path):
    rng = random.Random(5)
    site = server.add_site("Storm clinic")

    def frame_count():
        return len(list(agent.folder.glob("spool/*/*/*.tif")))

    def wait_until_idle(remote):
        wait_for(lambda: not (remote.attempt("take_control") or remote.attempt("off")))

    with Agent(tmp_path, server, site, config=FOUR_LEDS, via=link) as agent:
        with agent.remote() as remote:
            remote.take_control()
            remote.do("start_slide", accession_number="27-0200", assay="thick")
        for fault in rng.sample(FAULTS, len(FAULTS)):
            with agent.remote() as remote:
                wait_until_idle(remote)
                awaited = frame_count() + rng.randint(1, 3)
                remote.ask("capture", **STILL_STACK)
                wait_for(lambda awaited=awaited: frame_count() >= awaited)
                if fault == "cut":
                    link.cut_after(rng.randrange(250_000))
                    wait_for(lambda: link.is_cut)
                    link.restore()
                elif fault == "kill agent":
                    agent.kill()
                    agent.start()
                else:
                    sent = link.sent_bytes + rng.randrange(250_000)
                    wait_for(lambda sent=sent: link.sent_bytes > sent)
                    server.child("backend.serving.web").kill()
        with agent.remote() as remote:
            wait_until_idle(remote)
            remote.do("finish_slide")
            slide = until_sent(remote)

    frames = spooled(agent, slide["id"])
    assert received(server, slide["id"]) == frames
    assert [each["id"] for each in server.admin.rows("slides/", site=site["id"])] == [slide["id"]]
    fields = stored_fields(server, slide["id"])
    assert len(fields) == len(FAULTS)
    analysed = [each["field"] for each in server.admin.rows("analyses/", slide=slide["id"])]
    whole = [field for field in fields if field["state"] != "failed"]
    assert sorted(analysed) == sorted(field["id"] for field in whole)
    assert len(whole) >= len(FAULTS) - FAULTS.count("kill agent")
    for field in whole:
        own = [frames[name] for name in sorted(frames) if name.startswith(f"{field['name']}/")]
        path = server.data_dir / "captures" / field["session"] / f"{field['id']}.ome.zarr"
        expected = np.stack([tifffile.imread(io.BytesIO(content)) for content in own])
        assert len(own) == 4
        assert np.array_equal(open_stored(path).read(), expected)


def test_a_restored_server_gets_what_it_lost_by_drive_or_by_link(tmp_path):
    def restart(*, between):
        server.stop()
        between()
        server.start()
        server.admin = server.signed_in(server.printed_link)
        link.lead_to(server.url)

    def restore():
        shutil.rmtree(server.data_dir)
        shutil.copytree(backup, server.data_dir)

    backup, drive = tmp_path / "backup", tmp_path / "drive"
    drive.mkdir()
    with Server(tmp_path) as server, BadLink(server.url) as link:
        site = server.add_site("Lake clinic")
        with Agent(tmp_path / "agent", server, site, config=FOUR_LEDS, via=link) as agent:
            slides = [agent.capture_slide("27-0300", **STILL_STACK)]
            restart(between=lambda: shutil.copytree(server.data_dir, backup))
            slides.append(agent.capture_slide("27-0301", **STILL_STACK))
            assert "Fields in" in agent.run("export", drive, "--all").stdout
            slides.append(agent.capture_slide("27-0302", **STILL_STACK))

            link.cut()
            restart(between=restore)
            imported = server.run("import-spool", drive)
            assert "holds whole: 2" in imported.stdout, imported.stderr
            assert {each["id"] for each in server.admin.rows("slides/")} == set(slides[:2])
            link.restore()
            agent.stop()
            agent.start()
            wait_for(lambda: len(server.admin.rows("slides/", state="incomplete")) == 3)
            for slide_id in slides:
                assert len(stored_fields(server, slide_id)) == 1
                assert received(server, slide_id) == spooled(agent, slide_id)
                assert len(server.admin.rows("analyses/", slide=slide_id)) == 1
