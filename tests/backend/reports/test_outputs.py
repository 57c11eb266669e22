import csv
import io
from datetime import timedelta

import pytest
from django.utils import timezone
from fhirclient.models.diagnosticreport import DiagnosticReport
from fhirclient.models.fhirelementfactory import FHIRElementFactory
from PIL import ExifTags, Image

from backend.slides.models import Slide
from tests.support.drawn_smears import draw_smear
from tests.support.planted_slides import (
    judge,
    only_page,
    plant_field,
    plant_session,
    plant_slide,
    planted_model,
    sign,
    text_of,
)
from tests.support.service import encoded, run_jobs

FRENCH = {"Accept-Language": "fr"}


@pytest.fixture
def positive(expert, site):
    slide = plant_slide(expert, site, "=1+<b>é", parasite=150, white_cell=213)
    judge(expert, slide, "confirmed")
    return slide


def test_fhir_is_partial_then_final_then_amended(expert, positive):
    def read():
        return DiagnosticReport(expert.read(f"slides/{positive['id']}/report/fhir/"), strict=True)

    assert (read().status, read().resultsInterpreter) == ("partial", None)
    sign(expert, positive)
    report = read()
    assert (report.status, report.code.coding[0].code) == ("final", "32700-7")
    contained = {f"#{resource.id}": resource for resource in report.contained}
    raw = expert.read(f"slides/{positive['id']}/report/fhir/")["contained"]
    assert [each.reference for each in (*report.specimen, *report.result)] == list(contained)
    for resource in raw:
        FHIRElementFactory.instantiate(resource["resourceType"], resource).as_json()
    call, density = raw[1:3]
    assert call["interpretation"][0]["coding"][0]["code"] == "POS"
    assert (density["valueQuantity"]["value"], density["valueQuantity"]["code"]) == (5634, "/uL")
    assert "loinc" not in str(density["code"])
    assert contained["#examined"].valueInteger == 213
    assert "not a certified medical device" in report.conclusion
    sign(expert, positive, amendment_reason="A comment is added.", comment="Rings.")
    assert read().status == "amended"


def test_the_pdf_is_one_page_in_either_language_however_much_it_holds(expert, positive):
    session, model = plant_session(positive), planted_model()
    for _ in range(8):
        plant_field(
            session, model, faults=["The field is black. Check the light and the exposure."]
        )
    sign(expert, positive, comment="word " * 119)
    path = f"slides/{positive['id']}/report/pdf/"
    english, french = (
        text_of(expert.get(path).content),
        text_of(expert.get(path, headers=FRENCH).content),
    )
    for wanted in "=1+<b>é", "Positive", "5,634 /µL", "do not count: 8", "not a certified":
        assert wanted in english
    for wanted in (
        "Compte rendu signé",
        "Positif",
        "5 634 /µL",
        "150,0 × 8 000",
        "Le champ est noir",
    ):
        assert wanted in french


def test_the_pdf_prints_letters_beyond_western_europes(expert, positive):
    sign(expert, positive, comment="Ɗ ŋ ɛ ɔ ọ ễ Ж ≥")
    assert "Ɗ ŋ ɛ ɔ ọ ễ Ж ≥" in text_of(expert.get(f"slides/{positive['id']}/report/pdf/").content)


def test_a_fault_that_quotes_measurements_is_still_explained_in_french(expert, site):
    expert.upload(site, {"a.png": encoded(draw_smear(0)[0][..., 0])})
    run_jobs()
    [field] = expert.get("fields/", headers=FRENCH).json()["results"]
    assert field["reason"].startswith("Les images ou leur éclairage")


def test_the_register_and_dashboard_leave_out_simulated_and_withdrawn_slides(
    expert, site, positive
):
    sign(expert, positive)
    others = {name: plant_slide(expert, site, name, white_cell=2000) for name in "NSWU"}
    for name in "NSW":
        if name == "S":
            Slide.objects.filter(accession_number=name).update(simulated=True)
        sign(expert, others[name])
    expert.create(f"slides/{others['W']['id']}/correct/", withdrawn=True, reason="Mixed up.")
    Slide.objects.filter(accession_number="N").update(
        created_at=timezone.now() - timedelta(hours=2)
    )

    register = expert.get(f"sites/{site['id']}/register/").content.decode("utf-8-sig")
    rows = {row["accession_number"]: row for row in csv.DictReader(io.StringIO(register))}
    assert {number: (row["status"], row["call"]) for number, row in rows.items()} == {
        "'=1+<b>é": ("signed", "positive"),
        "N": ("signed", "negative"),
        "W": ("withdrawn", ""),
        "U": ("provisional", "needs_review"),
    }
    assert rows["'=1+<b>é"]["parasites_per_ul"] == "5634"

    figures = expert.read(f"sites/{site['id']}/dashboard/")
    assert (figures["slide_count"], figures["positivity"], len(figures["days"])) == (3, 0.5, 30)
    counted = {call: count for call, count in figures["calls"].items() if count}
    assert counted == {"positive": 1, "negative": 1, "unsigned": 1}
    assert figures["median_turnaround_minutes"] == pytest.approx(60, abs=5)
    assert expert.read(f"sites/{site['id']}/dashboard/", assay="thin")["slide_count"] == 0


def test_where_a_photo_was_taken_reaches_no_page_picture_or_export(expert, site, settings):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "HOME-OF-PATIENT"
    photo = encoded(draw_smear(0)[0], "JPEG", quality=95, exif=exif)
    assert b"HOME-OF-PATIENT" in photo
    slide = expert.upload(site, {"a.jpg": photo})
    run_jobs()
    judge(expert, slide, "confirmed")
    sign(expert, slide)
    [field] = expert.rows("fields/")
    pdf = expert.get(f"slides/{slide['id']}/report/pdf/").content
    pictures = [picture.data for picture in only_page(pdf).images]
    assert pictures
    paths = [
        *(f"slides/{slide['id']}/report/{part}" for part in ("", "pdf/", "fhir/", "cells/")),
        *(f"fields/{field['id']}/{part}" for part in ("", "thumbnail/", "tiles/0/0/0/")),
        *("sessions/", f"sites/{site['id']}/register/"),
    ]
    served = [expert.get(path).raise_for_status().content for path in paths]
    # Captures are what every export of pixels is made from.
    stored = [path.read_bytes() for path in settings.DATA_DIR.glob("captures/**/zarr.json")]
    assert stored
    assert not any(b"HOME-OF-PATIENT" in content for content in (*served, *pictures, *stored))


def test_signed_slides_are_drawn_for_a_blind_recheck(expert, site):
    slide = expert.upload(site, {"a.png": encoded(draw_smear(0)[0])})
    run_jobs()
    draw = {"site": site["id"], "assay": "thick", "size": 5}
    assert expert.post("rechecks/", json=draw).status_code == 400
    judge(expert, slide, "confirmed")
    sign(expert, slide)
    assert expert.read(f"samples/{expert.create('rechecks/', **draw)['id']}/")["size"] == 1
