import numpy as np
import pytest

from backend.jobs.models import Job
from backend.slides.models import Field
from hemolux.formats.ome_zarr import open_stored
from tests.support.api_client import chunks
from tests.support.service import encoded, error_of, run_jobs, smear

PIXELS = np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8)
PHOTO = encoded(PIXELS)


def ingest(client, site, files, **session):
    slide = client.upload(site, files, **session)
    run_jobs()
    [session] = client.rows("sessions/", slide=slide["id"])
    return session, {field["name"]: field for field in client.rows("fields/", slide=slide["id"])}


def test_pixels_are_stored_losslessly_and_in_natural_order(technician, site):
    _, fields = ingest(technician, site, {"10.png": PHOTO, "9.png": PHOTO})
    assert list(fields) == ["9.png", "10.png"]
    stored = open_stored(Field.objects.get(name="9.png").capture_path).read()
    assert np.array_equal(np.moveaxis(stored, 0, 2), PIXELS)


def test_bad_files_are_named_and_the_rest_arrive(technician, site, settings):
    files = {"good.png": PHOTO, "cut.png": PHOTO[:200], "empty.jpg": b"", ".DS_Store": b"x"}
    session, _ = ingest(technician, site, files)
    assert [file["state"] for file in session["files"]] == ["stored", "failed", "failed", "ignored"]
    assert [problem["file_name"] for problem in session["problems"]] == ["cut.png", "empty.jpg"]
    for file in session["files"][1:3]:
        assert file["reason"].startswith(f"{file['name']}: ")
        assert str(settings.DATA_DIR) not in file["reason"]


def test_labels_are_imported_field_by_field(technician, site):
    labels = (
        b"file,class,x,y,slide\n"
        b"a.png,parasite,10,20,S1\na.png,unsure,5,5,S1\n"
        b"nothing.png,,,,S2\n"
        b"outside.png,parasite,1,1,\noutside.png,parasite,61,1,\n"
        b"absent.png,parasite,1,1,\n"
    )
    images = dict.fromkeys(["a.png", "nothing.png", "outside.png", "unmentioned.png"], PHOTO)
    session, fields = ingest(technician, site, {**images, "Labels.CSV": labels})
    assert {
        name: (field["label_count"], field["complete_classes"], field["source_slide"])
        for name, field in fields.items()
    } == {
        "a.png": (2, ["parasite"], "S1"),
        "nothing.png": (0, ["parasite"], "S2"),
        "outside.png": (0, [], ""),
        "unmentioned.png": (0, [], ""),
    }
    assert all(field["capture"] for field in fields.values())
    label = technician.rows("labels/")[0]
    assert (label["x"], label["y"], label["author"]) == (10, 20, "technician")
    missing, outside = session["problems"]
    assert "absent.png is missing" in missing["message"]
    assert outside["file_name"] == "outside.png"
    assert "x=61" in outside["message"]


def test_each_labels_file_completes_only_its_own_classes(technician, site):
    files = {}
    for name in ("parasite", "white_cell"):
        files[f"{name}/a.png"] = PHOTO
        files[f"{name}/labels.csv"] = f"file,class,x,y\na.png,{name},1,1\n".encode()
    _, fields = ingest(technician, site, files)
    assert [f["complete_classes"] for f in fields.values()] == [["parasite"], ["white_cell"]]


def test_stated_optics_override_the_setup_but_cannot_make_it_real(technician, site):
    setup = b"pixel_size_um = 0.5\nobjective_na = 0.65\nsimulated = true\n"
    stated = {"pixel_size_um": 0.1, "simulated": False}
    _, fields = ingest(technician, site, {"a.png": PHOTO, "setup.toml": setup}, optics=stated)
    optics = fields["a.png"]["capture"]["optics"]
    assert (optics["pixel_size_um"], optics["objective_na"]) == (0.1, 0.65)
    assert technician.rows("slides/")[0]["simulated"]


def test_images_wait_for_the_small_files(technician, site):
    files = {"a.png": PHOTO, "setup.toml": b"pixel_size_um = 0.5"}
    session = technician.declare(technician.add_slide(site), files)
    technician.send_files(session, {"a.png": PHOTO})
    assert technician.rows("jobs/") == []
    technician.send_files(session, files)
    run_jobs()
    assert technician.rows("fields/")[0]["capture"]["optics"]["pixel_size_um"] == 0.5


