import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from backend.labels.carrying import fit_points
from backend.labels.current import CurrentLabel, current_labels, labels_of_findings, training_labels
from backend.slides.models import Field
from hemolux.assays import get_assay
from tests.support.api_client import new_id
from tests.support.labelling import changed, mark, new_label, save, verdict_on
from tests.support.service import add_model, error_of, member, run_jobs, smear


@pytest.fixture
def field(technician, site):
    technician.upload(site, {"a.png": smear()})
    run_jobs()
    return technician.rows("fields/")[0]


@pytest.fixture
def first(site):
    return member(site, "expert", "first")


@pytest.fixture
def second(site):
    return member(site, "expert", "second")


def labelling(client, field):
    return client.read(f"fields/{field['id']}/labelling/")


def current():
    [labels] = current_labels(Field.objects.all()).values()
    return labels


def test_changes_and_deletion_are_versions_and_repeats_add_none(field, first, second):
    label = new_label(field)
    moved = changed(label, x=7, species="vivax", stage="gametocyte")
    assert save(first, label) == ["saved"]
    assert save(second, moved) == ["saved"]
    assert save(first, label, label) == ["saved"] * 2
    assert [(row["x"], row["author"]) for row in first.rows("labels/")] == [(7, "second")]
    columns = labelling(first, field)["columns"]
    assert (columns["version"], columns["species"]) == ([moved["version"]], ["vivax"])

    save(first, changed(moved, deleted=True))
    assert first.rows("labels/") == labelling(first, field)["columns"]["id"] == []
    assert first.read(f"fields/{field['id']}/")["label_count"] == 0
    history = first.rows("labels/", id=label["id"], history=True)
    assert [(row["x"], row["deleted"]) for row in history] == [(5, False), (7, False), (7, True)]


def test_a_chain_made_offline_overwrites_nothing_until_someone_resolves_it(field, first, second):
    label = new_label(field)
    save(first, label)
    theirs = changed(label, x=20)
    save(second, theirs)
    offline = changed(label, x=30)
    deletion = changed(offline, deleted=True)
    assert save(first, offline, deletion) == ["conflict"] * 2

    listing = labelling(second, field)
    assert listing["columns"]["id"] == []
    sides = [(side["author"], side["x"], side["deleted"]) for side in listing["conflicts"]]
    assert sides == [("second", 20, False), ("first", 30, True)]
    assert [label.verdict for label in current()] == ["unsure"]

    assert save(second, changed(theirs, bases=[theirs["version"], deletion["version"]])) == [
        "saved"
    ]
    assert labelling(first, field)["conflicts"] == []
    assert [(label.verdict, label.x) for label in current()] == [("confirmed", 20)]


def test_verdicts_on_one_finding_merge_if_equal_and_conflict_if_not(field, first, second):
    agreed, disputed, undone = first.rows("findings/", min_score=0)[:3]
    mistake = verdict_on(undone)
    save(first, verdict_on(agreed), verdict_on(disputed), mistake, changed(mistake, deleted=True))
    theirs = [verdict_on(agreed), verdict_on(disputed, "rejected"), verdict_on(undone, "artefact")]
    assert save(second, *theirs) == ["saved", "conflict", "saved"]
    assert sorted(label.verdict for label in current()) == ["artefact", "confirmed", "unsure"]


@pytest.mark.parametrize("who", [0, 1])
def test_undoing_a_verdict_does_not_take_back_a_colleagues_equal_one(field, first, second, who):
    finding = first.rows("findings/")[0]
    given = [(first, verdict_on(finding)), (second, verdict_on(finding))]
    assert [save(*each) for each in given] == [["saved"]] * 2
    expert, verdict = given[who]
    assert save(expert, changed(verdict, deleted=True)) == ["conflict"]
    assert [side["deleted"] for side in labelling(first, field)["conflicts"]] == [False, True]


def test_changes_are_never_saved_under_another_users_login(field, first, second):
    batch = {"author": first.read("auth/me/")["id"], "labels": [new_label(field)]}
    error_of(second.post("labels/", json=batch), 401)
    first.create("labels/", **batch)
    assert [row["author"] for row in first.rows("labels/", history=True)] == ["first"]


