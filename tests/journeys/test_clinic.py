"""From a phone on a bad link to a signed diagnosis, with a real server, worker and browser."""

import json
import re

from fhirclient.models.diagnosticreport import DiagnosticReport
from PIL import Image, ImageFilter
from playwright.sync_api import expect

from tests.support.axe import expect_accessible
from tests.support.planted_slides import judge, only_page, text_of

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


def choose(page, button, paths):
    with page.expect_file_chooser() as picker:
        page.get_by_role("button", name=button).click()
    picker.value.set_files(paths)


def expect_state(page, state):
    expect(page.get_by_role("main").get_by_text(state, exact=True)).to_be_visible()


def expect_fits_a_phone(page):
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect_accessible(page)


def download(version, kind):
    with version.page.expect_download() as started:
        version.get_by_role("link", name=kind).click()
    return started.value.path().read_bytes()


def open_expert(server, open_clinic, site):
    expert = open_clinic(role="expert")
    server.admin.create("roles/", user=expert.user["id"], site=site["id"], role="expert")
    expert.page.reload()
    return expert


def judge_in_gallery(page, keys):
    page.get_by_role("link", name="Review findings").click()
    expect(page.get_by_role("listbox", name="Cells").get_by_role("option")).to_have_count(len(keys))
    # The gallery opens where it was left.
    for key in "k" * len(keys) + keys:
        page.keyboard.press(key)
    expect(page.get_by_text("All saved")).to_be_visible()
    page.go_back()


def test_from_a_cut_upload_to_a_signed_and_amended_report(server, link, open_clinic, large_files):
    clinic = open_clinic(link.url, **PHONE)
    clinic.tab.tolerate("net::ERR_|WebSocket connection")
    phone = clinic.page
    blurred = large_files[2]
    Image.open(blurred).filter(ImageFilter.GaussianBlur(8)).save(blurred)

    # The scan comes while a button has the focus, and holds the letters of shortcuts.
    phone.get_by_role("link", name="New slide").first.click()
    choose(phone, "Choose files", large_files)
    expect(phone.get_by_text("3 files")).to_be_visible()
    phone.keyboard.type("]C1sm-0042\n")
    expect_fits_a_phone(phone)
    total_bytes = sum(path.stat().st_size for path in large_files)
    link.bytes_per_second = total_bytes / 4
    link.cut_after(total_bytes * 0.6)
    phone.get_by_role("button", name="Upload and analyse").click()
    expect(phone.get_by_text("Waiting for the link")).to_be_visible()
    expect_state(phone, "On this device")
    [session] = clinic.api.rows("sessions/")
    held_bytes = sum(file["received_bytes"] for file in session["files"])
    assert 0 < held_bytes < total_bytes

    # The page is closed before the link comes back.
    address = phone.url
    phone.goto("about:blank")
    link.restore()
    sent_bytes = link.sent_bytes
    phone.goto(address)
    expect_state(phone, "Analysed")
    assert link.sent_bytes - sent_bytes < total_bytes - held_bytes / 2
    [slide] = clinic.api.rows("slides/")
    assert (slide["accession_number"], slide["field_count"]) == ("sm-0042", 3)
    expect(phone.get_by_role("list", name="Fields that do not count")).to_contain_text(
        re.compile(r"3\.bmp .*focus")
    )
    expect_state(phone, "Needs review")
    expect_fits_a_phone(phone)

    phone.get_by_role("link", name="Report", exact=True).click()
    expect(phone.get_by_text("The result needs this.")).to_be_visible()
    phone.get_by_label("White cells", exact=True).fill("200")
    phone.get_by_label("White cells per µL").fill("6 000")
    phone.get_by_role("button", name="Save").click()
    provisional = phone.get_by_role("region", name="Provisional")
    expect(provisional).to_contain_text("200 of 2,000 examined, 1,800 more needed")
    expect(phone.get_by_role("button", name="Sign")).to_have_count(0)
    expect_fits_a_phone(phone)

    expert = open_expert(server, open_clinic, clinic.site)
    desk, found = expert.page, slide["finding_count"]
    desk.get_by_role("link", name="Review", exact=True).click()
    desk.get_by_role("link", name="sm-0042").click()
    expect(desk.get_by_role("button", name="Sign", exact=True)).to_be_disabled()
    judge_in_gallery(desk, "y" * (found - 2) + "xx")
    density = (found - 2) * 6000 // 200
    desk.get_by_role("button", name=f"{density:,} /µL").click()
    expect(desk.get_by_role("dialog").get_by_role("listitem")).to_have_count(found - 2)
    desk.keyboard.press("Escape")
    desk.get_by_role("button", name="Sign", exact=True).click()
    expect_accessible(desk)
    desk.get_by_role("button", name="Sign exactly this").click()

    signed = desk.get_by_role("region", name="Signed, version 1")
    pdf, fhir = download(signed, "PDF"), json.loads(download(signed, "FHIR"))
    report = DiagnosticReport(fhir, strict=True)
    _, call, observed, *_ = fhir["contained"]
    low, high = (observed["component"][0]["valueRange"][end]["value"] for end in ("low", "high"))
    assert (report.status, observed["valueQuantity"]["value"]) == ("final", density)
    for agreed in (
        call["valueCodeableConcept"]["text"],
        f"{density:,} /µL {low:,} to {high:,}",
        observed["method"]["text"],
        report.identifier[0].value,
        report.resultsInterpreter[0].display,
        *report.conclusion.split("\n")[1:],
    ):
        assert agreed in text_of(pdf)
    assert len(only_page(pdf).images) == min(found - 2, 12)
    phone.goto(address)
    expect_state(phone, "Reviewed")
    expect_state(phone, "Positive")

    judge_in_gallery(desk, "x" * found)
    expect(desk.get_by_text("The signed report stands until an expert amends it.")).to_be_visible()
    desk.get_by_role("button", name="Amend").click()
    desk.get_by_label("Reason for the amendment").fill("They are stain deposits.")
    desk.get_by_role("button", name="Sign exactly this").click()
    amended = desk.get_by_role("region", name="Amended, version 2")
    expect(amended).to_contain_text("Insufficient")
    assert json.loads(download(amended, "FHIR"))["status"] == "amended"
    desk.get_by_text("Version 1, replaced: Positive").click()
    assert json.loads(download(signed, "FHIR"))["contained"] == fhir["contained"]

    phone.reload()
    expect_state(phone, "Amended")
    expect(phone.get_by_role("main")).to_contain_text("They are stain deposits.")
    phone.get_by_role("link", name="Slides").click()
    expect(phone.get_by_role("link", name="sm-0042 (Insufficient)")).to_be_visible()
    phone.get_by_role("link", name="Reports").click()
    expect(phone.get_by_text("Insufficient 1")).to_be_visible()
    assert b",amended,insufficient," in download(phone.get_by_role("main"), "Register")
    expect_fits_a_phone(phone)


