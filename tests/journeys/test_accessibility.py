"""axe-core visits every page that the app's source names, so that a new one cannot be left out."""

import re
from contextlib import closing
from pathlib import Path

from playwright.sync_api import expect

from tests.support.axe import serious_findings
from tests.support.blind import start_blind_reading
from tests.support.browser import Tab
from tests.support.service import add_model, smear

SOURCE = Path(__file__).parents[2] / "frontend/src"
# These show nothing until a model has been trained, so test_fleet.py checks them.
AFTER_TRAINING = {"/models/studies/:id", "/models/comparisons/:id"}
WHILE_BLIND = "/review/readings/:id"


def routes():
    texts = (path.read_text() for path in SOURCE.glob("*/*.tsx"))
    return {route for text in texts for route in re.findall(r'<Route\s+path="([^"]+)"', text)}


def fill(api, site):
    """One of everything, by what comes before its id in an address."""
    rows = [f"{number}.png,parasite,9,9,{number}" for number in range(3)]
    files = {f"{number}.png": smear(number + 1) for number in range(3)}
    files["labels.csv"] = "\n".join(["file,class,x,y,slide", *rows]).encode()
    slide = api.finished(api.upload(site, files))
    microscope = api.create("microscopes/", site=site["id"], name="Bench")
    model = add_model(api, "Uploaded")
    api.create("deployments/", site=site["id"], model=model["id"])
    dataset = api.create("datasets/", assay="thick", title="Frozen")
    training = api.create("trainings/", dataset=dataset["id"], title="Local")
    api.create(f"jobs/{training['job']['id']}/cancel/")
    return {
        "/slides": slide,
        "/microscopes": microscope,
        "/fleet": microscope,
        "/fleet/rollbacks": api.create("rollbacks/", model=model["id"], reason="A trial"),
        "/models": model,
        "/models/datasets": dataset,
        "/models/runs": training,
        "/reports/settings": site,
        "/review/samples": api.create("samples/", site=site["id"], assay="thick", size=4),
    }


def findings_in_both_themes(page):
    expect(page.get_by_role("heading").first).to_be_visible()
    expect(page.get_by_text(re.compile(r"^Loading .*…"))).to_have_count(0)
    expect(page.get_by_text(re.compile("Could not load|no such"))).to_have_count(0)
    findings = []
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        findings += serious_findings(page)
    return findings


def test_no_page_has_a_serious_finding(open_clinic, browser, server):
    admin = open_clinic(role="admin", reduced_motion="reduce")
    page, rows = admin.page, fill(admin.api, admin.site)
    # A thick film has no spectra, and that page says so. test_spectral.py checks it with some.
    admin.tab.tolerate("/exploration/ .* 409")
    assert len(routes()) > 25
    findings = []
    for route in sorted(routes() - AFTER_TRAINING - {WHILE_BLIND}):
        before, has_id, after = route.partition("/:id")
        page.goto(f"{before}/{rows[before]['id']}{after}" if has_id else route)
        page.wait_for_load_state("networkidle")
        findings += findings_in_both_themes(page)
    page.goto("/slides")
    page.get_by_role("button", name="Keyboard shortcuts").click()
    findings += findings_in_both_themes(page)

    page.goto(WHILE_BLIND.replace(":id", start_blind_reading(admin.api, admin.site)["id"]))
    findings += findings_in_both_themes(page)
    with closing(Tab(browser, server.url)) as signed_out:
        signed_out.page.goto("/")
        findings += findings_in_both_themes(signed_out.page)
    assert not findings, "\n".join(findings)