def test_an_object_that_two_people_labelled_trains_once(field, first, second):
    save(first, new_label(field, x=10), new_label(field, x=14), new_label(field, x=40))
    save(second, new_label(field, x=11, species="vivax"), new_label(field, x=50))
    save(second, new_label(field, "white_cell", x=40))
    given = training_labels(current(), get_assay("thick"), ["parasite", "white_cell"])
    assert [label.x for label in given] == [14, 40, 11, 50, 40]


def test_verdicts_apply_to_another_models_findings(site, field, first):
    before = first.rows("findings/")
    save(first, verdict_on(before[0], "rejected"), verdict_on(before[1]))
    labels = first.rows("labels/")
    manager = member(site, "model_manager")
    manager.create(f"slides/{field['slide']}/analyse/", model=add_model(manager, "other")["id"])
    run_jobs()

    after = {finding["id"]: finding for finding in first.rows("findings/", min_score=0)}
    assert before[0]["id"] not in after
    verdicts = first.read(f"slides/{field['slide']}/verdicts/")
    places = {each["label"]: after[each["finding"]]["x"] for each in verdicts}
    assert places == {finding["id"]: finding["x"] for finding in before[:2]}
    assert first.rows("labels/") == labels


def test_a_bad_change_is_refused_alone(technician, field, first):
    error_of(technician.post("labels/", json={"labels": [new_label(field)]}), 403)
    faults = [{"x": -1}, {"y": None}, {"width": 3}, {"class_name": "parasit"}, {"species": "x"}]
    labels = [*(new_label(field, **fault) for fault in faults), new_label(field)]
    results = first.create("labels/", labels=labels)["results"]
    assert [result["status"] for result in results] == ["refused"] * 5 + ["saved"]
    assert "outside" in results[0]["message"]
    assert "parasite" in results[3]["message"]
    assert len(first.rows("labels/")) == 1


def test_a_batch_makes_no_query_for_each_change(field, first):
    def queries(count):
        labels = [new_label(field) for _ in range(count)]
        save(first, *labels)
        with CaptureQueriesContext(connection) as made:
            save(first, *(changed(label, x=9) for label in labels))
            labelling(first, field)
        return len(made)

    assert queries(2) == queries(30)


def test_only_confirmed_labels_train_as_positives(field, first):
    verdicts = ("confirmed", "rejected", "artefact", "unsure")
    labels = [new_label(field, x=x, verdict=verdict) for x, verdict in enumerate(verdicts)]
    save(first, *labels, new_label(field, "white_cell"))
    given = training_labels(current(), get_assay("thick"), ["parasite"])
    assert [(label.class_name, label.x) for label in given] == [("parasite", 0), ("unsure", 3)]


def test_an_uploaded_file_is_no_experts_word(technician, site):
    technician.upload(site, {"a.png": smear(), "labels.csv": b"file,class,x,y\na.png,unsure,5,6"})
    run_jobs()
    assert [(label.verdict, label.by_expert) for label in current()] == [("unsure", False)]


def test_a_repeated_mark_does_not_undo_a_later_one(field, first, second):
    done = [mark(field, "complete", class_name=name) for name in ("parasite", "white_cell")]
    save(first, marks=done)
    save(second, marks=[mark(field, "incomplete", class_name="parasite")])
    assert save(first, marks=done) == ["saved"] * 2
    assert labelling(first, field)["complete_classes"] == ["white_cell"]
    assert [row["author"] for row in first.rows("marks/")] == ["first", "first", "second"]


def test_overlapping_searched_areas_count_once(field, first):
    width, height = field["capture"]["width"], field["capture"]["height"]
    left = {"x": width / 4, "y": height / 2, "width": width / 2, "height": height}
    top = {"x": width / 2, "y": height / 4, "width": width, "height": height / 2}
    save(first, marks=[mark(field, "searched", **area) for area in (left, top)])
    [marks] = first.read(f"slides/{field['slide']}/marks/")
    assert marks["searched_share"] == 0.75


