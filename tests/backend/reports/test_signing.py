from backend.registry.models import Model
from backend.reports.touched import slides_touched_by
from backend.slides.models import Session
from tests.support.api_client import new_id
from tests.support.labelling import changed, save
from tests.support.planted_slides import (
    CALIBRATION,
    judge,
    plant_field,
    plant_session,
    plant_slide,
    planted_model,
    reports_of,
    sign,
    text_of,
    try_signing,
)
from tests.support.service import error_of, member


def test_only_an_expert_signs_and_only_a_finished_review(technician, expert, site):
    slide = plant_slide(expert, site, parasite=2, white_cell=2000)
    assert reports_of(technician, slide)["to_sign"] is None
    assert "need a verdict" in error_of(try_signing(expert, slide), 409)["message"]
    judge(expert, slide, "rejected")
    seen = reports_of(expert, slide)["to_sign"]["sha256"]
    error_of(try_signing(technician, slide, sha256=seen), 403)
    Session.objects.update(is_open=True)
    assert "on their way" in error_of(try_signing(expert, slide), 409)["message"]
    Session.objects.update(is_open=False)
    assert sign(expert, slide)["content"]["result"]["call"] == "negative"


def test_a_report_that_changed_since_it_was_shown_is_not_signed(expert, site):
    slide = plant_slide(expert, site, parasite=2, white_cell=200)
    first, second = judge(expert, slide, "confirmed", "rejected")
    seen = reports_of(expert, slide)["to_sign"]["sha256"]
    # The counts stay as they were, but they are of another cell.
    save(expert, changed(first, verdict="rejected"), changed(second, verdict="confirmed"))
    assert "has changed" in error_of(try_signing(expert, slide, sha256=seen), 409)["message"]
    assert reports_of(expert, slide)["signed"] == []


def test_a_signature_sent_twice_is_one_and_a_second_signer_is_refused(expert, site):
    slide = plant_slide(expert, site, white_cell=2000)
    signature = {"id": new_id(), "sha256": reports_of(expert, slide)["to_sign"]["sha256"]}
    assert [try_signing(expert, slide, **signature).status_code for _ in "12"] == [201, 200]
    other = member(site, "expert", "second")
    error_of(try_signing(other, slide, sha256=signature["sha256"], amendment_reason="x"), 409)
    assert len(reports_of(expert, slide)["signed"]) == 1


def test_nothing_later_alters_a_signed_report_and_an_amendment_keeps_it(technician, expert, site):
    slide = plant_slide(expert, site, parasite=3, white_cell=200)
    used = Model.objects.get()
    labels = judge(expert, slide, "confirmed")
    signed = sign(expert, slide, comment="Rings.")

    def first_version():
        path = f"slides/{slide['id']}/report"
        fhir = technician.read(f"{path}/fhir/", version=1)
        cells = technician.rows(f"{path}/cells/", version=1)
        return reports_of(technician, slide)["signed"][-1], fhir["contained"], cells

    before = first_version()
    assert before[0] == signed
    rules = {"assay": "thick", "values": {"white_cells_per_ul": 5000}}
    member(site, "admin").put(f"sites/{site['id']}/rules/", json=rules)
    assert expert.rows("queue/") == []

    save(expert, *(changed(label, verdict="rejected") for label in labels))
    plant_field(plant_session(slide), planted_model(), white_cell=1900)
    assert first_version() == before
    [waiting] = expert.rows("queue/")
    assert (waiting["result"]["call"], waiting["result"]["is_outdated"]) == ("positive", True)

    assert "needs a reason" in error_of(try_signing(expert, slide), 400)["message"]
    sign(expert, slide, amendment_reason="Stain deposit.")
    assert first_version() == before
    shown = technician.read(f"slides/{slide['id']}/")["result"]
    assert (shown["status"], shown["call"], shown["is_outdated"]) == ("amended", "negative", False)
    old_pdf = technician.get(f"slides/{slide['id']}/report/pdf/?version=1").content
    assert "A later version replaces this report" in text_of(old_pdf)
    assert expert.rows("queue/") == []
    assert [row.signed for row in slides_touched_by(used)] == [True]


def test_the_queue_puts_severe_cases_first(technician, expert, site):
    calibrated = planted_model(calibration=CALIBRATION)
    plant_slide(expert, site, "negative", calibrated, white_cell=2000)
    plant_slide(expert, site, "few", parasite=2, white_cell=200)
    plant_slide(expert, site, "may be severe", parasite=700, white_cell=10)
    plant_slide(expert, site, "severe", calibrated, parasite=700, white_cell=10)
    expert.add_slide(site, "empty")
    queue = [row["accession_number"] for row in expert.rows("queue/")]
    assert queue == ["severe", "may be severe", "few", "negative"]
    assert technician.rows("queue/") == []
