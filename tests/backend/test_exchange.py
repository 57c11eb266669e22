import base64
import csv
import io
import zipfile

import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image

from hemolux.formats.label_export import LABEL_FORMATS
from tests.support.labelling import changed, mark, new_label, save
from tests.support.service import encoded, error_of, member, run_jobs

PIXELS = np.random.default_rng(0).integers(0, 255, (60, 80, 3), np.uint8)


def photograph():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSAreaInformation: b"Secret village"}
    return encoded(PIXELS, exif=exif)


@pytest.fixture
def expert(site):
    return member(site, "expert")


@pytest.fixture
def add_slide(expert, site):
    def add_slide(**files):
        images = dict.fromkeys(["=a.png", "b.png", "c.png"], photograph())
        slide = expert.upload(site, images | files, accession_number="+1")
        run_jobs("plan_session", "store_field")
        return slide, expert.rows("fields/", slide=slide["id"])

    return add_slide


def request_for(slide, files, preview=False, **options):
    files = [
        {"name": name, "content": base64.b64encode(each).decode()} for name, each in files.items()
    ]
    return {"slide": slide["id"], "files": files, "preview": preview, **options}


def places(client, slide):
    names = ("verdict", "class_name", "x", "y", "width", "height")
    return [[row[name] for name in names] for row in client.rows("labels/", slide=slide["id"])]


@pytest.mark.parametrize("format", LABEL_FORMATS)
def test_an_export_imports_to_the_same_places_and_only_once(expert, add_slide, format):
    slide, (first, empty, unfinished) = add_slide()
    labels = [
        new_label(first, x=59.5, y=79.25, width=7.1, height=12.7, species="vivax"),
        new_label(first, "", x=1.1, y=70, verdict="unsure"),
        new_label(first, "", x=2, y=2, verdict="artefact"),
    ]
    save(
        expert,
        *labels,
        marks=[mark(each, "complete", class_name="parasite") for each in (first, empty)],
    )
    expected = places(expert, slide)
    save(expert, new_label(first, verdict="rejected"), new_label(unfinished))
    response = expert.get(f"slides/{slide['id']}/export-labels/", params={"to": format})
    files = {response.headers["Content-Disposition"].split('"')[1]: response.content}

    copy, _ = add_slide()
    assert expert.create("label-imports/", **request_for(copy, files))["new_count"] == 3
    assert places(expert, copy) == expected
    complete = [field["complete_classes"] for field in expert.rows("fields/", slide=copy["id"])]
    assert complete == [["parasite"], ["parasite"], []]
    for target in (slide, copy):
        again = expert.create("label-imports/", **request_for(target, files))
        assert (again["new_count"], again["existing_count"]) == (0, 3)
    if format == "csv":
        assert expert.rows("labels/", slide=copy["id"])[0]["species"] == "vivax"
        row = list(csv.reader(io.StringIO(response.text)))[1]
        assert (row[0], row[6]) == ("'=a.png", "'+1")


def test_an_import_is_previewed_mapped_and_all_or_nothing(expert, technician, add_slide):
    slide, fields = add_slide()
    files = {
        "b.txt": b"0 .5 .5 .1 .1\n1 .1 .1 .1 .1",
        "c.txt": b"0 .5 .5 .1 .1",
        "elsewhere.txt": b"0 .5 .5 .1 .1",
        "classes.txt": b"Trophozoite\nDirt",
    }
    error_of(technician.post("label-imports/", json=request_for(slide, files)), 403)
    preview = expert.create("label-imports/", **request_for(slide, files, preview=True))
    assert [tuple(each.values()) for each in preview["classes"]] == [
        ("dirt", 1, None),
        ("trophozoite", 2, None),
    ]
    assert (preview["unmatched_count"], preview["example_field"]) == (1, fields[1]["id"])

    options = {"classes": {"trophozoite": "parasite", "dirt": ""}, "skip_unmatched": True}
    for changed_files, changed_options, cause in [
        ({}, {"classes": {"trophozoite": "ring"}}, "dirt, trophozoite"),
        ({}, {"skip_unmatched": False}, "elsewhere is missing"),
        ({"c.txt": b"0 1.5 .5 .1 .1"}, {}, "outside the image"),
        ({"more.zip": b"PK"}, {}, "more.zip"),
    ]:
        request = request_for(slide, files | changed_files, **options | changed_options)
        assert cause in error_of(expert.post("label-imports/", json=request), 400)["message"]
    assert expert.rows("labels/") == expert.rows("marks/") == []

    expert.create("label-imports/", **request_for(slide, files, **options, mark_complete=False))
    assert places(expert, slide) == [["confirmed", "parasite", 30, 40, 6, 8]] * 2
    assert expert.rows("marks/") == []
    export = f"slides/{slide['id']}/export-labels/"
    assert "fully labelled" in error_of(expert.get(export), 400)["message"]
    assert expert.get(export, params={"complete_only": "false"}).text.count("parasite") == 2


def test_a_repeated_import_undoes_no_move_or_deletion(expert, add_slide):
    slide, _ = add_slide()
    rows = b"file,class,x,y\nb.png,parasite,5,5\nb.png,parasite,30,30"
    expert.create("label-imports/", **request_for(slide, {"labels.csv": rows}))
    moved, deleted = expert.rows("labels/")
    save(expert, changed(moved, x=15), changed(deleted, deleted=True))
    expert.create("label-imports/", **request_for(slide, {"labels.csv": rows}))
    assert [row["x"] for row in expert.rows("labels/")] == [15]


def test_one_images_labels_can_be_sent_to_any_field(expert, add_slide, settings):
    slide, fields = add_slide()
    request = request_for(slide, {"export.txt": b"0 .5 .5 .1 .1"}, classes={"0": "parasite"})
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 10  # An import may be larger than other requests.
    expert.create("label-imports/", **request, field=fields[2]["id"])
    assert [row["field"] for row in expert.rows("labels/")] == [fields[2]["id"]]


def test_an_upload_reads_other_formats_too(expert, add_slide):
    slide, _ = add_slide(**{"labels/b.txt": b"0 .5 .25 .1 .1", "obj.names": b"parasite"})
    assert places(expert, slide) == [["confirmed", "parasite", 30, 20, 6, 8]]


def test_captures_export_upright_and_without_their_location(technician, add_slide):
    assert b"Secret village" in photograph()
    _, (field, *_) = add_slide()
    tiff = technician.get(f"fields/{field['id']}/export/").content
    np.testing.assert_array_equal(
        np.moveaxis(tifffile.imread(io.BytesIO(tiff)), 0, 2), np.rot90(PIXELS, -1)
    )
    zipped = technician.get(f"fields/{field['id']}/export/", params={"to": "ome-zarr"}).content
    assert "0/c/2/0/0" in zipfile.ZipFile(io.BytesIO(zipped)).namelist()
    assert b"Secret village" not in tiff + zipped
