import json

import numpy as np
import pytest

from backend.accounts.models import Site, User
from backend.reviews.models import Item, Question
from backend.reviews.results import recheck_agreement
from backend.reviews.sampling import _mix, draw_slides
from backend.slides.models import Slide
from tests.support.blind import assert_blind, open_socket, start_blind_reading
from tests.support.labelling import changed, mark, new_label, save, verdict_on
from tests.support.server import Server
from tests.support.service import anonymous, error_of, member, run_jobs, smear, tiff


@pytest.fixture
def labeller(site):
    return member(site, "expert", "labeller")


@pytest.fixture
def reader(site):
    return member(site, "admin", "reader")


@pytest.fixture
def field(labeller, site):
    """With a rejected finding, and a parasite that the model missed."""
    labeller.upload(site, {"a.png": smear(1)})
    run_jobs()
    [field] = labeller.rows("fields/")
    save(
        labeller, verdict_on(labeller.rows("findings/")[0], "rejected"), new_label(field, x=2, y=2)
    )
    return field


def answer(client, reading, choose):
    questions = Question.objects.filter(reading=reading["id"])
    answers = [{"id": str(each.id), "answer": choose(each.item)} for each in questions]
    client.create(f"readings/{reading['id']}/answers/", answers=answers)
    client.create(f"readings/{reading['id']}/finish/")
    return client.read(f"samples/{reading['sample']}/results/")


def read_all(client, site, choose):
    sample = client.create("samples/", site=site["id"], assay="thick", size=500)
    return answer(client, client.create(f"samples/{sample['id']}/read/"), choose)


def test_a_blind_reader_is_refused_on_every_route_even_with_a_token(site, field, labeller, reader):
    script = anonymous()
    script.headers["Authorization"] = f"Bearer {reader.create('tokens/', name='script')['secret']}"
    reading = start_blind_reading(reader, site)
    assert_blind(reader, labeller)
    assert error_of(script.get("findings/"), 403)["code"] == "blind_reading"
    picture = reader.get(f"questions/{reading['questions'][0]['id']}/cell/")
    assert picture.headers["Content-Type"] == "image/jpeg"
    error_of(labeller.get(picture.request.url), 404)

    reader.create(f"readings/{reading['id']}/finish/")
    assert script.rows("findings/")
    error_of(reader.post(f"samples/{reading['sample']}/read/"), 409)


def test_a_stacks_cell_is_read_blind_under_each_light(site, labeller, reader):
    frames = np.random.default_rng(0).integers(0, 4000, (3, 128, 128), np.uint16)
    files = {
        "stack.tif": tiff(frames),
        "frames.csv": b"na_x,na_y\n0,0\n0.3,0\n0.7,0",
        "setup.toml": b"objective_na = 0.5",
    }
    labeller.upload(site, files)
    run_jobs("plan_session", "store_field")
    [field] = labeller.rows("fields/")
    save(labeller, new_label(field, x=60, y=70))
    question = start_blind_reading(reader, site)["questions"][0]["id"]
    assert "dark_field" in reader.read(f"questions/{question}/fields/")[0]["lights"]
    for light in ("centre", "off_axis", "dark_field"):
        blind = reader.get(f"questions/{question}/cell/?light={light}").raise_for_status()
        sighted = labeller.get(f"fields/{field['id']}/crop/?x=60&y=70&light={light}")
        assert blind.content == sighted.content


def test_what_was_shown_before_a_pause_cannot_be_answered_after_it(site, field, reader):
    reading = start_blind_reading(reader, site)
    seen, unseen, *_ = (question["id"] for question in reading["questions"])
    reader.get(f"questions/{seen}/cell/")
    reader.create(f"readings/{reading['id']}/pause/")
    assert reader.rows("findings/")
    error_of(reader.get(f"questions/{unseen}/cell/"), 404)
    error_of(reader.get(f"samples/{reading['sample']}/results/"), 403)
    answers = [{"id": id, "answer": "parasite"} for id in (seen, unseen)]
    error_of(reader.post(f"readings/{reading['id']}/answers/", json={"answers": answers}), 409)

    reader.create(f"samples/{reading['sample']}/read/")
    reader.create(f"readings/{reading['id']}/answers/", answers=answers)
    questions = reader.read(f"readings/{reading['id']}/")["questions"]
    assert [question["answer"] for question in questions[:2]] == ["", "parasite"]


def test_seeing_the_results_gives_up_the_reading(site, field, reader, technician):
    request = {"site": site["id"], "assay": "thick", "size": 5}
    error_of(technician.post("samples/", json=request), 403)
    path = f"samples/{reader.create('samples/', **request)['id']}/"
    error_of(technician.get(path), 404)
    error_of(reader.get(f"{path}results/"), 403)
    reader.create(f"{path}waive/")
    assert len(reader.read(f"{path}results/")["items"]) == 5
    assert reader.read(path)["reader_count"] == 0
    error_of(reader.post(f"{path}read/"), 409)


def test_the_share_of_positives_varies_and_a_short_kind_is_made_up():
    counts = {sum(_mix([1] * 99, [0] * 9999, 50)) for _ in range(200)}
    assert len(counts) > 10
    assert 15 <= min(counts) <= max(counts) <= 35
    assert sorted(_mix([1] * 99, [0], 5)) == [0, 1, 1, 1, 1]
    assert sorted(_mix([1], [0] * 99, 9)) == [0] * 8 + [1]


