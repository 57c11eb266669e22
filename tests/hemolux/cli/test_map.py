import json

import numpy as np
import pytest
import tifffile
from PIL import Image

from hemolux.assays.malaria.thick_map import confusion_of
from hemolux.fields import Label, LabelledField
from hemolux.optics.capture import Capture
from tests.support.command import run
from tests.support.drawn_smears import draw_smear


@pytest.fixture
def smear(tmp_path):
    rgb, places = draw_smear(1)
    Image.fromarray(rgb).save(tmp_path / "smear.png")
    rows = "".join(f"smear.png,parasite,{x},{y},40,40\n" for x, y in places)
    (tmp_path / "labels.csv").write_text(f"file,class,x,y,width,height\n{rows}")
    return rgb, places


def mapped(folder):
    out, raw = folder / "out" / "map.png", folder / "out" / "map.tif"
    assert (
        run("map", "thick", folder / "smear.png", "--out", out, "--probabilities", raw).exit_code
        == 0
    )
    return np.asarray(Image.open(out)), tifffile.imread(raw) >= 0.5


def test_the_overlay_marks_the_parasites_and_nothing_else(tmp_path, smear):
    rgb, places = smear
    overlay, is_marked = mapped(tmp_path)
    assert np.mean([is_marked[int(y), int(x)] for x, y in places]) >= 0.7
    assert is_marked.mean() < 0.1
    assert np.array_equal((overlay != rgb).any(axis=2), is_marked)


def test_pixels_are_scored_against_outlines_or_else_ellipses(tmp_path, smear):
    def scores():
        return json.loads(run("evaluate", "thick", tmp_path, "--pixels", "--json").stdout)

    _, is_marked = mapped(tmp_path)
    assert "ellipses" in scores()["truth"]
    assert 0.3 < scores()["iou"] < 1

    (tmp_path / "outlines").mkdir()
    Image.fromarray(is_marked.astype(np.uint8)).save(tmp_path / "outlines" / "smear.png")
    exact = scores()
    assert "outlines/" in exact["truth"]
    assert (exact["iou"], exact["pixel_accuracy"]) == (1, 1)
    assert exact["true_positives"] + exact["true_negatives"] == is_marked.size

    Image.new("L", (9, 8)).save(tmp_path / "outlines" / "smear.png")
    assert (
        "outlines/smear.png: it is 9 × 8" in run("evaluate", "thick", tmp_path, "--pixels").stderr
    )


def test_an_ellipse_fills_its_box_and_unsure_pixels_do_not_count():
    capture = Capture(np.zeros((1, 100, 200)))
    labels = (Label("parasite", 50, 50, 60, 30), Label("unsure", 150, 50))
    is_marked = np.zeros((100, 200), bool)
    is_marked[35:65, 20:80] = is_marked[45:55, 145:155] = True
    field = LabelledField("a", lambda: capture, labels)
    confusion = confusion_of(is_marked, field, capture, size_px=20)
    assert confusion.false_negatives == 0
    assert confusion.iou == pytest.approx(np.pi / 4, abs=0.01)


def test_an_unsuitable_field_gets_no_map(tmp_path):
    Image.new("RGB", (600, 600)).save(tmp_path / "black.png")
    result = run("map", "thick", tmp_path / "black.png", "--out", tmp_path / "map.png")
    assert (result.exit_code, "unsuitable" in result.stderr) == (3, True)
    assert not (tmp_path / "map.png").exists()


@pytest.mark.parametrize(
    ("model", "out", "cause"),
    [
        ("thin", "map.png", "gives no pixel map"),
        ("thick", "map.pdf", "must end in .png"),
        ("thick", "smear.png", "its own input"),
    ],
)
def test_refusals(tmp_path, smear, model, out, cause):
    result = run("map", model, tmp_path / "smear.png", "--out", tmp_path / out)
    assert (result.exit_code, cause in result.stderr) == (1, True)
