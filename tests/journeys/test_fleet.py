"""One manager and two real agents on different simulated LED arrays, from labels to roll-back."""

import re
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import expect

from hardware_agent.drivers import simulated
from hardware_agent.drivers.settings import SimulatedSettings
from hemolux.simulate import write_folder
from tests.support.agent import Agent
from tests.support.axe import expect_accessible
from tests.support.browser import Tab
from tests.support.smear_files import add_smears
from tests.support.waiting import wait_for

# The model is trained on the first of these arrays, and has never seen the second.
ARRAYS = {
    "Rings": "rings:1@0,8@0.33,8@0.55,12@0.643",
    "Matrix": "matrix:32x32:4mm:60mm",
}
FILM = {"film": "thin", "size_px": 384, "infected_share": 0.4}


@pytest.fixture(scope="module")
def manager(browser, server):
    """With a frozen dataset of simulated stacks."""
    site = server.add_site("North clinic")
    user = server.add_user("manager", site, "model_manager")
    api, folder = server.client(user), server.data_dir.parent / "stacks"
    write_folder("thin", folder, seed=1, slides=6, size_px=320, infected_share=0.4)
    files = {path.name: path.read_bytes() for path in folder.glob("*.*")}
    stacks = api.upload(site, files, accession_number="Stacks", assay="thin")
    with closing(Tab(browser, server.url)) as tab:
        tab.follow_link(server.sign_in_link(user))
        api.finished(stacks)
        dataset_url = freeze(tab.page, "thin", "Simulated stacks", fields=6)
        yield SimpleNamespace(site=site, api=api, page=tab.page, dataset_url=dataset_url)


@pytest.fixture
def agents(server, manager, tmp_path):
    def start(name, leds):
        lines = [f"{key} = {value!r}" for key, value in {**FILM, "leds": leds}.items()]
        config = "\n".join(["[simulated]", *lines])
        return running.enter_context(
            Agent(tmp_path / name, server, manager.site, name=name, config=config)
        )

    with ExitStack() as running:
        yield {name: start(name, leds) for name, leds in ARRAYS.items()}


def freeze(page, assay, title, *, fields):
    page.goto("/models/datasets/new")
    page.get_by_label("Assay").select_option(assay)
    page.get_by_label("Name").fill(title)
    page.get_by_role("button", name=f"Freeze {fields} fields").click()
    expect(page.get_by_role("heading", name=title)).to_be_visible()
    return page.url


def train(page, title, *, steps, verb="Train"):
    page.get_by_label("Name").fill(title)
    page.get_by_label("Steps").fill(str(steps))
    page.get_by_role("button", name=verb).click()
    expect(page.get_by_text(re.compile("^(Trained|Failed)$"))).to_have_text("Trained")


def open_model(page):
    """Returns its id once every check of the gate has ended."""
    page.get_by_role("link", name="Open the model").click()
    checks = page.get_by_role("list", name="Checks", exact=True)
    expect(checks).to_be_visible()
    expect(checks).not_to_contain_text("Running")
    return page.url.rpartition("/")[2]


def deploy(page, *names):
    page.get_by_role("button", name="Deploy").click()
    dialog = page.get_by_role("dialog")
    for name in names:
        dialog.get_by_label(name).check()
    if not names:
        dialog.get_by_role("button", name="Choose all").click()
    expect_accessible(page)
    dialog.get_by_role("button", name="Deploy").click()


def expect_acknowledged(page, names):
    places = page.get_by_role("list", name="Places").get_by_role("listitem")
    expect(places).to_have_text([re.compile(f"^{name}.*Acknowledged$") for name in sorted(names)])


def planted_parasites(accession_number, monkeypatch):
    """Where the agents' simulator puts the infected cells of that slide's first field."""
    drawn, draw = [], simulated.draw_thin_film
    instrument = simulated.SimulatedInstrument(SimulatedSettings(**FILM))
    with monkeypatch.context() as patch:
        patch.setattr(simulated, "draw_thin_film", lambda *a, **k: drawn.append(draw(*a, **k)))
        instrument.load_slide(accession_number)
        instrument.draw(instrument._slide, 0, 0)
    centres_um = [box[:2] for name, box in drawn[0].boxes_um if name != "uninfected"]
    return np.array(centres_um) / instrument.microscope.lens.pixel_size_um


def capture(manager, agent, accession_number):
    """The model that ran, and the places of the infected cells that it found."""
    slide = agent.capture_slide(accession_number, assay="thin", advance=False)
    [analysis] = manager.api.rows("analyses/", slide=slide)
    assert analysis["state"] == "analysed", analysis
    findings = manager.api.rows("findings/", slide=slide)
    infected = [(it["x"], it["y"]) for it in findings if it["class_name"] != "uninfected"]
    return analysis["model"]["id"], np.array(infected)