def test_in_french_a_slide_entered_without_a_link_clashes_and_is_put_right(
    server, link, open_clinic, film
):
    folder, _ = film
    clinic = open_clinic(link.url, role="expert", **PHONE)
    clinic.tab.tolerate("net::ERR_|WebSocket connection")
    clinic.api.add_slide(clinic.site, "27-0001")
    phone = clinic.page
    phone.get_by_role("button", name="Français").click()
    phone.get_by_role("link", name="Nouvelle lame").first.click()
    phone.get_by_label("Numéro d’examen").fill("27-0001")
    expect(phone.get_by_text("Une autre lame porte ce numéro")).to_be_visible()
    choose(phone, "Prendre une photo", folder / "1.jpg")
    expect(phone.get_by_text("1 fichier")).to_be_visible()

    # A phone that is short of memory reloads the page on its way back from the camera.
    phone.reload()
    expect(phone.get_by_text("1 fichier")).to_be_visible()
    link.cut()
    phone.get_by_role("button", name="Envoyer et analyser").click()
    expect_state(phone, "Sur cet appareil")
    phone.get_by_role("link", name="Nouvelle lame").click()
    expect(phone.get_by_label("Numéro d’examen")).to_have_value("")
    phone.go_back()
    assert len(clinic.api.rows("slides/")) == 1
    link.restore()
    expect_state(phone, "Analysée")
    expect_state(phone, "Numéro en double")

    slide = clinic.api.rows("slides/")[0]
    judge(clinic.api, slide, "confirmed")
    phone.get_by_role("link", name="Compte rendu").click()
    expect(phone.get_by_role("button", name="Signer")).to_be_disabled()
    phone.get_by_role("button", name="Corriger cette lame").click()
    phone.get_by_label("Numéro d’examen").fill("27-0007")
    phone.get_by_label("Motif").fill("Étiquette mal lue")
    phone.get_by_role("button", name="Enregistrer la correction").click()
    expect(phone.get_by_role("list", name="Historique")).to_contain_text("de 27-0001 en 27-0007")

    # What changes while the signer reads is not signed.
    clinic.tab.tolerate("status of 409")
    phone.get_by_role("button", name="Signer", exact=True).click()
    counted = {"values": {"white_cells": 8}}
    clinic.api.put(f"slides/{slide['id']}/measurements/", json=counted).raise_for_status()
    phone.get_by_role("button", name="Signer tel quel").click()
    phone.get_by_role("button", name="Afficher la version actuelle").click()
    expect(phone.get_by_role("dialog")).to_contain_text("Densité parasitaire")
    phone.get_by_role("button", name="Signer tel quel").click()
    printed = text_of(download(phone.get_by_role("region", name="Signé, version 1"), "PDF"))
    assert f"Densité parasitaire {slide['finding_count']} 000 /µL" in printed
    expect_fits_a_phone(phone)
