import numpy as np
import pytest

from backend.labels.models import Label
from backend.slides.models import Session
from tests.support.drawn_smears import draw_smear
from tests.support.labelling import changed, new_label, save, verdict_on
from tests.support.planted_slides import (
    CALIBRATION,
    judge,
    plant_field,
    plant_session,
    plant_slide,
    planted_model,
    reports_of,
    result_of,
    values_of,
)
from tests.support.service import encoded, error_of, member, run_jobs, smear


def measure(client, slide, **values):
    return client.put(f"slides/{slide['id']}/measurements/", json={"values": values})


def test_verdicts_turn_candidates_into_the_worked_example(expert, site):
    slide = plant_slide(expert, site, parasite=152, white_cell=213)
    result = result_of(expert, slide)
    assert (result["call"], values_of(result)) == ("needs_review", {"unreviewed": 152})

    judge(expert, slide, "rejected", "artefact", "confirmed")
    result = result_of(expert, slide)
    density = result["lines"][0]
    assert (result["call"], density["amount"]) == ("positive", "5,634\u00a0/µL")
    assert density["interval"][0] < 5634 < density["interval"][1]
    assert "8,000 assumed" in density["basis"]
    cells = expert.rows(f"slides/{slide['id']}/report/cells/", classes="parasite")
    assert [cell["is_reviewed"] for cell in cells] == [True] * 150
    assert expert.read(f"slides/{slide['id']}/report/cells/")["count"] == 150 + 213

    measure(expert, slide, white_cells_per_ul=4000)
    assert values_of(result_of(expert, slide))["parasites_per_ul"] == pytest.approx(2817, abs=1)


def test_a_parasite_counts_once_however_many_label_it(expert, technician, site):
    slide = technician.upload(site, {"a.png": smear()})
    run_jobs()
    found = expert.rows("findings/", class_name="parasite")[0]
    drawn = ({"id": found["field"]}, "parasite", found["x"] + 1, found["y"])
    save(expert, verdict_on(found), new_label(*drawn))
    save(member(site, "expert", "second"), new_label(*drawn))
    cells = expert.rows(f"slides/{slide['id']}/report/cells/", classes="parasite")
    assert sum(cell["is_reviewed"] for cell in cells) == 1


def test_a_thin_film_gives_its_own_lines(expert, site):
    model = planted_model("thin", ("uninfected", "infected"))
    slide = plant_slide(expert, site, model=model, infected=12, examined={"cells": 5000})
    judge(expert, slide, "confirmed", class_name="infected")
    values = values_of(result_of(expert, slide))
    assert (values["parasitaemia"], values["parasites_per_ul"]) == pytest.approx((0.24, 12_000))


def test_a_labels_file_confirms_nothing_until_an_expert_accepts_it(expert, site):
    labels = b"file,class,x,y\na.png,parasite,9,9\n"
    slide = expert.upload(site, {"a.png": smear(), "labels.csv": labels})
    run_jobs()
    assert result_of(expert, slide)["call"] == "needs_review"
    assert set(expert.read(f"slides/{slide['id']}/gallery/")["counts"]) == {"unreviewed"}
    [imported] = expert.rows("labels/", slide=slide["id"])
    save(expert, changed(imported))
    assert result_of(expert, slide)["call"] == "positive"


def test_an_imported_parasite_stands_in_the_way_of_a_negative(expert, site):
    slide, model = expert.add_slide(site), planted_model(calibration=CALIBRATION)
    field = plant_field(plant_session(slide), model, white_cell=2000)
    place = {"field_id": field["id"], "x": 5, "y": 5, "author_id": expert.me["id"]}
    Label.objects.create(class_name="white_cell", source="imported", **place)
    assert result_of(expert, slide)["call"] == "negative"
    Label.objects.create(class_name="parasite", source="imported", **place)
    assert reports_of(expert, slide)["to_sign"]["content"]["result"]["call"] == "needs_review"


@pytest.mark.parametrize(
    ("first", "second", "call"),
    [
        ({"class_name": "white_cell"}, {}, "positive"),
        ({"verdict": "rejected"}, {"verdict": "unsure"}, "needs_review"),
    ],
)
def test_a_label_on_shared_ground_is_not_lost_to_a_milder_one(expert, site, first, second, call):
    slide, model = expert.add_slide(site), planted_model(calibration=CALIBRATION)
    session = plant_session(slide)
    left = plant_field(session, model, stage_um=(0, 0), white_cell=2000)
    right = plant_field(session, model, stage_um=(500, 0))
    for field, x, said in (left, 700, first), (right, 206, second):
        content = {"class_name": "parasite", "x": x, "y": 5, **said}
        Label.objects.create(field_id=field["id"], author_id=expert.me["id"], **content)
    assert result_of(expert, slide)["call"] == call


