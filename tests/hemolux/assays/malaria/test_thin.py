from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import KDTree

import hemolux
from hemolux.assays import get_assay
from hemolux.assays.malaria import thin_classifier
from hemolux.clinical.result import Tally
from hemolux.fields import Label, LabelledField
from hemolux.formats.folder import labelled_fields
from hemolux.optics.capture import Capture
from tests.support.drawn_smears import draw_smear

CELL_PX = 30


def drawn_film(seed, cells_across=8):
    """Pink discs on a jittered grid. Rings have a small dot, and schizonts a large one."""
    rng = np.random.default_rng(seed)
    side_px = cells_across * 38
    rows, columns = np.mgrid[:side_px, :side_px] + 0.5
    absorbance, labels = np.zeros((side_px, side_px, 3)), []
    for corner in np.ndindex(cells_across, cells_across):
        x, y = (np.array(corner) + 0.5) * 38 + rng.uniform(-3, 3, 2)
        absorbance[np.hypot(columns - x, rows - y) < CELL_PX / 2] = 0.15, 0.5, 0.3
        name = rng.choice(["uninfected", "ring", "schizont"], p=[0.7, 0.15, 0.15])
        if name != "uninfected":
            dx, dy = rng.uniform(-5, 5, 2)
            is_dot = np.hypot(columns - x - dx, rows - y - dy) < (2.5 if name == "ring" else 7)
            absorbance[is_dot] = 0.9, 1.3, 0.5
        labels.append(Label(str(name), x, y, CELL_PX, CELL_PX))
    rgb = 220 * np.exp(-ndimage.gaussian_filter(absorbance, (0.8, 0.8, 0)))
    rgb = (rgb + rng.normal(0, 1.5, rgb.shape)).astype(np.uint8)
    return LabelledField(f"film-{seed}", partial(Capture.from_rgb, rgb), tuple(labels), str(seed))


@pytest.fixture(scope="module")
def model():
    return hemolux.train("thin", [drawn_film(seed) for seed in range(5)], steps=300)


def test_every_cell_is_found_staged_and_counted(model):
    film = drawn_film(10)
    analysis = hemolux.analyse(model, film.open())
    distances, nearest = KDTree([(f.x, f.y) for f in analysis.findings]).query(
        [(label.x, label.y) for label in film.labels]
    )
    assert distances.max() < 3
    names = [label.class_name for label in film.labels]
    assert [analysis.findings[index].class_name for index in nearest] == names

    counts = {name: names.count(name) for name in names}
    line, *_ = get_assay("thin").summarise(Tally(analysis.examined, confirmed=counts)).lines
    assert line.value == pytest.approx(100 * (1 - counts["uninfected"] / 64))
    assert line.interval[0] < line.value < line.interval[1]


def test_a_cell_on_a_seam_counts_once(model, monkeypatch):
    film = drawn_film(11, cells_across=12)
    monkeypatch.setattr(thin_classifier, "TILE_PX", 132)
    evaluation = hemolux.evaluate(model, [film])
    assert hemolux.analyse(model, film.open()).examined == {"cells": 144}
    assert evaluation.scores["cells_found"] == evaluation.scores["f1"] == 1


def test_the_cells_themselves_give_the_scale(model):
    film = drawn_film(12)
    larger = ndimage.zoom(film.open().read(), (1, 2.5, 2.5), order=3)
    labels = tuple(Label(each.class_name, each.x * 2.5, each.y * 2.5) for each in film.labels)
    enlarged = replace(film, open=partial(Capture, larger, is_colour=True), labels=labels)
    assert hemolux.evaluate(model, [enlarged]).scores["f1"] == 1


def test_a_thick_film_a_blank_and_a_blurred_film_are_unsuitable(model):
    blurred = ndimage.gaussian_filter(drawn_film(13).open().read(), (0, 3.5, 3.5))
    for capture in (
        Capture.from_rgb(draw_smear(0)[0]),
        Capture.from_rgb(np.full((400, 400, 3), 200, np.uint8)),
        Capture(blurred, is_colour=True),
    ):
        analysis = hemolux.analyse(model, capture)
        assert not analysis.suitable
        assert analysis.examined == {}


def test_no_cells_examined_gives_no_parasitaemia():
    assert get_assay("thin").summarise(Tally({})).lines == ()


def test_the_starter_runs_on_real_cut_outs_and_fields(data_dir):
    # It was trained on these cells, so this checks the plumbing and is no accuracy figure.
    cells = labelled_fields(data_dir / "nih-malaria-cells")[::12]
    assert hemolux.evaluate("thin", cells).scores["accuracy"] > 0.9
    fields = hemolux.evaluate("thin", labelled_fields(data_dir / "iml-thin-smear")[::20])
    assert fields.scores["recall"] > 0.6


def test_a_whole_field_or_a_blank_image_is_no_healthy_cell():
    field, blank = drawn_film(0, cells_across=20).open(), Capture.from_rgb(np.ones((99, 99, 3)))
    assert hemolux.analyse("thin", field, cell=True).faults[0].code == "size"
    assert hemolux.analyse("thin", blank, cell=True).faults[0].code == "detail"
