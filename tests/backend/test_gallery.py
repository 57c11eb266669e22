import pytest

from backend.analysis.models import Analysis, Crop, Finding
from backend.labels.models import Label
from backend.slides.models import Field
from tests.support.labelling import changed, new_label, save, verdict_on
from tests.support.service import member, run_jobs, smear


@pytest.fixture
def expert(site):
    return member(site, "expert")


@pytest.fixture
def slide(expert, site):
    """Its findings lie 0.2 and 0.02 above the threshold, and 0.01 and 0.1 below it."""
    slide = expert.upload(site, {"a.png": smear()})
    run_jobs()
    analysis = Analysis.objects.get()
    analysis.findings.all().delete()
    planted = [("parasite", 0.2), ("parasite", 0.02), ("parasite", -0.01), ("parasite", -0.1)]
    for place, (name, lead) in enumerate([*planted, ("white_cell", 0.1)], 1):
        score = analysis.model.threshold + lead
        analysis.findings.create(
            class_name=name, x=50 * place, y=40, width=20, height=20, score=score
        )
    return slide


def gallery(client, slide, **query):
    return client.read(f"slides/{slide['id']}/gallery/", **query)


def places(client, slide, **query):
    return [cell["finding"]["x"] for cell in gallery(client, slide, **query)["cells"]]


def test_findings_come_by_score_or_by_doubt(expert, slide):
    assert places(expert, slide) == [50, 100]
    assert places(expert, slide, order="doubt", min_score=0) == [150, 100, 200, 50]
    assert places(expert, slide, classes="white_cell,parasite", offset=1) == [250, 100]


def test_each_cell_stands_as_its_label_says(expert, slide):
    best, second, faint, _ = (c["finding"] for c in gallery(expert, slide, min_score=0)["cells"])
    field = {"id": best["field"]}
    missed, accepted = new_label(field, x=300, y=300), verdict_on(best)
    near_faint = new_label(field, x=faint["x"] + 3, y=faint["y"])
    save(expert, accepted, verdict_on(second, class_name="white_cell"), missed, near_faint)
    assert gallery(expert, slide)["counts"] == {"accepted": 2, "rejected": 1, "added": 1}
    assert places(expert, slide, standing="accepted") == [50, 150]
    [added] = gallery(expert, slide, standing="added")["cells"]
    assert (added["finding"], added["label_id"]) == (None, missed["id"])

    save(expert, changed(accepted, verdict="artefact"), changed(accepted, verdict="rejected"))
    disputed = gallery(expert, slide, standing="unsure")
    assert [side["verdict"] for side in disputed["labels"]] == ["artefact", "rejected"]


def test_a_parasite_that_the_model_called_healthy_counts_as_added(expert, slide):
    [cell] = gallery(expert, slide, classes="white_cell")["cells"]
    save(expert, verdict_on(cell["finding"], class_name="parasite"))
    assert places(expert, slide, standing="added") == [250]


def test_a_technicians_labels_leave_a_finding_to_be_judged(expert, slide):
    save(expert, verdict_on(gallery(expert, slide)["cells"][0]["finding"]))
    Label.objects.update(by_expert=False)
    assert gallery(expert, slide)["counts"] == {"unreviewed": 2}


def test_a_finding_shows_the_microscopes_crop_until_its_pixels_arrive(expert, slide):
    finding = Finding.objects.get(x=50)
    Crop.objects.create(finding=finding, side_px=64, jpeg=b"as sent")
    assert expert.get(f"findings/{finding.id}/crop/").content.startswith(b"\xff\xd8")
    Field.objects.update(stored_at=None, capture=None)
    early = expert.get(f"findings/{finding.id}/crop/")
    assert (early.content, early.headers["Cache-Control"]) == (b"as sent", "no-store")
    assert places(expert, slide) == [50, 100]
