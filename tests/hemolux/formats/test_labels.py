import csv
import io

import numpy as np
import pytest

from hemolux.errors import InputError
from hemolux.fields import Finding, Label
from hemolux.formats.label_file import Canvas
from hemolux.formats.labels import read_labels, write_findings

CLEAN = "file,class,x,y\na.jpg,white_cell,1.5,20.125\nb.jpg,,,\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "0f3a").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_labels(tmp_path / "0f3a", name="labels.csv").images

    return read


def labels_of(images):
    return {name: image.labels for name, image in images.items()}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("white_cell,1.5", "ｗhite cell.,１．５"),
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n\n,,,\n"),
        'Labels, by file\n"Ward 3"\n\n' + CLEAN,
        "sep=;\nFile;CLASS;X;Y\na.jpg;White Cell;1,5;20,125\nb.jpg;\n",
        'notes,y,x,class,file\n"faint,\nblue",20.125,1.5,white_cell,a.jpg\n,,,,b.jpg',
        "file,class,x,y\na.jpg,white_cell,1.5,20.125\n# later\nfile,class,x,y\nb.jpg,,,\n",
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(read, content):
    assert labels_of(read(content)) == {"a.jpg": (Label("white_cell", 1.5, 20.125),), "b.jpg": ()}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "the file is empty"),
        ("a.jpg,parasite\n", "no header found"),
        ("file,x,y\n", 'no "class" column'),
        ("file,class,x,x\n", 'two "x" columns'),
        ("file,class,xmin,ymin\n", '"xmin" is not a column'),
        ("file,class,x,y,w,h\n", '"w" is not a column'),
        ("file,class,Slide ID\n", '"slide_id" is not a column'),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("file,class\né.jpg,ring".encode("cp1252"), "not UTF-8"),
        (CLEAN + "c.jpg,ring,1,5,2,5", "line 4: there are more cells"),
        (CLEAN + "c.jpg,ring,1", "line 4: x and y must be given together"),
        (CLEAN + "c.jpg", "line 4: the row stops before the class"),
        (CLEAN + "c.jpg,ring,nan,2", 'line 4: x is "nan"'),
        (CLEAN + 'c.jpg,ring,"1,234",2', "could be 1234 or 1.234"),
        ("file;class;x;y\na.jpg;ring;1.234;2,5", "could be 1234 or 1.234"),
        (CLEAN + "c.jpg,ring\0,1,2", "hidden characters"),
        (CLEAN + "c.jpg,**ring**,1,2", "markup"),
        (CLEAN + "c.jpg,,1,2", "a place but no class"),
        (CLEAN + ",ring,1,2", "the file name is missing"),
        (CLEAN + "b.jpg,ring,1,2", "both labels and an empty class"),
        (CLEAN + 'c.jpg,"ring,1,2\nd.jpg,ring,1,2\n', "quote left open"),
        ("file,class,slide\na.jpg,ring,S1\na.jpg,ring,S2", "line 3: a.jpg is on slide S2"),
    ],
)
def test_a_table_that_could_be_misread_names_the_cause(read, content, cause):
    with pytest.raises(InputError, match=f"^labels.csv.*{cause}"):
        read(content)


@pytest.mark.parametrize("typed", ["1,131.25", "1.131,25", "1\xa0131,25", "1.13125E3"])
def test_thousands_that_are_not_ambiguous(read, typed):
    assert read(f"file;class;x;y\na;ring;{typed};2")["a"].labels[0].x == 1131.25


def test_too_many_labels(read):
    with pytest.raises(InputError, match="the limit is 1,000,000"):
        read("file,class\n" + "a,b\n" * 1_000_001)


def test_whole_file_classes_and_slides(read):
    table = read("file,class,slide\na.png,Infected,C100\nb.png,unsure,c100\nc.png,ring,\n")
    assert table["a.png"].labels == (Label("infected"),)
    assert [image.slide for image in table.values()] == ["C100", "C100", None]


def test_only_a_centre_outside_the_image_is_refused():
    Canvas().place([Label("parasite", 80, 0, 40, 40), Label("infected")], "a.jpg", 80, 50)
    for x, y in [(81, 3), (3, 51), (-1, 3)]:
        with pytest.raises(InputError, match=f"a.jpg: .* x={x}, y={y} is outside .* 80 × 50"):
            Canvas().place([Label("parasite", x, y)], "a.jpg", 80, 50)


def test_findings_import_as_labels_and_hold_no_formula(read):
    names = ["=1+1.jpg", "+a.jpg", "-a.jpg", "@a.jpg", "'=a.jpg", "'a.jpg", 'a,"b.jpg', "a;=1.jpg"]
    finding = Finding("parasite", np.float32(10.25), 20.5, 40, 40, np.float32(0.9))
    stream = io.StringIO()
    write_findings(stream, [(name, finding) for name in names])
    text = stream.getvalue()

    assert text.startswith("file,class,x,y,width,height,score\n")
    assert labels_of(read(text)) == dict.fromkeys(names, (Label("parasite", 10.25, 20.5, 40, 40),))
    for separator in ",;":
        rows = csv.reader(io.StringIO(text), delimiter=separator)
        assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))]