def test_a_count_by_eye_is_asked_for_and_lapses_with_its_fields(technician, site):
    model = planted_model(classes=["parasite"])
    slide = plant_slide(technician, site, model=model)
    assert result_of(technician, slide)["asks"] == ["white_cells"]
    measure(technician, slide, white_cells=300, white_cells_per_ul=6000)
    coverage = result_of(technician, slide)["coverage"]
    assert (coverage["examined"], coverage["needed"]) == (300, 2000)

    plant_field(plant_session(slide), model)
    reports = reports_of(technician, slide)
    assert reports["provisional"]["content"]["result"]["asks"] == ["white_cells"]
    kept = {each["name"]: each["value"] for each in reports["measurements"] if each["value"]}
    assert kept == {"white_cells_per_ul": 6000}


def test_a_count_in_the_wrong_unit_is_refused(technician, site):
    slide = plant_slide(technician, site)
    message = error_of(measure(technician, slide, white_cells_per_ul=7.5), 400)["message"]
    assert "White cells per µL. It must be 100 or more" in message
    error_of(measure(technician, slide, height=170), 400)


def test_only_a_finished_slide_under_a_calibration_that_applies_is_negative(technician, site):
    def call(number, **calibration):
        model = planted_model(calibration=CALIBRATION | calibration)
        slide = plant_slide(technician, site, number, model, parasite=2, white_cell=2000)
        return slide, technician.read(f"slides/{slide['id']}/")["result"]["call"]

    assert call("1", simulated=True)[1] == "needs_review"
    slide, real = call("2")
    assert real == "negative"
    Session.objects.filter(slide=slide["id"]).update(is_open=True)
    assert technician.read(f"slides/{slide['id']}/")["result"]["call"] == "insufficient"


def test_a_sites_rules_are_its_admins_to_set(technician, site):
    slide = plant_slide(
        technician, site, model=planted_model(calibration=CALIBRATION), white_cell=900
    )
    assert technician.rows("slides/")[0]["result"]["call"] == "insufficient"
    path = f"sites/{site['id']}/rules/"
    rules = {"assay": "thick", "values": {"white_cells_for_negative": 800}}
    error_of(technician.put(path, json=rules), 403)
    assert member(site, "admin").put(path, json=rules).status_code == 200
    assert technician.read(f"slides/{slide['id']}/")["result"]["call"] == "negative"


def test_shared_ground_counts_once_and_takes_a_verdict_from_either_field(expert, site):
    slide, model = expert.add_slide(site), planted_model()
    session = plant_session(slide)
    plant_field(session, model, stage_um=(0, 0), parasite=[(100, 50), (700, 50)])
    second = plant_field(session, model, stage_um=(500, 0), parasite=[(200, 50), (900, 50)])
    plant_field(session, model, stage_um=(0, 2), parasite=[(100, 48), (700, 48)])
    content = reports_of(expert, slide)["provisional"]["content"]
    assert values_of(content["result"]) == {"unreviewed": 3}
    assert [field["name"] for field in content["left_out"]] == ["3.jpg"]

    [shared] = [row for row in expert.rows("findings/", field=second["id"]) if row["x"] == 200]
    save(expert, verdict_on(shared))
    assert values_of(result_of(expert, slide)) == {"parasites_confirmed": 1, "unreviewed": 2}
    others = [row for row in expert.rows("findings/", slide=slide["id"]) if row != shared]
    save(expert, *map(verdict_on, others))
    assert values_of(result_of(expert, slide)) == {"parasites_confirmed": 3}


def test_a_rejected_field_does_not_count_but_hides_no_confirmed_parasite(expert, site):
    slide = plant_slide(expert, site, white_cell=2000)
    blurred = plant_field(plant_session(slide), planted_model(), faults=["Refocus."])
    content = reports_of(expert, slide)["to_sign"]["content"]
    assert content["result"]["call"] == "negative"
    assert content["left_out"][0]["why"] == ["Refocus."]
    assert "Fields that do not count: 1." in content["field_sentences"]

    Label.objects.create(
        field_id=blurred["id"], class_name="parasite", x=5, y=5, author_id=expert.me["id"]
    )
    assert result_of(expert, slide)["call"] == "positive"


def test_a_photograph_taken_twice_counts_once(technician, site):
    pixels, _ = draw_smear(0, height=800, width=800)
    files = {"a.png": encoded(pixels), "b.jpg": encoded(np.rot90(pixels, 2), "JPEG", quality=95)}
    slide = technician.upload(site, files)
    run_jobs()
    content = reports_of(technician, slide)["provisional"]["content"]
    assert "same place as a.png" in content["left_out"][0]["why"][0]
    first = technician.rows("fields/", slide=slide["id"])[0]
    assert values_of(content["result"])["unreviewed"] == first["analysis"]["finding_count"]


def test_the_two_real_photographs_of_one_field_count_once(technician, site, data_dir):
    paths = sorted((data_dir / "iml-thin-smear").rglob("PA17169[78].*"))
    files = {path.name: path.read_bytes() for path in paths if path.suffix.lower() == ".jpg"}
    slide = technician.upload(site, files, assay="thin")
    run_jobs()
    content = reports_of(technician, slide)["provisional"]["content"]
    cells = [row["analysis"]["examined"]["cells"] for row in technician.rows("fields/")]
    assert len(cells) == 2
    assert content["result"]["coverage"]["examined"] == pytest.approx(cells[0], rel=0.1)
