import numpy as np
import pytest
import tifffile
from scipy.stats import mannwhitneyu

from hemolux import api
from hemolux.assays import get_assay
from hemolux.assays.flow import stream
from hemolux.assays.flow.field_of_view import field_of_view_mm
from hemolux.assays.flow.logistic import separation
from hemolux.assays.flow.settings import FlowStudy
from hemolux.errors import InputError, TrainingError
from hemolux.fields import Label, LabelledField
from hemolux.formats.model_file import Model
from hemolux.optics.capture import Capture

EVENT_FRAMES = range(10, 2500, 25)
# Ratio, the accepted frames of each class, and their fields of view. The last four have a grating.
TABLE_3 = [
    (0.02, 1427, 2108, 0.09, 0.25),
    (0.04, 4008, 3067, 0.27, 0.37),
    (0.06, 6452, 4120, 0.45, 0.51),
    (0.08, 7954, 6051, 0.56, 0.76),
    (0.02, 1416, 2288, 0.08, 0.27),
    (0.04, 4173, 3213, 0.27, 0.38),
    (0.06, 6826, 4207, 0.45, 0.51),
    (0.08, 8354, 6199, 0.57, 0.76),
]


def recording(row, *, seed=0, gain=1, mark=0, events=EVENT_FRAMES):
    """Each particle darkens one row and, with `mark`, changes the last."""
    frames = np.random.default_rng([seed, row]).normal(1000 * gain, 5, (2500, 6, 8))
    frames[events, row] -= 100
    frames[events, -1] += mark
    return frames.astype(np.uint16)


def rounds_of(count, classes="ab", conditions=lambda number, row: {}):
    def field(number, row, name):
        capture = Capture(recording(row, seed=number, **conditions(number, row)))
        return LabelledField(f"{name}{number}", lambda: capture, (Label(name),), str(number))

    return [field(number, *each) for number in range(count) for each in enumerate(classes)]


def train(fields, **options):
    return api.train("flow", fields, **{"classifier": "linear", **options})


@pytest.fixture(scope="module")
def model():
    return Model.from_bytes(train(rounds_of(4, "abc")).to_bytes())


@pytest.mark.parametrize(("ratio", "a", "b", "a_mm", "b_mm"), TABLE_3)
def test_table_3_follows_from_its_counts(ratio, a, b, a_mm, b_mm):
    frames = (a + b) / (2 * ratio)
    assert field_of_view_mm(a / frames, 16_700, FlowStudy()) == pytest.approx(a_mm, abs=0.015)
    assert field_of_view_mm(b / frames, 9_200, FlowStudy()) == pytest.approx(b_mm, abs=0.015)


def test_separation_is_mann_whitneys():
    patterns = np.random.default_rng(0).integers(0, 9, (50, 5)).astype(np.float32)
    u = mannwhitneyu(patterns[:20], patterns[20:]).statistic
    found = separation(patterns, (np.arange(50) >= 20).astype(int))
    assert found == pytest.approx(abs(2 * u / 600 - 1), abs=1e-6)


def test_clean_rounds_are_validated(model):
    card = model.manifest.card
    assert card.scores["accuracy"] > 0.99
    assert card.scores["mislabelling_error"] == pytest.approx(0.5, abs=0.15)
    assert not any("bias" in limit for limit in card.limits)


def test_batches_and_single_frames_find_the_planted_events(model, monkeypatch):
    monkeypatch.setattr(stream, "BATCH_PIXELS", 48 * 10)
    frames, watch = recording(2, seed=9), get_assay("flow").watch(model, 6, 8)
    found = [(each.frame, each.class_name) for each in api.analyse(model, Capture(frames)).findings]
    assert found == [(at, name) for at, frame in enumerate(frames) if (name := watch(frame))]
    assert found == [(at, "c") for at in EVENT_FRAMES]


@pytest.mark.parametrize(
    ("conditions", "words"),
    [
        (lambda number, row: {"mark": 40 * ((number + row) % 2)}, "beats a coin"),
        (lambda number, row: {"gain": 1 + row / 20}, "The beam alone"),
    ],
)
def test_planted_bias_is_flagged(conditions, words):
    card = train(rounds_of(4, conditions=conditions)).manifest.card
    assert words in card.limits[0]


def test_one_recording_of_each_class_gives_no_accuracy():
    card = train(rounds_of(1)).manifest.card
    assert not card.scores
    assert "bias cannot be ruled out" in card.limits[0]


def test_no_particles_and_another_size_are_named(model):
    [fault] = api.analyse(model, Capture(recording(0, events=[]))).faults
    assert "no particles" in fault.message
    [fault] = api.analyse(model, Capture(recording(0)[:, :5])).faults
    assert "8 × 5 pixels, but the model is for 8 × 6" in fault.message
    with pytest.raises(TrainingError, match="show no particles"):
        train(rounds_of(2, conditions=lambda number, row: {"events": []}))


@pytest.mark.parametrize("kind", ["plain.tif", "packed.tif", "array.npy"])
def test_a_long_file_is_read_and_a_truncated_one_refused(model, tmp_path, kind):
    path = tmp_path / kind
    if kind == "array.npy":
        np.save(path, recording(1))
    else:
        tifffile.imwrite(path, recording(1), compression="zlib" if "packed" in kind else None)
    assert [each.frame for each in api.analyse(model, path).findings] == list(EVENT_FRAMES)
    path.write_bytes(path.read_bytes()[:100_000])
    with pytest.raises(InputError, match="truncated"):
        api.analyse(model, path)


def test_the_study_compares_two_sets_of_recordings(tmp_path):
    options = {"binnings": [2], "particle_ratios": [0.02], "particles_per_ml": [1e4, 1e4]}
    study = api.compare(
        "flow", rounds_of(4), test=rounds_of(2), out=tmp_path, classifier="linear", **options
    )
    rows = study.tables["results"].rows
    assert [row["setting"] for row in rows] == ["8×6", "4×3"] * 2
    assert rows[0]["error"] < 0.01 < 0.3 < rows[1]["error"]
    assert "With grating" in (tmp_path / "index.html").read_text()
