import pytest

from tests.support.api_client import new_id
from tests.support.service import error_of, member, run_jobs, smear


@pytest.fixture
def label(technician, site):
    technician.upload(site, {"a.png": smear()})
    run_jobs()
    field = technician.rows("fields/")[0]["id"]
    return {"id": new_id(), "version": 1, "field": field, "class_name": "parasite", "x": 5, "y": 6}


def test_changes_and_deletion_are_versions(site, label):
    first, second = member(site, "expert", "first"), member(site, "expert", "second")
    first.create("labels/", **label)
    assert first.post("labels/", json=label).status_code == 200
    second.create("labels/", **{**label, "version": 2, "x": 7})
    assert [(row["x"], row["author"]) for row in first.rows("labels/")] == [(7, "second")]

    error_of(first.post("labels/", json={**label, "version": 2, "x": 8}), 409)
    first.create("labels/", **{**label, "version": 3, "deleted": True})
    assert first.rows("labels/") == []
    assert first.read(f"fields/{label['field']}/")["label_count"] == 0
    history = first.rows("labels/", history=True)
    assert [(row["x"], row["deleted"]) for row in history] == [(5, False), (7, False), (5, True)]


def test_only_experts_label_and_only_inside_the_image(technician, site, label):
    error_of(technician.post("labels/", json=label), 403)
    expert = member(site, "expert")
    assert "outside" in error_of(expert.post("labels/", json={**label, "x": -1}), 400)["message"]
    for change in ({"y": None}, {"x": "nan"}, {"width": 3}):
        error_of(expert.post("labels/", json={**label, **change}), 400)
    assert expert.rows("labels/") == []


def test_a_class_that_the_assay_lacks_can_only_be_deleted(technician, site):
    technician.upload(site, {"a.png": smear(), "labels.csv": b"file,class,x,y\na.png,parasit,5,6"})
    run_jobs()
    expert = member(site, "expert")
    [imported] = expert.rows("labels/")
    change = {**imported, "version": 2}
    assert "parasite" in error_of(expert.post("labels/", json=change), 400)["fields"]["class_name"]
    expert.create("labels/", **{**change, "deleted": True})
    assert expert.rows("labels/") == []