def test_agreement_recovers_planted_disagreements(site, field, labeller, reader):
    positives = len(labeller.rows("findings/"))
    doubtful = len(labeller.rows("findings/", min_score=0)) - positives
    results = read_all(reader, site, lambda item: item.first_answer or item.model_answer)
    assert [each["name"] or each["rater"] for each in results["raters"]] == [
        "model",
        "first",
        "reader",
    ]
    tables = {
        (each["first"], each["second"]): each["agreement"]["table"]
        for each in results["comparisons"]
    }
    assert tables[0, 2] == [[positives - 1, 1], [1, doubtful]]
    assert tables[1, 2] == [[1, 0], [0, 1]]
    assert [row["is_disputed"] for row in results["items"][:3]] == [True, True, False]
    assert len(labeller.rows("labels/", history=True)) == 2


def test_no_label_is_a_negative_only_in_a_fully_labelled_field(site, field, labeller, reader):
    save(labeller, marks=[mark(field, "complete", class_name="parasite")])
    firsts = [row["answers"][1] for row in read_all(reader, site, lambda item: "unsure")["items"]]
    assert sorted(firsts) == ["negative"] * len(labeller.rows("findings/", min_score=0)) + [
        "parasite"
    ]


def test_an_adjudication_becomes_the_label_and_overwrites_no_later_change(
    site, field, labeller, reader
):
    rejected, missed = labeller.rows("labels/")
    results = read_all(reader, site, lambda item: "negative")
    save(labeller, changed(missed, species="vivax"))

    def adjudicate(choice, **which):
        item = Item.objects.filter(**which).first()
        reader.create(f"sample-items/{item.id}/adjudicate/", answer=choice)

    adjudicate("unsure", first_answer="negative")
    adjudicate("parasite", first_answer="negative")
    adjudicate("negative", first_answer="parasite")
    adjudicate("negative", first_answer="", model_answer="parasite")
    labels = [(row["id"], row["verdict"], row["in_conflict"]) for row in reader.rows("labels/")]
    assert labels[:3] == [
        (missed["id"], "confirmed", True),
        (rejected["id"], "confirmed", False),
        (missed["id"], "rejected", True),
    ]
    assert labels[3][1:] == ("rejected", False)
    sample = Item.objects.get(id=results["items"][0]["item"]["id"]).sample_id
    error_of(labeller.post(f"samples/{sample}/read/"), 409)
    assert (
        sum(
            bool(row["adjudication"])
            for row in labeller.read(f"samples/{sample}/results/")["items"]
        )
        == 3
    )


def test_a_slide_recheck_counts_once_it_is_finished(site, labeller, reader):
    for _ in range(3):
        labeller.upload(site, {"a.png": smear()})
    run_jobs("plan_session", "store_field")
    ids = Slide.objects.values_list("id", flat=True)
    calls = dict(zip(ids, ["positive", "negative", "negative"], strict=True))
    user = User.objects.get(username="labeller")
    sample = draw_slides(site=Site.objects.get(), assay="thick", size=10, calls=calls, user=user)
    reading = reader.create(f"samples/{sample.id}/read/")
    path = f"questions/{reading['questions'][0]['id']}/"
    assert len(reader.read(f"{path}fields/")) == 1
    assert reader.get(f"{path}tiles/0/0/0/0/").headers["Content-Type"] == "image/jpeg"
    error_of(reader.get(f"{path}tiles/1/0/0/0/"), 404)
    assert recheck_agreement(site["id"]).count == 0

    answer(reader, reading, lambda item: "positive")
    assert recheck_agreement(site["id"]).table == ((1, 0), (2, 0))
    error_of(labeller.post(f"samples/{sample.id}/read/"), 409)


def test_a_socket_follows_labels_until_its_user_reads_blind(tmp_path):
    with Server(tmp_path) as server:
        site = server.add_site("North clinic")
        writer, watcher = (
            server.client(server.add_user(name, site, "expert")) for name in ("first", "second")
        )
        slide = writer.finished(writer.upload(site, {"a.png": smear(1)}))
        [field] = writer.rows("fields/")
        label = new_label(field)
        save(writer, label)

        with open_socket(
            watcher, server.url, f"/ws/v1/labels/?slide={slide['id']}&since=0"
        ) as socket:

            def news(patience_seconds=60):
                while True:
                    message = json.loads(socket.recv(patience_seconds))
                    if message["labels"] or message["marks"]:
                        return message

            assert [row["x"] for row in news()["labels"]] == [5]
            save(writer, changed(label, x=7), changed(label, x=8))
            assert [(row["x"], row["in_conflict"]) for row in news()["labels"]] == [
                (7, True),
                (8, True),
            ]

            reading = start_blind_reading(watcher, site)
            save(writer, marks=[mark(field, "complete", class_name="parasite")])
            assert_blind(watcher, writer, server.url)
            with pytest.raises(TimeoutError):
                news(patience_seconds=0)
            watcher.create(f"readings/{reading['id']}/finish/")
            assert news()["marks"][0]["complete_classes"] == ["parasite"]

        assert watcher.get(f"fields/{field['id']}/export/").content.startswith(b"II+")
