from tests.support.planted_slides import plant_slide, reports_of, result_of, sign, try_signing
from tests.support.service import error_of, run_jobs, smear


def correct(client, slide, **wanted):
    return client.post(f"slides/{slide['id']}/correct/", json={"reason": "Misread.", **wanted})


def clashing(client):
    return sorted(row["accession_number"] for row in client.rows("slides/", clash=True))


def test_a_clash_keeps_both_and_blocks_signing_until_a_number_is_corrected(
    technician, expert, site, outsider, other_site
):
    first = plant_slide(technician, site, "a-1", white_cell=2000)
    second = plant_slide(technician, site, "A-1", white_cell=2000)
    assert not outsider.add_slide(other_site, "A-1")["clash"]
    assert clashing(technician) == ["A-1", "a-1"]
    for slide in first, second:
        assert "same accession number" in error_of(try_signing(expert, slide), 409)["message"]

    correct(technician, second, accession_number="A-7")
    assert clashing(technician) == []
    [change] = reports_of(expert, second)["changes"]
    recorded = [change[name] for name in ("before", "after", "author", "reason")]
    assert recorded == ["A-1", "A-7", "technician", "Misread."]
    # A device that is still sending under the old number finds the corrected slide.
    assert technician.create("slides/", **second)["accession_number"] == "A-7"
    sign(expert, first)


def test_two_slides_may_share_a_number_but_a_third_clashes_anew(technician, site):
    thick, thin = (technician.add_slide(site, "A-1", assay) for assay in ("thick", "thin"))
    assert [row["id"] for row in reports_of(technician, thick)["clashes"]] == [thin["id"]]
    technician.create(f"slides/{thick['id']}/share-number/", other=thin["id"], reason="One patient")
    assert clashing(technician) == []
    third = technician.add_slide(site, "A-1")
    assert len(clashing(technician)) == 3
    correct(technician, third, withdrawn=True)
    assert clashing(technician) == []


def test_a_signed_slide_is_corrected_by_an_expert_and_then_amended(technician, expert, site):
    slide = plant_slide(technician, site, white_cell=2000)
    sign(expert, slide)
    error_of(correct(technician, slide, accession_number="B-2"), 403)
    assert correct(expert, slide, accession_number="B-2").json()["result"]["is_outdated"]
    path = f"slides/{slide['id']}/report/fhir/"
    assert "may be another patient's" in expert.read(path)["conclusion"]
    sign(expert, slide, amendment_reason="Wrong number.")
    assert "another patient" not in expert.read(path)["conclusion"]
    numbers = [row["content"]["accession_number"] for row in reports_of(expert, slide)["signed"]]
    assert numbers == ["B-2", "A-1"]

    assert correct(expert, slide, withdrawn=True).json()["result"] is None
    assert expert.read(f"slides/{slide['id']}/report/fhir/")["status"] == "entered-in-error"


def test_fields_move_to_the_slide_that_they_belong_to(technician, site):
    wrong = technician.upload(site, {"a.png": smear(0)})
    right = technician.upload(site, {"b.png": smear(1)}, accession_number="A-2")
    files = {"again.png": smear(1), "c.png": smear(2)}
    session = technician.declare(wrong, files)
    move = {"session": session["id"], "to": right["id"], "reason": "Wrong page."}
    error_of(technician.post(f"slides/{wrong['id']}/move/", json=move), 409)
    technician.send_files(session, files)
    run_jobs()

    assert technician.create(f"slides/{wrong['id']}/move/", **move)["field_count"] == 1
    reports = reports_of(technician, right)
    content = reports["provisional"]["content"]
    assert content["field_sentences"][0] == "Fields counted: 2."
    assert [field["name"] for field in content["left_out"]] == ["again.png"]
    assert [change["kind"] for change in reports["changes"]] == ["moved_in"]


def test_findings_of_the_wrong_assay_stop_counting_at_once(technician, site):
    slide = technician.upload(site, {"a.png": smear()})
    run_jobs()
    assert correct(technician, slide, assay="thin").json()["state"] == "analysing"
    assert result_of(technician, slide)["lines"] == []
    run_jobs()
    [field] = technician.rows("fields/")
    assert technician.read(f"models/{field['analysis']['model']['id']}/")["assay"] == "thin"


def test_a_photo_sent_for_two_patients_is_pointed_out_on_both(technician, site):
    first = technician.upload(site, {"a.png": smear(0)})
    second = technician.upload(site, {"b.png": smear(1), "c.png": smear(0)}, accession_number="A-2")
    apart = technician.upload(site, {"a.png": smear(2)}, accession_number="A-3")
    run_jobs()

    def named(slide):
        return [other["accession_number"] for other in reports_of(technician, slide)["same_images"]]

    assert (named(first), named(second), named(apart)) == (["A-2"], [first["accession_number"]], [])
    assert "very same image" in technician.read(f"slides/{second['id']}/report/fhir/")["conclusion"]
    correct(technician, second, withdrawn=True)
    assert named(first) == []
