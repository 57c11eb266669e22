import numpy as np
import onnx.parser
import pytest

from backend.analysis.models import Analysis
from backend.analysis.results import record_result
from backend.jobs.models import Job
from hemolux.assays import get_assay, interface
from hemolux.fields import Finding
from hemolux.formats.model_file import Model
from hemolux.optics.capture import Capture
from tests.support.drawn_smears import draw_smear
from tests.support.service import add_model, encoded, error_of, member, run_jobs, smear

BLACK = encoded(np.zeros((400, 400, 3), np.uint8))


def summary(client, slide):
    row = client.read(f"slides/{slide['id']}/")
    return row["state"], row["finding_count"]


@pytest.fixture
def manager(site):
    return member(site, "model_manager")


@pytest.fixture
def nothing_is_found(manager, site):
    """Deploy a model whose threshold nothing passes, so that every analysed field is negative."""
    model = add_model(manager, "Strict", threshold=1.0)
    manager.create("deployments/", model=model["id"], site=site["id"])


def test_findings_are_the_librarys_own(technician, site):
    slide = technician.upload(site, {"a.png": smear()})
    run_jobs()
    assay = get_assay("thick")
    model, capture = Model.load(assay.starter_path), Capture.from_rgb(draw_smear(0)[0])
    [field] = technician.rows("fields/")
    for query, min_score in [({}, None), ({"min_score": 0}, field["analysis"]["min_score"])]:
        expected = assay.analyse(model, capture, min_score=min_score).findings
        found = technician.rows("findings/", field=field["id"], **query)
        assert expected
        assert {(f["x"], f["y"], f["score"]) for f in found} == {
            (f.x, f.y, f.score) for f in expected
        }
    count = len(technician.rows("findings/", slide=slide["id"]))
    assert summary(technician, slide) == ("analysed", count)
    assert field["analysis"]["model"]["threshold"] == model.manifest.threshold


@pytest.mark.usefixtures("nothing_is_found")
def test_a_slide_says_zero_only_when_all_of_it_was_searched(technician, site):
    files = {"a.png": smear(0), "b.png": smear(1)}
    slide = technician.add_slide(site)
    assert summary(technician, slide) == ("empty", None)
    session = technician.declare(slide, files)
    technician.send_files(session, {"a.png": files["a.png"]})
    run_jobs()
    assert [row["state"] for row in technician.rows("fields/")] == ["analysed", "pending"]
    assert summary(technician, slide) == ("uploading", None)
    technician.send_files(session, files)
    assert summary(technician, slide) == ("analysing", None)

    job = technician.rows("fields/")[1]["job"]
    technician.create(f"jobs/{job}/cancel/")
    assert technician.rows("fields/")[1]["reason"] == "Cancelled by technician."
    assert summary(technician, slide) == ("incomplete", None)
    technician.create(f"jobs/{job}/retry/")
    run_jobs()
    assert summary(technician, slide) == ("analysed", 0)

    technician.send_files(technician.declare(slide, files), files)
    assert summary(technician, slide) == ("analysing", None)
    run_jobs()
    assert technician.read(f"slides/{slide['id']}/")["analysed_field_count"] == 4


@pytest.mark.usefixtures("nothing_is_found")
@pytest.mark.parametrize(
    ("extra", "count"),
    [
        ({"b.png": BLACK}, "unsuitable_field_count"),
        ({"b.png": b"broken"}, "failed_field_count"),
        ({"more/b.png": BLACK, "more/setup.toml": b"pixel_size_um = ="}, "unusable_file_count"),
    ],
)
def test_one_bad_field_keeps_a_slide_from_being_negative(technician, site, extra, count):
    slide = technician.upload(site, {"a.png": smear(), **extra})
    run_jobs()
    assert summary(technician, slide) == ("incomplete", None)
    [row] = technician.rows("slides/", state="incomplete")
    assert row[count] > 0
    assert row["analysed_field_count"] == 1


def test_unsuitable_is_a_state_with_its_reason(technician, site):
    technician.upload(site, {"black.png": BLACK})
    run_jobs()
    [field] = technician.rows("fields/", state="unsuitable")
    assert field["analysis"]["faults"][0]["message"] in field["reason"]
    assert field["analysis"]["finding_count"] is None


def test_healthy_cells_are_kept_but_not_counted(technician, site):
    slide = technician.upload(site, {"a.png": smear()})
    run_jobs()
    analysis = Analysis.objects.get()
    analysis.findings.all().delete()
    Analysis.objects.update(outcome="pending")
    findings = tuple(Finding(name, 5, 5, 4, 4, 1.0) for name in ("parasite", "white_cell"))
    record_result(analysis, interface.Analysis(findings))
    assert summary(technician, slide) == ("analysed", 1)
    assert len(technician.rows("findings/")) == 2
    assert "white_cell" in technician.read("assays/")[0]["healthy_classes"]


def test_an_upload_without_images_is_no_negative(technician, site):
    slide = technician.upload(site, {"notes.txt": b"thick film"})
    run_jobs()
    assert summary(technician, slide) == ("incomplete", None)


def test_reanalysis_runs_once_per_model_and_keeps_labels(technician, manager, site):
    labels = b"file,class,x,y\na.png,parasite,9,9\n"
    slide = technician.upload(site, {"a.png": smear(), "labels.csv": labels})
    run_jobs()
    first, labels = summary(technician, slide), technician.rows("labels/")
    analyse = f"slides/{slide['id']}/analyse/"
    strict = add_model(manager, "Strict", threshold=1.0)["id"]
    error_of(technician.post(analyse, json={"model": strict}), 403)
    assert manager.create(analyse, model=strict)["state"] == "analysing"
    assert technician.rows("findings/") == []
    run_jobs()
    assert summary(technician, slide) == ("analysed", 0)

    technician.create(analyse)
    assert summary(technician, slide) == first
    assert Job.objects.filter(kind="analyse_field").count() == 2
    assert [row["is_current"] for row in technician.rows("analyses/")] == [False, True]
    assert technician.rows("labels/") == labels


def test_a_model_that_cannot_run_fails_the_field(technician, manager, site):
    takes_one_number = onnx.parser.parse_model(
        '<ir_version: 9, opset_import: ["" : 17]> '
        "g (float[1] pixels) => (float[1] maps) { maps = Relu(pixels) }"
    )
    broken = add_model(manager, "Broken", graphs={"detector": takes_one_number.SerializeToString()})
    manager.create("deployments/", model=broken["id"], site=site["id"])
    slide = technician.upload(site, {"a.png": smear()})
    run_jobs()
    [field] = technician.rows("fields/", state="failed")
    assert field["reason"]
    assert summary(technician, slide) == ("incomplete", None)


def test_slides_are_searched_ordered_and_paginated(technician, site):
    for number in ("KLA-100%", "kla-2", "GUL-3"):
        technician.add_slide(site, number)

    def numbers(**query):
        return [row["accession_number"] for row in technician.read("slides/", **query)["results"]]

    assert numbers(search="Kla") == ["kla-2", "KLA-100%"]
    assert numbers(search="%") == ["KLA-100%"]
    assert numbers(page_size=2, page=2) == ["KLA-100%"]
    assert numbers(ordering="accession_number")[0] == "GUL-3"
    assert numbers(simulated=True) == []
