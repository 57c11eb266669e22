import pytest
from PIL import Image

from hemolux.errors import InputError
from hemolux.fields import Label
from hemolux.formats.folder import find_fields, labelled_fields, plan_folder, read_folder
from hemolux.formats.setup import Setup

RING = (Label("ring"),)


@pytest.fixture
def upload(tmp_path):
    """Plan an upload whose small files have arrived, and whose images have not."""

    def upload(images, small, **options):
        files = {name: tmp_path / str(n) for n, name in enumerate([*images, *small])}
        for name, text in small.items():
            files[name].write_text(text, encoding="utf-8")
        return plan_folder(files, **options)

    return upload


@pytest.fixture
def write(tmp_path):
    """Write text files, and grey images filled with a number."""

    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                (tmp_path / name).write_text(content)
            else:
                Image.new("L", (8, 6), content).save(tmp_path / name)
        return tmp_path

    return write


@pytest.mark.parametrize("top", ["", "Slide 7/"])
@pytest.mark.parametrize(
    "typed",
    ["images/é.jpg", "images\\é.jpg", "./IMAGES/É.JPG", "é.jpg", "é", "C:\\lab\\images\\é.jpg"],
)
def test_names_match_as_people_type_them(upload, top, typed):
    image = f"{top}images/e\u0301.jpg"
    plan = upload([image, f"{top}z.jpg"], {f"{top}Labels.CSV": f"file,class\n{typed},ring"})
    assert not plan.problems
    assert [(f.name, f.labels) for f in plan.fields] == [(image, RING), (f"{top}z.jpg", None)]


@pytest.mark.parametrize(
    ("images", "rows", "cause"),
    [
        (["a/1.jpg", "b/1.jpg"], "1.jpg,ring", "1.jpg could be a/1.jpg or b/1.jpg"),
        (["a/1.jpg"], "b/1.jpg,ring", "b/1.jpg is missing"),
        (["1.jpg"], "a/1.jpg,ring\nb/1.jpg,ring", "several names that could mean 1.jpg"),
        (["1.jpg"], "1.jpg,ring\n1.JPG,", "both labels and an empty class"),
    ],
)
def test_a_doubtful_name_labels_nothing(upload, images, rows, cause):
    plan = upload([*images, "z.jpg"], {"labels.csv": f"file,class\n{rows}\nz.jpg,"})
    ((name, message),) = plan.problems
    assert name == "labels.csv"
    assert cause in message
    assert [field.labels for field in plan.fields] == [*[None] * len(images), ()]


def test_each_sub_folder_has_its_own_small_files(upload):
    small = {
        "setup.toml": "pixel_size_um = 1\nobjective_na = 0.1\nmedium_index = 1.5",
        "a/setup.toml": "pixel_size_um = 2",
        "a/labels.csv": "file,class,slide\n1.tif,ring,A\n2.tif,unsure,A",
        "b/labels.csv": "file,class,slide\n1.tif,,B",
        "b/frames.csv": "role\ndark\nsample",
    }
    others = ["SOURCE.md", "a/.DS_Store", "a/._1.tif", "a/outlines/1.png"]
    plan = upload(
        ["b/1.tif", "a/2.tif", "a/1.tif", *others], small, overrides=Setup(medium_index=1.33)
    )
    a, unsure, b = plan.fields
    assert (unsure.complete_classes, b.complete_classes) == ({"ring"}, set())
    assert (a.labels, a.slide, len(a.lights)) == (RING, "A", 0)
    assert (b.labels, b.slide, len(b.lights)) == ((), "B", 2)
    assert a.setup == Setup(pixel_size_um=2, objective_na=0.1, medium_index=1.33)
    assert b.setup.pixel_size_um == 1
    assert (plan.problems, plan.ignored) == ([], others)


def test_images_arrive_without_broken_labels_but_not_without_their_scale(upload):
    plan = upload(["a/1.jpg", "b/1.jpg"], {"a/labels.csv": "nonsense", "b/setup.toml": "nonsense"})
    assert [(field.name, field.labels) for field in plan.fields] == [("a/1.jpg", None)]
    assert {name for name, _ in plan.problems} == {"a/labels.csv", "b/setup.toml", "b/1.jpg"}


