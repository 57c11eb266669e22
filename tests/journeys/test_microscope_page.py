import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.agent import Agent
from tests.support.axe import expect_accessible
from tests.support.browser import Tab
from tests.support.server import Server

SCOPE = '[simulated]\nfilm = "thick"\nfocus_um = 20\ndead_leds = [30]\n'


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("demo"), command="demo") as server:
        yield server


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_an_admin_adds_a_microscope_and_withdraws_its_code(open_clinic):
    page = open_clinic(role="admin").page
    page.goto("/microscopes")
    press(page, "Add a microscope")
    page.get_by_label("Name").fill("<b>Bench 2</b>")
    press(page, "Add")
    expect(page.get_by_role("heading", name="<b>Bench 2</b>")).to_be_visible()
    press(page, "Make an enrolment code")
    expect(page.get_by_label("Enrolment command")).to_have_value(re.compile("^hemolux-agent enrol"))
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Revoke")
    expect(page.get_by_label("Enrolment command")).to_have_count(0)
    page.goto("/microscopes")
    expect(page.get_by_role("row", name="Bench 2")).to_contain_text("Not enrolled")
    expect_accessible(page)


def test_a_technician_paints_focuses_calibrates_and_scans(browser, server, tmp_path):
    (site,) = (site for site in server.admin.rows("sites/") if site["simulated"])
    with (
        Agent(tmp_path, server, site, name="Scope 2", config=SCOPE) as agent,
        closing(Tab(browser, server.url)) as tab,
    ):
        tab.follow_link(server.sign_in_link(server.add_user("technician", site)))
        page = tab.page
        page.goto("/microscopes")
        page.get_by_role("link", name="Scope 2").click()
        expect(page.get_by_text("It is dark. Take control")).to_be_visible()
        expect(page.get_by_role("button", name="Start slide")).to_be_disabled()
        press(page, "Take control")
        expect(page.get_by_role("img", name="13 of 41 LEDs lit")).to_be_visible()
        expect(page.get_by_text("It is dark")).to_have_count(0)
        with agent.remote() as other:
            assert "technician has control" in other.attempt("take_control")

        press(page, "None")
        expect(page.get_by_text("It is dark. Switch on")).to_be_visible()
        page.get_by_role("application").click()
        expect(page.get_by_role("img", name="1 of 41 LEDs lit", exact=True)).to_be_visible()
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Space")
        expect(page.get_by_role("img", name="2 of 41 LEDs lit", exact=True)).to_be_visible()
        expect(page.get_by_text("Shown on the LEDs")).to_be_visible()
        expect(page.get_by_text("It is dark")).to_have_count(0)

        press(page, "Exposure 2")
        expect(page.get_by_role("img", name="2 of 41 LEDs lit", exact=True)).to_have_count(0)
        press(page, "Bright field")
        press(page, "Autofocus")
        expect(page.get_by_text(re.compile(r"z (1[5-9]|2[0-4])"))).to_be_visible()

        press(page, "Calibrate")
        for instruction in "cover the microscope", "clean, empty slide", "Lay a diffuser":
            expect(page.get_by_text(instruction)).to_be_visible()
            press(page, "Measure")
        expect(page.get_by_text("Some LEDs are dead")).to_be_visible()
        expect(page.get_by_role("row", name="in use")).to_be_visible()

        page.get_by_label("Accession number").fill("27-0400")
        page.get_by_label("Assay").select_option("thick")
        press(page, "Start slide")
        page.get_by_label("Fields to scan").fill("2")
        press(page, "Scan")
        expect(page.get_by_text("2 fields", exact=True)).to_be_visible()
        expect(page.get_by_role("term").filter(has_text="Parasite")).to_be_visible()
        expect(page.get_by_text("Nothing to send")).to_be_visible()
        expect_accessible(page)

        agent.stop()
        expect(page.get_by_text("No picture while the microscope is offline")).to_be_visible()
        expect(page.get_by_role("button", name="Capture field")).to_be_disabled()
