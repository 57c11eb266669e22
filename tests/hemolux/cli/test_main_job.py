import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from hemolux.formats.labels import read_labels
from tests.support.command import run
from tests.support.drawn_smears import draw_smear


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("smears")
    rows = ["file,class,x,y"]
    for seed in range(6):
        rgb, places = draw_smear(seed, height=540, width=630, parasites=8 if seed else 0)
        Image.fromarray(rgb).save(folder / f"{seed}.png")
        rows += [f"{seed}.png,parasite,{x},{y}" for x, y in places] or [f"{seed}.png,,,"]
    (folder / "labels.csv").write_text("\n".join(rows))
    (folder / "setup.toml").write_text("pixel_size_um = 0.1\n")
    return folder


def rows_of(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_inspect_gives_the_size_and_the_optics_with_options_overriding(folder):
    found = json.loads(run("inspect", folder / "1.png", "--json", "--objective-na", "1.25").stdout)
    expected = {"frames": 3, "height": 540, "width": 630, "dtype": "uint8"}
    assert found.items() >= {**expected, "pixel_size_um": 0.1, "objective_na": 1.25}.items()


def test_train_then_evaluate_then_read_the_card(folder, tmp_path):
    model = tmp_path / "models" / "mine.hemolux"
    trained = run("train", "thick", folder, "--out", model, "--steps", 150, "--credit", "A lab")
    assert trained.exit_code == 0
    assert "Limits:" in trained.stdout
    assert json.loads(run("evaluate", model, folder, "--json").stdout)["f1"] > 0.95
    card = json.loads(run("card", model, "--json").stdout)
    assert card["command"] == f"hemolux train thick {folder.name} --out mine.hemolux --steps 150"
    assert card["credit"] == "A lab"


def test_findings_import_as_labels_and_an_empty_field_is_said_to_be_empty(folder, tmp_path):
    result = run("analyse", "thick", folder, "--out", tmp_path / "findings.csv")
    assert result.exit_code == 0
    assert "needs review" in result.stderr
    images = read_labels(tmp_path / "findings.csv").images
    assert {name: len(image.labels) for name, image in images.items()} == {
        f"{seed}.png": 8 if seed else 0 for seed in range(6)
    }


def test_a_field_taken_twice_counts_once_in_the_slides_result(tmp_path):
    rgb, _ = draw_smear(1, height=800, width=800)
    Image.fromarray(rgb).save(tmp_path / "a.png")
    Image.fromarray(np.rot90(rgb, 2)).save(tmp_path / "b.png")
    once, twice = (run("analyse", "thick", path) for path in (tmp_path / "a.png", tmp_path))
    assert "b.png: repeats a.png" in twice.stderr
    assert len(rows_of(twice)) > len(rows_of(once)) > 0
    assert twice.stderr.partition("As one slide")[2] == once.stderr.partition("As one slide")[2]


def test_a_bad_file_is_named_and_the_others_are_still_analysed(folder, tmp_path):
    (tmp_path / "cut.png").write_bytes((folder / "1.png").read_bytes()[:5000])
    result = run("analyse", "thick", tmp_path / "cut.png", folder / "2.png")
    assert result.exit_code == 1
    assert "cut.png" in result.stderr
    assert {row["file"] for row in rows_of(result)} == {"2.png"}


def test_an_unsuitable_file_gets_no_row_and_its_own_exit_status(tmp_path):
    Image.fromarray(np.full((400, 400, 3), 200, np.uint8)).save(tmp_path / "blank.png")
    result = run("analyse", "thick", tmp_path)
    assert (result.exit_code, rows_of(result)) == (3, [])
    assert "blank.png: unsuitable" in result.stderr


def test_each_cut_out_gets_one_row(tmp_path):
    rgb, ((x, y), *_) = draw_smear(1)
    Image.fromarray(rgb).crop((x - 30, y - 30, x + 30, y + 30)).save(tmp_path / "a.png")
    Image.fromarray(draw_smear(1, parasites=0)[0][:60, :60]).save(tmp_path / "b.png")
    rows = rows_of(run("analyse", "thick", tmp_path, "--cells"))
    assert [(row["file"], row["class"]) for row in rows] == [("a.png", "parasite"), ("b.png", "")]


@pytest.mark.parametrize("command", ["analyse", "train"])
@pytest.mark.parametrize("name", ["labels.csv", "setup.toml", "1.png"])
def test_output_never_replaces_data(folder, command, name):
    before = (folder / name).read_bytes()
    assert "would replace" in run(command, "thick", folder, "--out", folder / name).stderr
    assert (folder / name).read_bytes() == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["analyse", "nothing.hemolux", "{}"], "no such model file"),
        (["analyse", "{}/1.png", "{}"], "not a Hemolux model"),
        (["train", "thick", "{}", "--out", "{}/m", "--exposures", "9"], "exposures = '9'"),
        (["train", "thin", "{}", "--out", "{}/m"], "no class 'parasite'"),
        (["train", "thick", "{}", "--out", "{}/1.png/m"], "1.png"),
        (["inspect", "{}/labels.csv"], "labels.csv: not an image"),
        (["inspect", "{}/1.png", "--pixel-size-um", "-1"], "pixel_size_um"),
    ],
)
def test_a_mistake_gets_a_message_that_names_it(folder, words, cause):
    result = run(*(word.format(folder) for word in words))
    assert result.exit_code == 1
    assert cause in result.stderr


def test_analysis_needs_nothing_of_the_server_extra(folder):
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'onnx', 'django', 'celery']));"
        "from hemolux.cli.main import main; main()"
    )

    def base_install(*words):
        return subprocess.run(
            [sys.executable, "-c", program, *words], capture_output=True, text=True
        )

    assert base_install("analyse", "thick", folder / "1.png").stdout.count("parasite") == 8
    assert "[server] extra" in base_install("train", "thick", folder, "--out", folder / "m").stderr