def test_a_retired_class_keeps_its_labels(site, field, first, technician):
    where = {"site": site["id"], "assay": "thick"}
    added = {**where, "kind": "class", "name": "Micro filaria", "retired": False}
    error_of(technician.post("label-classes/", json=added), 403)
    first.create("label-classes/", **added)
    first.create("label-classes/", **{**added, "retired": True})
    assert save(first, new_label(field, "micro_filaria")) == ["saved"]
    assert first.read("label-classes/", **where)[-1] == {
        "kind": "class",
        "name": "micro_filaria",
        "built_in": False,
        "retired": True,
    }
    assert first.delete("label-classes/").status_code == 405


@pytest.mark.parametrize("count", [2, 3, 6])
@pytest.mark.parametrize("is_mirrored", [False, True])
def test_matched_points_give_a_planted_transform(count, is_mirrored):
    linear = (
        0.25 * np.array([[0.8, -0.6], [0.6, 0.8]]) * (1, -1 if is_mirrored and count > 2 else 1)
    )
    source = np.array([(0, 0), (900, 50), (100, 800), (700, 700), (300, 200), (50, 400.0)])[:count]
    fitted = fit_points(source, source @ linear.T + (30, 40))
    np.testing.assert_allclose(fitted, np.column_stack([linear, (30, 40)]), atol=1e-9)


def test_labels_carry_over_once_through_matched_points(technician, site, field, first):
    slide = technician.upload(site, {"40x.png": smear(1)})
    run_jobs()
    [source] = first.rows("fields/", slide=slide["id"])
    box = new_label(source, x=200, y=100, width=40, height=20, species="ovale")
    save(first, box, new_label(source, x=4, y=4), new_label(source, verdict="rejected"))
    pairs = [(100, 0), (300, 40), (100, 200)]
    points = [{"source_x": x, "source_y": y, "x": x / 4 - 10, "y": y / 4} for x, y in pairs]
    path, request = (
        f"fields/{field['id']}/carry-labels/",
        {"source": source["id"], "points": points},
    )

    preview = first.create(path, **request, preview=True)
    assert (preview["scale"], preview["outside_count"]) == (pytest.approx(0.25), 1)
    assert first.rows("labels/", field=field["id"]) == []
    wrong = [*points, {"source_x": 300, "source_y": 200, "x": 200, "y": 200}]
    error_of(first.post(path, json={**request, "points": wrong, "preview": False}), 400)
    first.create(path, **request, preview=False)
    assert first.create(path, **request, preview=False)["existing_count"] == 1
    [label] = first.rows("labels/", field=field["id"])
    assert [label[name] for name in ("x", "y", "width", "height")] == pytest.approx([40, 25, 10, 5])
    assert (label["species"], label["source"]) == ("ovale", "carried")


def test_a_colliding_id_leaks_and_overwrites_nothing(field, first, outsider, other_site):
    label = new_label(field)
    save(first, label)
    outsider.upload(other_site, {"a.png": smear()})
    run_jobs()
    [theirs] = outsider.rows("fields/")
    attempts = [
        changed(label, field=theirs["id"]),
        {**label, "id": new_id(), "field": theirs["id"]},
    ]
    saved = outsider.create("labels/", labels=attempts)
    assert ([result["status"] for result in saved["results"]], saved["labels"]) == (
        ["refused"] * 2,
        [],
    )
    assert [row["version"] for row in first.rows("labels/", history=True)] == [label["version"]]
    error_of(outsider.post("labels/", json={"labels": [new_label(field)]}), 404)


def test_a_label_speaks_for_one_finding_and_a_rejection_only_for_its_class():
    def box(class_name, x, verdict="confirmed", side=40):
        return CurrentLabel(
            new_id(), "", class_name, verdict, "", "", x, 0, side, side, None, False, True
        )

    labels = [box("parasite", 3), box("white_cell", 100, "rejected"), box("parasite", 240)]
    findings = [
        box("parasite", 10),
        box("parasite", 0),
        box("parasite", 100),
        box("white_cell", 200, side=100),
    ]
    assert labels_of_findings(findings, labels) == [None, labels[0], None, None]