def test_frames_are_grouped_by_field_in_the_order_of_the_rows(write):
    rows = "2.png,f1,\n1.png,f1,\nd.png,f1,dark\n3.png,f2,\nd.png,f2,dark\n4.png,f3,\n5.png,f3,"
    root = write(
        {f"run/{n}.png": n for n in range(1, 5)}
        | {"run/d.png": 0, "run/frames.csv": f"file,field,role\n{rows}", "run/other.png": 9}
        | {"run/labels.csv": "file,class\nf1,ring"}
    )
    plan = read_folder(root)
    first, second, other = plan.fields
    capture = first.open()
    assert (first.name, first.labels, other.name) == ("run/f1", RING, "run/other.png")
    assert capture.read()[:, 0, 0].tolist() == [2, 1, 0]
    assert [light.role for light in capture.lights] == ["sample", "sample", "dark"]
    assert second.file_names == ("run/3.png", "run/d.png")
    assert [name for name, _ in plan.problems] == ["run/frames.csv", "run/4.png"]
    assert "5.png, which is missing" in plan.problems[0][1]


def test_one_picture_for_each_row_is_a_folder_of_frames(write):
    root = write({"f/10.png": 10, "f/2.png": 2, "frames.csv": "na_x,na_y\n0,0\n0.1,0"})
    (field,) = read_folder(root).fields
    assert field.name == "f"
    assert field.open().read()[:, 0, 0].tolist() == [2, 10]


def test_a_stack_needs_a_row_for_each_frame(write):
    (field,) = read_folder(write({"a.tif": 1, "frames.csv": "role\ndark\nsample"})).fields
    with pytest.raises(InputError, match=r"a\.tif: .*one row for each frame"):
        field.open()


def test_training_takes_labelled_fields_and_refuses_any_problem(write):
    root = write({"a.png": 1, "b.png": 1, "c.png": 1})
    with pytest.raises(InputError, match="no labelled images"):
        labelled_fields(root)
    write({"labels.csv": "file,class,x,y\na.png,,,\nb.png,ring,9,1"})
    empty, outside = labelled_fields(root)
    assert (empty.labels, empty.open().width) == ((), 8)
    with pytest.raises(InputError, match=r"b\.png: .* outside the image"):
        outside.open()
    (root / "a.png").unlink()
    with pytest.raises(InputError, match=r"a\.png is missing"):
        labelled_fields(root)


def test_command_line_inputs(write):
    root = write(
        {"a/1.png": 1, "a/2.png": 2, "a/setup.toml": "pixel_size_um = 2", "a/labels.csv": "?"}
        | {"a/frames.csv": "file,wavelength_nm\n1.png,475\n2.png,630", "b/1.png": 1, "c/1.png": 1}
    )
    (field,) = find_fields([root / "a/2.png"]).fields
    capture = field.open()
    assert (field.name, capture.optics.pixel_size_um) == ("2.png", 2)
    assert [light.wavelength_nm for light in capture.lights] == [630]

    plan = find_fields([root / "a", root / "b", root / "c/1.png", root / "lost.png"])
    assert [f.name for f in plan.fields] == [f"{root}/{n}" for n in ("a/a", "b/1.png", "c/1.png")]
    assert [message for _, message in plan.problems] == [f"{root}/lost.png: no such file or folder"]


def test_linked_folders_are_followed_but_not_in_circles(write):
    root = write({"set/a/1.png": 1, "elsewhere/2.png": 2})
    (root / "set/b").symlink_to(root / "elsewhere")
    (root / "elsewhere/back").symlink_to(root / "set")
    assert [field.name for field in read_folder(root / "set").fields] == ["a/1.png", "b/2.png"]


@pytest.mark.parametrize(
    ("folder", "fields", "shape"),
    [
        ("bccd", 120, (3, 480, 640)),
        ("dpc-usaf-retinex", 4, (1, 1296, 1296)),
        ("fpm-blood-uconn", 3, (225, 128, 128)),
        ("fpm-usaf-elfpie", 1, (64, 1080, 1440)),
        ("holo-bead-holopy", 5, (1, 512, 512)),
        ("holo-pap-ozcan", 1, (2, 512, 512)),
        ("holo-usaf-thu", 1, (1, 1000, 1000)),
        ("iml-thin-smear", 155, (3, 960, 1280)),
        ("makerere-thick-smear", 490, (3, 750, 750)),
        ("nih-malaria-cells", 1848, (3, 145, 133)),
    ],
)
def test_public_data_sets_open(data_dir, folder, fields, shape):
    plan = read_folder(data_dir / folder)
    assert (len(plan.fields), plan.problems) == (fields, [])
    assert plan.fields[0].open().pixels.shape == shape
