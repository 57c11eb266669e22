"""Choosing fields, splitting them and freezing them."""

from datetime import UTC, datetime
from types import SimpleNamespace

import numpy as np
import pytest

from backend.registry.frozen import entries_of, labelled_fields
from backend.registry.models import Dataset
from backend.registry.selection import Criteria
from backend.registry.splitting import assign_splits
from backend.slides.models import Session, Slide
from tests.support.api_client import new_id
from tests.support.labelling import changed, new_label, save
from tests.support.service import encoded, error_of, member, tiff
from tests.support.training import freeze, store_fields


@pytest.fixture
def manager(site):
    return member(site, "admin")


def labelled(client, site, name, rows=("a.png,parasite,",), *, image=None, **details):
    """A stored slide with pixels of its own. Each row is "file,class,slide"."""
    rng = np.random.default_rng(list(name.encode()))
    table = "\n".join(["file,class,slide,x,y", *(f"{row},9,9" for row in rows)])
    files = {
        row.partition(",")[0]: image or encoded(rng.integers(0, 256, (40, 60, 3), np.uint8))
        for row in rows
    }
    files["labels.csv"] = table.encode()
    slide = client.upload(site, files, accession_number=name, **details)
    store_fields()
    return slide["id"]


def preview(client, assay="thick", **criteria):
    return client.create("datasets/preview/", assay=assay, **criteria)


def frozen(dataset):
    return entries_of(Dataset.objects.get(id=dataset["id"]))


def test_later_edits_change_no_frozen_dataset(site, manager):
    slides = [labelled(manager, site, name) for name in "ABC"]
    first = freeze(manager)
    assert [(it["split"], it["label_counts"]) for it in first["balance"]] == [
        (split, {"parasite": 1}) for split in ("train", "validation", "test")
    ]
    assert freeze(manager, "Again")["sha256"] == first["sha256"]
    before = [field.labels for field in labelled_fields(frozen(first))]

    [field] = manager.rows("fields/", slide=slides[0])
    save(manager, new_label(field, x=30, y=20))
    assert manager.read(f"datasets/{first['id']}/") == first
    assert [field.labels for field in labelled_fields(frozen(first))] == before
    assert freeze(manager, "Edited")["sha256"] != first["sha256"]


def test_fields_are_chosen_by_site_microscope_day_and_label_state(site, other_site, manager):
    bench = manager.create("microscopes/", site=site["id"], name="Bench")["id"]
    labelled(manager, site, "on the bench", microscope=bench)
    early, disputed, withdrawn = (labelled(manager, site, name) for name in "EDW")
    labelled(member(site, "technician"), site, "from a technician")
    labelled(member(other_site, "admin", username="admin"), other_site, "elsewhere")
    labelled(manager, site, "simulated", optics={"simulated": True})
    Session.objects.filter(slide=early).update(created_at=datetime(2020, 5, 1, 23, tzinfo=UTC))
    Slide.objects.filter(id=withdrawn).update(withdrawn_at=datetime.now(UTC))
    label = new_label(manager.rows("fields/", slide=disputed)[0], x=30)
    save(manager, label, changed(label, x=31))
    save(member(site, "expert"), changed(label, x=32))

    assert preview(manager)["left_out"] == {"simulated": 1}
    for criteria, count in [
        ({}, 5),
        ({"mix_in_simulated": True}, 6),
        ({"sites": [other_site["id"]]}, 1),
        ({"microscopes": [bench]}, 1),
        ({"first_day": "2020-05-01", "last_day": "2020-05-01"}, 1),
        ({"first_day": "2020-05-02"}, 4),
        ({"label_state": "settled"}, 4),
        ({"label_state": "expert"}, 3),
    ]:
        assert preview(manager, **criteria)["field_count"] == count, criteria


def test_a_patient_a_slide_and_a_picture_stay_in_one_split(site, manager):
    copy = encoded(np.full((40, 60, 3), 99, np.uint8))
    together = [
        [labelled(manager, site, name) for name in ("first visit", "second visit")],
        [labelled(manager, site, name) for name in ("x-1", "X-1")],
        [labelled(manager, site, it, [f"{it}.png,parasite,"], image=copy) for it in ("a", "copy")],
    ]
    Slide.objects.filter(id__in=together[0]).update(patient_code="P7")
    split_of = {str(it.field.session.slide_id): it.split for it in frozen(freeze(manager))}
    splits = [{split_of[slide] for slide in pair} for pair in together]
    assert sorted(map(sorted, splits)) == [["test"], ["train"], ["validation"]]


