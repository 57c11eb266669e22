import json
from collections import Counter
from dataclasses import astuple

import pytest
from click.testing import CliRunner
from PIL import ExifTags, Image

from hemolux.cli.convert import command as convert
from hemolux.errors import InputError
from hemolux.fields import Label
from hemolux.formats.folder import files_below, find_fields, labelled_fields, read_folder
from hemolux.formats.label_export import LABEL_FORMATS
from hemolux.formats.label_files import read_label_files
from hemolux.formats.setup import Setup

VOC = """<annotation><filename>{}</filename><size><width>{}</width><height>{}</height></size>
<object><name>White cell</name>
<bndbox><xmin>10</xmin><ymin>4</ymin><xmax>30</xmax><ymax>10</ymax></bndbox></object></annotation>"""
CELL = (Label("white_cell", 20, 7, 20, 6),)


@pytest.fixture
def write(tmp_path):
    """Text files, and for `None` a photograph that is 60 × 80 once its EXIF has turned it."""

    def write(files):
        for name, content in files.items():
            path = tmp_path / "in" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                exif = Image.Exif()
                exif[ExifTags.Base.Orientation] = 6
                Image.new("RGB", (80, 60)).save(path, exif=exif)
            else:
                path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "in"

    return write


def labels_in(folder, **setup):
    fields = labelled_fields(folder, overrides=Setup(**setup))
    return {field.name: field.labels for field in fields if field.open()}


@pytest.mark.parametrize("format", LABEL_FORMATS)
def test_our_exports_import_to_the_same_places_on_rotated_photographs(write, tmp_path, format):
    images = dict.fromkeys(["x/é.jpg", "y/é.jpg", "=b.jpg", "=b.png", "classes.jpg", "unseen.jpg"])
    rows = [
        "x/é.jpg,parasite,59.9,79.3,7.1,12.7",
        "x/é.jpg,white_cell,0.1,33.333333,,",
        "y/é.jpg,unsure,5,70,20,30",
        "=b.jpg,<b & c,1,2,3,4",
        "=b.png,,,,,",
        "classes.jpg,parasite,9,9,2,2",
    ]
    folder = write({**images, "labels.csv": "\n".join(["file,class,x,y,width,height", *rows])})
    before = labels_in(folder)
    arguments = [str(folder), "--to", format, "--out", str(tmp_path / "out")]
    assert CliRunner().invoke(convert, arguments, catch_exceptions=False).exit_code == 0
    (folder / "labels.csv").unlink()
    write({name: path.read_bytes() for name, path in files_below(tmp_path / "out").items()})
    assert labels_in(folder) == before
    assert len(before) == 5


def test_a_yolo_set_as_it_is_usually_laid_out(write):
    folder = write(
        {
            **dict.fromkeys(["images/train/a.jpg", "images/val/a.jpg", "images/val/b.jpg"]),
            "labels/train/a.txt": "\ufeff1 0.5 0.25 0.1 0.1\r\n\r\n0 0 0 0.5 0 0.5 0.5\r\n",
            "labels/val/a.txt": "",
            "data.yaml": "train: images/train\nnames:\n  0: RBC\n  1: no\n",
            "README.txt": "12 slides, stained with Giemsa",
            "empty.txt": "",
            "notes.json": "{broken",
        }
    )
    assert labels_in(folder, rename_classes="rbc=Uninfected") == {
        "images/train/a.jpg": (Label("no", 30, 20, 6, 8), Label("uninfected", 15, 20, 30, 40)),
        "images/val/a.jpg": (),
    }
    plan = read_folder(folder)
    assert plan.fields[1].complete_classes == {"no", "rbc"}
    assert sorted(plan.ignored) == ["README.txt", "data.yaml", "empty.txt", "notes.json"]


