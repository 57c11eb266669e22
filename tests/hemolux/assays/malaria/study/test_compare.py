import csv
import json
from dataclasses import replace

import numpy as np
import pytest
import scipy.io
from click.testing import CliRunner

import hemolux
from hemolux.api import simulate
from hemolux.cli.main import main
from hemolux.errors import InputError, TrainingError
from hemolux.formats.folder import labelled_fields
from tests.support.browser import chromium

LEDS = "rings:1@0,4@0.2,4@0.7:630,530nm"
QUICK = {"steps": 20, "trials": 2}


def run(*words):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture(scope="module")
def thin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("thin")
    simulate("thin", folder, slides=4, size_px=220, leds=LEDS)
    return folder


@pytest.fixture(scope="module")
def thin_study(thin, tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    run(
        "compare", "thin", thin, "--out", out, "--steps=20", "--trials=2", "--schemes=Pair, learned"
    )
    return out


def write_cell_arrays(folder, classes):
    """Only frame 1 shows the spot that marks an infected cell."""
    rng = np.random.default_rng(0)
    for name in ("infected", "healthy"):
        cells = rng.normal(1000, 10, (28, 28, 6, 40)).astype(np.float32)
        cells[11:17, 11:17, 1] -= 900 * (name == "infected")
        scipy.io.savemat(folder / f"{name}.mat", {"cells": cells})
    (folder / "labels.csv").write_text(
        "file,class\ninfected.mat,{}\nhealthy.mat,{}\n".format(*classes)
    )


def test_the_files_agree_with_each_other(thin_study):
    results, trials = (rows_of(thin_study / f"{name}.csv") for name in ("results", "trials"))
    assert [(row["scheme"], row["seed"]) for row in trials] == [
        (scheme, seed) for scheme in ("pair", "learned") for seed in "01"
    ]
    for result, own in zip(results, (trials[:2], trials[2:]), strict=True):
        scores = [float(row["score"]) for row in own]
        assert float(result["average"]) == pytest.approx(np.mean(scores), abs=1e-6)
        assert float(result["std"]) == pytest.approx(np.std(scores, ddof=1), abs=1e-6)
        assert int(result["errors"]) == sum(int(r["missed"]) + int(r["false_alarms"]) for r in own)
    (ratio,) = rows_of(thin_study / "ratios.csv")
    assert [ratio["best_fixed_errors"], ratio["learned_errors"]] == [r["errors"] for r in results]
    patterns = rows_of(thin_study / "patterns.csv")
    assert len(patterns) == 2 * 2 * 2 * 18
    assert {row["simulated"] for row in [*results, *trials, ratio, *patterns]} == {"true"}


def test_no_model_saw_the_test_slide(thin_study):
    for row in rows_of(thin_study / "trials.csv"):
        card = hemolux.load_model(thin_study / "trials" / row["model"]).manifest.card
        assert card.data.startswith("3 simulated")


def test_the_page_stands_alone(thin_study):
    requests = []
    with chromium() as browser:
        page = browser.new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.goto((thin_study / "index.html").as_uri())
        assert "simulated" in page.inner_text("h1")
        assert page.locator("h2 .badge").count() == page.locator(".card").count() == 5
        # Two schemes, then mean and variance, each in two exposures and two colours.
        assert page.locator(".cut-off").count() == 4 * 2 * 2
        assert page.evaluate("[...document.images].filter(i => i.naturalWidth).length") == 2 * 6
    assert [url for url in requests if not url.startswith("data:")] == [page.url]


def test_an_interrupted_study_goes_on(tmp_path):
    write_cell_arrays(tmp_path, ["infected", "uninfected"])
    options = {**QUICK, "schemes": ["all"], "out": tmp_path / "out"}

    def interrupt(progress):
        if progress.details.get("trial") == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        hemolux.compare("thin", tmp_path, on_progress=interrupt, **options)
    seen = []
    resumed = hemolux.compare("thin", tmp_path, on_progress=seen.append, **options)
    assert {progress.details.get("trial") for progress in seen} == {None, 1}
    done = [progress.done for progress in seen if progress.stage == "Comparing"]
    assert done == sorted(done)
    assert done[-1] == seen[-1].total
    assert resumed.tables == hemolux.compare("thin", tmp_path, **options | {"out": None}).tables

    cells = scipy.io.loadmat(tmp_path / "healthy.mat")["cells"]
    scipy.io.savemat(tmp_path / "healthy.mat", {"cells": cells + 1})
    seen.clear()
    hemolux.compare("thin", tmp_path, on_progress=seen.append, **options)
    assert {progress.details.get("trial") for progress in seen} == {None, 0, 1}


@pytest.mark.parametrize(
    ("assay", "classes"), [("thin", ["infected", "uninfected"]), ("thick", ["parasite", ""])]
)
def test_cell_arrays_without_angles(tmp_path, assay, classes):
    write_cell_arrays(tmp_path, classes)
    options = {"steps": 60, "trials": 1, "leave_out_frames": [0, 5], "out": tmp_path / "out"}
    study = hemolux.compare(assay, tmp_path, colour_rows=["all", "red"], **options)
    rows = {(row["colours"], row["scheme"]): row for row in study.tables["results"].rows}
    scored = {arm for arm, row in rows.items() if "note" not in row}
    assert scored == {("all", "all"), ("all", "random"), ("all", "learned")}
    assert "na_x" in rows["all", "ring"]["note"]
    assert "red" in rows["red", "learned"]["note"]
    assert rows["all", "learned"]["metric"] == "accuracy"
    assert rows["all", "learned"]["average"] > 0.9
    assert not any(row["weight"] for row in study.tables["patterns"].rows if row["frame"] in (0, 5))
    assert "simulated" not in study.title
    assert "could not be shown" in study.conclusions[-1]

    model = tmp_path / "out" / "trials" / study.tables["trials"].rows[-1]["model"]
    findings = run("analyse", model, tmp_path / "infected.mat", "--cells").splitlines()[1:]
    assert [line.split(",")[0] for line in findings] == [f"infected.mat#{n}" for n in range(40)]
    assert hemolux.evaluate(model, tmp_path).scores["recall"] > 0.9
    found = json.loads(run("inspect", tmp_path / "infected.mat", "--json"))
    assert (found["cut_out_cells"], found["frames"], found["width"]) == (40, 6, 28)


def test_transfer_to_another_microscope(tmp_path):
    for seed, slides in enumerate((3, 1)):
        options = {"seed": seed, "microscope_seed": seed, "slides": slides, "leds": LEDS}
        simulate("thick", tmp_path / str(seed), size_px=300, **options)
    study = hemolux.compare(
        "thick", tmp_path / "0", test=tmp_path / "1", schemes=["all", "learned"], steps=20, trials=1
    )
    assert study.title == "Transfer test: simulated thick film"
    assert study.method["Test slides"] == "sim-thick-1-01"
    assert "outlines/" in study.method["Counting"]
    assert "uniform light" in study.conclusions[1]
    for row in study.tables["results"].rows:
        assert row["metric"] == "f1"
        assert row["average"] == row["majority"]
        assert 0 <= row["iou"] <= 1


def test_a_study_that_could_mislead_is_refused(thin):
    fields = labelled_fields(thin)
    with pytest.raises(TrainingError, match="Too few slides"):
        hemolux.compare("thin", fields[:2])
    with pytest.raises(TrainingError, match="in both folders"):
        hemolux.compare("thin", fields, test=fields[:1])
    with pytest.raises(TrainingError, match="same image"):
        hemolux.compare("thin", fields, test=[replace(fields[0], slide="renamed")])
    with pytest.raises(TrainingError, match="needs LED stacks"):
        hemolux.compare("thin", [replace(fields[0], open=lambda: grey(fields[0]))])
    with pytest.raises(TrainingError, match="needs two exposures"):
        hemolux.compare("thin", fields, schemes=["pair"], exposures=1)
    with pytest.raises(InputError, match="schemes = 'rings'"):
        hemolux.compare("thin", fields, schemes=["rings"])


def grey(field):
    capture = field.open()
    return replace(capture, pixels=capture.read(slice(1)), lights=())
