import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest
import tifffile

import hemolux
from hemolux.optics.capture import Capture, Light
from tests.support.command import run
from tests.support.planted_stacks import LIGHTS, planted_cells

LEDS = "rings:1@0,4@0.2,4@0.7:530nm"


def weights_of(text):
    rows = csv.DictReader(text.splitlines())
    return np.array([float(row["weight"]) for row in rows]).reshape(2, -1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("simulated")
    options = ["--slides=3", "--size-px=220", "--seed=4", f"--leds={LEDS}"]
    assert run("simulate", "thin", "--out", out, *options).exit_code == 0
    hemolux.train("thin", out, steps=20).save(out / "thin.hemolux")
    return out


def test_the_printed_weights_give_the_exposures_that_the_model_takes(folder):
    model = folder / "thin.hemolux"
    text = run("pattern", model).stdout
    assert text.splitlines()[0] == "exposure,frame,weight,na_x,na_y,wavelength_nm"
    assert text.splitlines()[-1].startswith("1,8,")
    stack = hemolux.open_capture(folder / "sim-thin-4-01-field-01.tif")
    exposures = Capture(np.tensordot(weights_of(text), stack.read(), 1), stack.optics)
    from_stack, from_exposures = (
        sorted(finding.score for finding in hemolux.analyse(model, capture).findings)
        for capture in (stack, exposures)
    )
    assert from_stack
    assert from_exposures == pytest.approx(from_stack, abs=1e-3)


def test_exposures_may_lie_beside_the_frames_csv_of_their_stacks(folder, tmp_path):
    model, name = folder / "thin.hemolux", "sim-thin-4-01-field-01.tif"
    for small in ("frames.csv", "setup.toml"):
        shutil.copy(folder / small, tmp_path)
    header, *rows = (folder / "labels.csv").read_text().splitlines()
    (tmp_path / "labels.csv").write_text("\n".join([header, *(r for r in rows if name in r)]))
    stack = tifffile.imread(folder / name)
    exposures = np.tensordot(weights_of(run("pattern", model).stdout), stack, 1)
    tifffile.imwrite(tmp_path / name, exposures.astype(np.float32))

    cells = len(hemolux.analyse(model, folder / name).findings)
    assert len(hemolux.analyse(model, tmp_path / name).findings) == cells > 0
    assert len(run("analyse", model, tmp_path).stdout.splitlines()) == 1 + cells
    assert hemolux.evaluate(model, tmp_path).scores["cells_found"] > 0.5

    tifffile.imwrite(tmp_path / name, stack[:-1])
    assert "one row for each frame" in run("analyse", model, tmp_path).stderr


def test_a_folder_of_stacks_is_not_one_field(folder):
    assert "holds 3 fields" in run("inspect", folder).stderr


def test_a_pattern_moves_to_another_array(folder):
    model = folder / "thin.hemolux"
    same = run("pattern", model, "--leds", LEDS)
    assert same.stderr.startswith("Good fit: 100%")
    assert same.stdout == run("pattern", model).stdout
    other = run("pattern", model, "--leds", "matrix:15x15:8mm:50mm")
    assert weights_of(other.stdout).shape == (2, 15 * 15 * 3)
    assert " fit: " in other.stderr


def test_a_dark_frame_neither_dims_a_pattern_nor_keeps_it_from_moving(tmp_path):
    lights = [light.model_copy(update={"exposure_ms": 10}) for light in LIGHTS]
    lights.append(Light(role="dark", exposure_ms=1))

    def with_dark_frame(cell):
        stack = cell.open()
        pixels = np.pad(stack.read(), ((0, 1), (0, 0), (0, 0))) + 100
        return replace(cell, open=lambda: Capture(pixels, stack.optics, tuple(lights)))

    model = tmp_path / "dark.hemolux"
    hemolux.train("thin", [*map(with_dark_frame, planted_cells(0, 40))], steps=20).save(model)
    own = run("pattern", model)
    assert weights_of(own.stdout).max() == 1
    assert "dark frame" in own.stderr
    assert " fit: " in run("pattern", model, "--leds", "matrix:15x15:8mm:50mm").stderr


def test_refusals(folder):
    assert "has no pattern" in run("pattern", "thick").stderr
    assert "no such LED array" in run("pattern", folder / "thin.hemolux", "--leds=dome").stderr
    assert "not an empty folder" in run("simulate", "thin", "--out", folder).stderr
    assert "slides = '0'" in run("simulate", "thin", "--out", folder, "--slides=0").stderr