def test_outlines_import_as_their_boxes(write):
    cvat = """<annotations><image name="a.jpg" width="60" height="80">
    <polygon label="p" points="1,2;9,4;5,12"/><points label="p" points="3,4;5,6"/>
    <ellipse label="p" cx="20" cy="20" rx="5" ry="2" rotation="90"/>
    <mask label="p" rle="1" left="10" top="10" width="4" height="6"/>
    <box label="artefact" xtl="0" ytl="0" xbr="4" ybr="4"/></image></annotations>"""
    parts = [[[[1, 2], [3, 2], [3, 4]]], [[[8, 8], [9, 12], [8, 9]]]]
    features = [
        {"type": "Feature", "geometry": geometry, "properties": {"classification": {"name": "P"}}}
        for geometry in (
            {"type": "MultiPolygon", "coordinates": parts},
            {"type": "MultiPoint", "coordinates": [[3, 4], [5, 6]]},
        )
    ]
    folder = write(
        {"a.jpg": None, "b.jpg": None, "all.xml": cvat, "b.geojson": json.dumps(features)}
    )
    shared = (Label("p", 5, 7, 8, 10), Label("p", 3, 4), Label("p", 5, 6))
    assert labels_in(folder) == {
        "a.jpg": (*shared, Label("p", 20, 20, 4, 10), Label("p", 12, 13, 4, 6)),
        "b.jpg": shared,
    }


@pytest.mark.parametrize(("name", "stated"), [("a.xml", "old.jpg"), ("0001.xml", "C:\\x\\A.JPG")])
def test_a_voc_file_goes_by_its_own_name_and_then_by_the_one_inside(write, name, stated):
    assert labels_in(write({"a.jpg": None, name: VOC.format(stated, 0, 0)})) == {"a.jpg": CELL}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.xml": VOC.format("a.jpg", 80, 60)}, "without the photograph's EXIF rotation"),
        ({"a.xml": VOC.format("a.jpg", 30, 40)}, "resized copy"),
        ({"a.xml": VOC.format("a.jpg", 60, 80)[:-20]}, "a.xml: not a valid label file"),
        ({"a.xml": VOC.format("a.jpg", 60, 80).replace("30", "nan")}, "a.xml: not a valid"),
        ({"a.xml": VOC.format("a.jpg", 60, 80).encode("utf-16")}, "not UTF-8"),
        ({"b.xml": VOC.format("b.jpg", 60, 80)}, "b.jpg is missing"),
        ({"a.xml": VOC.format("", 0, 0), "a.txt": "0 .5 .5 .1 .1"}, "other labels in a.txt"),
        ({"a.txt": "0 .5 .5 .1 .1\n0 .5"}, "a.txt: line 2 is not"),
        ({"a.txt": "0 20 20 5 5"}, "not in shares"),
        ({"a.txt": "2 .5 .5 .1 .1", "obj.names": "a\nb\n"}, "class 2, which has no name"),
        ({"a.xml": "<annotations><track/></annotations>"}, "tracks"),
        ({"a.json": '{"images": [], "annotations": []}'}, "'categories' is missing"),
        ({"a.geojson": "{}"}, "no GeoJSON features"),
    ],
)
def test_a_file_that_could_be_misread_stops_training_but_not_analysis(write, files, cause):
    folder = write({"a.jpg": None, **files})
    with pytest.raises(InputError, match=cause):
        labels_in(folder)
    assert not find_fields([folder]).problems


def test_labels_csv_takes_precedence(write):
    folder = write({"a.jpg": None, "a.xml": VOC.format("", 0, 0), "labels.csv": "file,class\na,"})
    assert labels_in(folder) == {"a.jpg": ()}


def test_the_public_samples_of_four_formats_agree(data_dir):
    files, problems = read_label_files(files_below(data_dir / "file-formats/annotations"))
    assert not problems
    assert Counter(each.format for each in files) == {
        "coco": 1,
        "cvat": 1,
        "voc": 1,
        "yolo": 1,
        "geojson": 2,
    }
    images = {each.format: each.images for each in files}
    assert images["coco"] == images["cvat"]
    expected = sorted(map(astuple, images["coco"]["2007_001585.jpg"].labels))
    for format in ("voc", "yolo"):
        [image] = images[format].values()
        found = sorted(map(astuple, image.canvas.place(image.labels, "", 500, 434)))
        assert found == [pytest.approx(row, abs=1e-3) for row in expected]


def test_bccd_has_its_published_counts(data_dir):
    fields = labelled_fields(data_dir / "bccd", overrides=Setup(rename_classes="WBC="))
    assert len(fields) == 120
    counts = Counter(label.class_name for field in fields for label in field.labels)
    assert counts == {"rbc": 1394, "platelets": 133}