def test_a_model_reaches_two_arrays_and_a_roll_back_reaches_one_that_was_offline(
    manager, agents, monkeypatch
):
    page = manager.page
    page.goto(manager.dataset_url)
    page.get_by_role("link", name="Train a model").click()
    train(page, "First", steps=400)
    first = open_model(page)
    expect(page.get_by_role("heading", name="Test scores, simulated")).to_be_visible()
    expect(page.get_by_role("button", name="Deploy")).to_have_count(0)
    expect_accessible(page)
    page.get_by_role("button", name="Promote", exact=True).click()
    deploy(page, "Rings")
    expect_acknowledged(page, ["Rings"])
    deploy(page)
    expect_acknowledged(page, agents)

    for name, agent in agents.items():
        model, found = capture(manager, agent, f"{name}-1")
        planted = planted_parasites(f"{name}-1", monkeypatch)
        # A cell that the edge cuts may or may not be counted.
        is_whole = ((planted > 20) & (planted < FILM["size_px"] - 20)).all(axis=1)
        is_on_cell = np.linalg.norm(found[:, None] - planted, axis=2) < 12
        assert model == first
        assert is_on_cell.any(axis=0)[is_whole].mean() > 0.6, f"recall on {name}"
        assert is_on_cell.any(axis=1).mean() > 0.6, f"precision on {name}"

    page.get_by_role("link", name="Fine-tune").click()
    train(page, "Second", steps=20, verb="Fine-tune")
    second = open_model(page)
    expect(page.get_by_role("link", name="Against First")).to_be_visible()
    manager.api.create("promotions/", model=second, override_reason="To practise a roll-back")
    page.reload()
    deploy(page)
    expect_acknowledged(page, agents)
    assert capture(manager, agents["Matrix"], "Matrix-2")[0] == second

    agents["Matrix"].stop()
    page.get_by_role("button", name="Roll back").click()
    touched = page.get_by_role("group", name="Reports").get_by_role("link")
    expect(touched).to_have_text(["Matrix-2"])
    expect(page.get_by_text(re.compile("^Still running it: Matrix$"))).to_be_visible()
    while_offline = datetime.now(UTC).isoformat()
    page.get_by_role("link", name="Fleet").click()
    matrix = page.get_by_role("listitem", name="Matrix")
    expect(matrix).to_contain_text(re.compile("Offline.*First.*Not yet running.*Still runs Second"))
    expect_accessible(page)

    agents["Matrix"].start()
    expect(matrix).to_contain_text(re.compile("Online.*First.*Acknowledged"))
    assert capture(manager, agents["Matrix"], "Matrix-3")[0] == first
    live_then = {
        row["name"]: own["live"]["id"]
        for row in manager.api.rows("fleet/", at=while_offline)
        for own in row["assays"]
        if own["assay"] == "thin"
    }
    assert live_then == {"Rings": first, "Matrix": second}
    matrix.get_by_role("link", name="Matrix").click()
    expect(page.get_by_role("img", name="of 1,024 LEDs lit")).to_have_count(2)
    expect(page.get_by_role("img", name="Focus, day by day")).to_be_visible()
    expect(page.get_by_role("group", name="Events")).to_contain_text("Rolled back")
    expect_accessible(page)


def test_a_flagged_confound_stops_promotion(server, manager):
    api, page, site = manager.api, manager.page, manager.site
    ward, donors = (
        server.admin.create("microscopes/", site=site["id"], name=name)["id"]
        for name in ("Ward", "Blood bank")
    )
    slides = add_smears(api, site, range(4), microscope=ward)
    slides += add_smears(api, site, range(4, 7), is_positive=False, microscope=donors)
    for slide in slides:
        api.finished(slide)
    freeze(page, "thick", "Patients against donors", fields=7)
    page.get_by_role("link", name="Train a model").click()
    train(page, "Confounded", steps=20)
    expect(page.get_by_role("group", name="Slides by microscope")).to_contain_text("Blood bank30")
    expect_accessible(page)

    model = open_model(page)
    audit = page.get_by_role("listitem").filter(has_text="Bias audit")
    expect(audit).to_contain_text(re.compile("Failed.*tracks the microscope"))
    expect(page.get_by_role("button", name="Promote", exact=True)).to_have_count(0)
    assert "tracks the microscope" in api.post("promotions/", json={"model": model}).text
    assert api.post(f"models/{model}/deploy/", json={"microscopes": [ward]}).status_code == 409

    page.get_by_label("Reason to override").fill("Only to show students a confound")
    page.get_by_role("button", name="Override and promote").click()
    expect(page.get_by_role("status").filter(has_text="overridden")).to_contain_text("students")

    page.get_by_role("button", name="Compare").click()
    page.get_by_role("dialog").get_by_role("button", name="Compare").click()
    expect(page.get_by_role("row", name="Difference")).to_be_visible()
    picture = page.locator("main li img").first
    picture.scroll_into_view_if_needed()
    wait_for(lambda: picture.evaluate("image => image.naturalWidth"))
    expect_accessible(page)


def test_the_illumination_study_gives_its_tables_and_patterns(manager):
    page = manager.page
    page.goto(manager.dataset_url)
    page.get_by_role("link", name="Illumination study").click()
    for label, value in (("Trials", "1"), ("Schemes", "all, learned"), ("Steps", "20")):
        page.get_by_label(label).fill(value)
    page.get_by_role("button", name="Start the study").click()
    expect(page.get_by_text(re.compile("^(Trained|Failed)$"))).to_have_text("Trained")
    expect(page.get_by_role("heading", name="Illumination study: simulated thin")).to_be_visible()
    expect(page.get_by_role("img", name="learned: Exposure 0, green")).to_be_visible()
    expect_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="results.csv").click()
    header, *rows = download.value.path().read_text().splitlines()
    assert header.endswith(",simulated")
    assert [row.endswith(",true") for row in rows] == [True, True]