def test_a_held_out_microscope_is_only_tested_on(site, manager):
    new, idle = (manager.create("microscopes/", site=site["id"], name=n)["id"] for n in "NI")
    for name in "AB":
        labelled(manager, site, name)
        labelled(manager, site, f"new {name}", microscope=new)
    entries = frozen(freeze(manager, held_out_microscope=new))
    assert all((it.split == "test") == bool(it.microscope_id) for it in entries)
    assert "None of the chosen" in preview(manager, held_out_microscope=idle)["refusal"]


def test_test_slides_stay_test_slides_as_data_grow():
    def tested(count):
        entries = [SimpleNamespace(links=[f"{n}"], microscope_id=None) for n in range(count)]
        assign_splits(entries, Criteria("thick"), lambda entry: True)
        return {entry.links[0] for entry in entries if entry.split == "test"}

    assert len(tested(200)) == 40
    assert len(tested(200) & tested(400)) >= 34


def test_what_is_plain_is_refused_at_once(site, manager):
    pair = [labelled(manager, site, name) for name in "AB"]
    healthy = labelled(manager, site, "H", ["a.png,uninfected,"], assay="thin")
    white_cells = labelled(manager, site, "W", ["a.png,white_cell,"])
    for slides, assay, cause in [
        (pair, "thick", "Too few slides"),
        ([healthy], "thin", "only one class, uninfected"),
        ([*pair, white_cells], "thick", "No chosen field is fully labelled"),
    ]:
        body = {"title": "No", "assay": assay, "slides": slides}
        message = error_of(manager.post("datasets/", json=body), 400)["message"]
        assert cause in message
        assert preview(manager, assay, slides=slides)["refusal"] == message
    for criteria, name in [
        ({"slides": [healthy]}, "slides"),
        ({"first_day": "2024-02-02", "last_day": "2024-02-01"}, "last_day"),
        ({"test_share": 0.9}, "test_share"),
    ]:
        refused = manager.post("datasets/preview/", json={"assay": "thick", **criteria})
        assert error_of(refused, 400)["fields"].keys() == {name}
    assert manager.rows("datasets/") == []


def test_only_like_fields_that_are_fully_labelled_are_taken(site, manager):
    rows = [f"{n}.png,{name},{n}" for n in range(3) for name in ("parasite", "white_cell")]
    labelled(manager, site, "both", rows)
    labelled(manager, site, "partial")
    labelled(manager, site, "stack", ["s.tif,parasite,"], image=tiff(np.ones((5, 20, 20), "u2")))
    assert preview(manager)["left_out"] == {"not fully labelled for every class": 2}
    parasites = preview(manager, classes=["parasite"])
    assert parasites["light_counts"] == {"a colour photograph": 4, "a stack of 5 frames": 1}
    assert parasites["left_out"] == {"not a colour photograph": 1}
    fields = labelled_fields(frozen(freeze(manager, classes=["parasite"])))
    assert [[label.class_name for label in field.labels] for field in fields] == [["parasite"]] * 4


def test_freezing_needs_the_role_and_takes_nothing_of_another_site(site, technician, outsider):
    slides = [labelled(technician, site, name) for name in "ABC"]
    error_of(technician.post("datasets/", json={"title": "No", "assay": "thick"}), 403)
    assert preview(outsider)["field_count"] == 0
    for criteria in ({"slides": slides}, {"sites": [site["id"]]}, {"microscopes": [new_id()]}):
        error_of(outsider.post("datasets/preview/", json={"assay": "thick", **criteria}), 404)


def test_a_dataset_names_nothing_of_another_site(site, manager, outsider):
    bench = manager.create("microscopes/", site=site["id"], name="Bench")["id"]
    slides = [labelled(manager, site, name, microscope=bench) for name in "ABC"]
    dataset = freeze(manager, sites=[site["id"]], microscopes=[bench], slides=slides)
    assert (dataset["criteria"]["microscopes"], dataset["criteria"]["slide_count"]) == ([bench], 3)
    theirs = outsider.get(f"datasets/{dataset['id']}/").text
    assert not any(id in theirs for id in (site["id"], bench, *slides))
