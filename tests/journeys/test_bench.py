"""The technician's page on the microscope's own PC."""

import re
from contextlib import closing

import httpx
import pytest
from playwright.sync_api import expect

from hardware_agent import core
from hardware_agent.bench.server import serve_bench
from hardware_agent.instrument.config import InstrumentConfig
from tests.support.agent import Agent
from tests.support.axe import expect_accessible
from tests.support.bad_link import BadLink
from tests.support.browser import Tab
from tests.support.server import Server
from tests.support.waiting import wait_for

ACCESSION_NUMBER = "<i>27-0500</i>"


@pytest.fixture(scope="module")
def bench(browser, tmp_path_factory):
    with (
        Server(tmp_path_factory.mktemp("demo"), command="demo") as server,
        BadLink(server.url) as link,
    ):
        (site,) = (site for site in server.admin.rows("sites/") if site["simulated"])
        with Agent(tmp_path_factory.mktemp("agent"), server, site, via=link) as agent:
            yield server, link, agent


def test_a_slide_is_read_with_no_server_and_arrives_later(browser, bench):
    server, link, agent = bench
    link.cut()
    with closing(Tab(browser, agent.bench_url.rstrip("/"))) as tab:
        page = tab.page
        page.goto("/")
        expect(page.get_by_text("Offline: slides are kept")).to_be_visible()
        page.get_by_label("Accession number").fill(ACCESSION_NUMBER)
        page.get_by_label("Assay").select_option("thick")
        page.get_by_role("button", name="Start slide").click()
        page.get_by_label("Fields to scan").fill("2")
        page.get_by_role("button", name="Scan").click()
        slide = page.get_by_role("article", name=ACCESSION_NUMBER)
        expect(slide).to_contain_text("Fields: 2 · 2 still to send")
        expect(slide).to_contain_text("Needs review")
        expect(page.get_by_role("img", name="Live preview")).to_be_visible()
        parasites = int(re.search(r"Parasite\s+(\d+)", slide.inner_text())[1])
        assert parasites >= 15
        expect_accessible(page)
        page.get_by_role("button", name="Finish slide").click()
        expect(page.get_by_label("Accession number")).to_have_value("")

        link.restore()
        expect(page.get_by_text("Nothing to send")).to_be_visible()

    def sent_fields():
        slides = [
            s for s in server.admin.rows("slides/") if s["accession_number"] == ACCESSION_NUMBER
        ]
        fields = server.admin.rows("fields/", slide=slides[0]["id"])
        return len(fields) == 2 and all(field["analysis"] for field in fields) and fields

    assert sum(field["analysis"]["finding_count"] for field in wait_for(sent_fields)) >= parasites


def test_the_page_guides_a_calibration(browser, tmp_path):
    config = InstrumentConfig(simulated={"size_px": 64, "leds": "rings:1@0,6@0.1:530nm"})
    with (
        closing(core.Agent(tmp_path, config, name="Scope 1")) as agent,
        serve_bench(agent, 0) as url,
        closing(Tab(browser, url.rstrip("/"))) as tab,
    ):
        page = tab.page
        page.goto("/")
        page.get_by_role("button", name="Calibrate").click()
        for step in agent.description().calibration_steps:
            expect(page.get_by_text(step.instruction)).to_be_visible()
            page.locator("#measure").click()
        expect(page.get_by_text("Calibrated. Put the slide back.")).to_be_visible()
        assert agent.description().calibration


def test_only_its_own_page_is_answered(bench):
    *_, agent = bench
    own = {"X-Page": "1"}
    with httpx.Client(base_url=agent.bench_url, trust_env=False) as client:
        assert client.get("api/state", headers=own).json()["name"] == "Scope 1"
        assert "frame-ancestors 'none'" in client.get("").headers["Content-Security-Policy"]
        for headers in {}, own | {"Origin": "http://site.test"}, own | {"Host": "site.test"}:
            assert client.get("api/state", headers=headers).status_code == 403
            refused = client.post("api/command", json={"type": "take_control"}, headers=headers)
            assert refused.status_code == 403
        assert "Access-Control-Allow-Origin" not in client.options("api/command").headers

        blank = {"type": "start_slide", "accession_number": " ", "assay": "thick"}
        assert "accession number" in client.post("api/command", json=blank, headers=own).text
        assert client.post("api/command", content=b"{", headers=own).status_code == 400