def test_each_field_is_analysed_before_the_next_is_stored(technician, site):
    ingest(technician, site, {"a.png": PHOTO, "b.png": PHOTO})
    titles = Job.objects.order_by("started_at").values_list("title", flat=True)
    assert list(titles)[1:] == ["Store a.png", "Analyse a.png", "Store b.png", "Analyse b.png"]


def test_a_stack_missing_a_frame_is_never_stored(technician, site):
    frame = encoded(PIXELS[..., 0])
    table = b"file,field\n1.png,whole\n2.png,whole\n3.png,cut\n4.png,cut\n"
    files = {"frames.csv": table, "1.png": frame, "2.png": frame, "3.png": frame}
    session = technician.declare(technician.add_slide(site), {**files, "4.png": frame})
    technician.send_files(session, files)
    run_jobs()
    whole, cut = sorted(technician.rows("fields/"), key=lambda field: field["name"] == "cut")
    assert (whole["capture"]["frames"], cut["state"]) == (2, "pending")

    technician.create(f"sessions/{session['id']}/abandon/")
    run_jobs()
    cut = technician.read(f"fields/{cut['id']}/")
    assert (cut["state"], cut["capture"]) == ("failed", None)
    assert cut["reason"].startswith("4.png: the upload was abandoned")
    assert technician.rows("slides/")[0]["state"] == "incomplete"
    [(path, chunk, headers)] = chunks(session["files"][-1], frame, session["chunk_bytes"])
    error_of(technician.put(path, content=chunk, headers=headers), 409)


def test_images_are_not_read_without_an_abandoned_setup(technician, site):
    session = technician.declare(technician.add_slide(site), {"a.png": PHOTO, "setup.toml": b"#"})
    technician.send_files(session, {"a.png": PHOTO})
    technician.create(f"sessions/{session['id']}/abandon/")
    run_jobs()
    assert technician.rows("fields/") == []
    assert technician.rows("slides/")[0]["state"] == "incomplete"
    photo = technician.read(f"sessions/{session['id']}/")["files"][0]
    assert photo["state"] == "failed"
    assert "setup.toml" in photo["reason"]


def test_a_file_that_changed_between_chunks_is_never_stored(technician, site):
    before, after = (encoded(np.full((200, 200, 3), grey, np.uint8), "BMP") for grey in (50, 200))
    slide = technician.add_slide(site)
    session = technician.declare(slide, {"a.bmp": before}, chunk_bytes=1 << 16)
    path, chunk, headers = next(chunks(session["files"][0], before, 1 << 16))
    technician.put(path, content=chunk, headers=headers)
    technician.send_files(technician.read(f"sessions/{session['id']}/"), {"a.bmp": after})
    run_jobs()
    [field] = technician.rows("fields/")
    assert (field["state"], field["capture"]) == ("failed", None)
    assert field["reason"] == "a.bmp: it changed while being sent. Upload it again."


def test_an_image_in_an_unread_format_is_a_problem_and_other_files_are_not(technician, site):
    others = dict.fromkeys(["notes.txt", "._b.czi", "outlines/a.png"], b"x")
    session, _ = ingest(
        technician, site, {"a.png": smear(), "b.CZI": b"x", "c.gif": b"x", **others}
    )
    assert [file["state"] for file in session["files"]] == [
        *("stored", "failed", "failed", "ignored", "ignored", "ignored")
    ]
    assert [problem["file_name"] for problem in session["problems"]] == ["b.CZI", "c.gif"]
    assert technician.read(f"slides/{session['slide']}/")["state"] == "incomplete"


@pytest.mark.parametrize(("name", "advice"), [("more.ZIP", "Unpack"), ("v1.2/IMG_7", "extension")])
def test_a_file_that_may_hide_fields_keeps_a_slide_incomplete(technician, site, name, advice):
    session, _ = ingest(technician, site, {"a.png": smear(), name: smear(1)})
    [problem] = session["problems"]
    assert problem["file_name"] == name
    assert advice in problem["message"]
    assert technician.read(f"slides/{session['slide']}/")["state"] == "incomplete"


def test_a_session_can_vouch_for_the_classes_that_its_labels_lack(technician, site):
    files = {"a.png": PHOTO, "unmentioned.png": PHOTO, "labels.csv": b"file,class\na.png,\n"}
    _, fields = ingest(technician, site, files, labels_complete=True)
    assert fields["a.png"]["complete_classes"] == ["parasite", "white_cell"]
    assert fields["unmentioned.png"]["complete_classes"] == []
