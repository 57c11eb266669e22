from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import hemolux
from hemolux.errors import TrainingError
from hemolux.optics.capture import Capture
from hemolux.simulate import SimulatedMicroscope, SimulatedSlide, simulate_field
from tests.support.planted_stacks import LIGHTS, TELLING_FRAMES, planted_cells

TRAINING, UNSEEN = planted_cells(0, 360), planted_cells(1, 120)


def accuracy(model):
    return hemolux.evaluate(model, UNSEEN).scores["accuracy"]


def verdict(model, capture):
    return hemolux.analyse(model, capture, cell=True)


@pytest.fixture(scope="module")
def model():
    return hemolux.train("thin", TRAINING, steps=400, leave_out_centre=True)


def test_learning_finds_the_leds_that_show_the_infection(model):
    light = np.array(model.manifest.pattern.drive) * UNSEEN[0].open().read().mean(axis=(1, 2))
    assert (light[:, TELLING_FRAMES].sum(axis=1) / light.sum(axis=1)).max() > 0.9
    assert not light[:, [0, 9]].any()
    assert accuracy(model) > 0.97


def test_uniform_light_cannot_see_it():
    assert accuracy(hemolux.train("thin", TRAINING, steps=200, scheme="all")) < 0.8


def test_two_exposures_give_what_the_stack_gives_at_any_gain(model):
    for cell in UNSEEN[:6]:
        stack = cell.open()
        exposures = np.einsum("kn,nyx->kyx", model.manifest.pattern.frame_weights(), stack.read())
        (expected,) = verdict(model, stack).findings
        (found,) = verdict(model, Capture(exposures * [[[0.1]], [[7]]])).findings
        assert found.class_name == expected.class_name == cell.labels[0].class_name
        assert found.score == pytest.approx(expected.score, abs=1e-4)


def test_other_light_is_unsuitable(model):
    stack = UNSEEN[0].open()
    for other in (replace(stack, lights=LIGHTS[::-1]), Capture(stack.read()[:5])):
        assert verdict(model, other).faults[0].code == "light"


def test_two_frames_of_the_stack_are_not_its_two_exposures(model):
    picked = Capture(UNSEEN[0].open().read()[1:3], lights=LIGHTS[1:3])
    assert "single LEDs" in verdict(model, picked).faults[0].message


def test_a_field_is_not_judged_by_its_middle_cell(model):
    field = Capture(np.tile(UNSEEN[0].open().read(), (1, 5, 5)))
    assert verdict(model, field).faults[0].code == "size"


def test_a_colour_photograph_is_never_three_exposures():
    model = hemolux.train("thin", TRAINING[:60], steps=20, exposures=3)
    frames = UNSEEN[0].open().read()[:3]
    assert verdict(model, Capture(frames)).suitable
    assert verdict(model, Capture(frames, is_colour=True)).faults[0].code == "light"


@pytest.mark.parametrize(
    ("options", "exposures"),
    [
        ({"exposures": 1}, 1),
        ({"exposures": 8}, 8),
        ({"signed": True}, 2),
        ({"recipe": "paper"}, 2),
        ({"recipe": "paper", "exposures": 1}, 1),
    ],
    ids=str,
)
def test_every_kind_of_pattern_is_reported_as_it_forms_and_exported(options, exposures):
    reports = []
    model = hemolux.train("thin", TRAINING[:60], steps=20, on_progress=reports.append, **options)
    drives = [r.details["pattern"]["drive"] for r in reports if r.stage == "Training"]
    assert drives[0] != drives[-1]
    np.testing.assert_array_equal(drives[-1], model.manifest.pattern.drive)
    assert np.shape(drives[-1]) == (exposures, len(LIGHTS))
    assert len(verdict(model, UNSEEN[0].open()).findings) == 1


def test_training_refuses_one_class_one_slide_and_mismatched_stacks():
    with pytest.raises(TrainingError, match="180 infected and 0 uninfected"):
        hemolux.train("thin", TRAINING[1::2])
    with pytest.raises(TrainingError, match="Too few slides"):
        hemolux.train("thin", planted_cells(0, 40, slides=1))
    stack = TRAINING[-1].open()
    for changes in ({"lights": LIGHTS[::-1]}, {"pixels": stack.read()[1:], "lights": ()}):
        odd = replace(TRAINING[-1], open=partial(replace, stack, name="odd.tif", **changes))
        with pytest.raises(TrainingError, match=r"don't match.*odd\.tif"):
            hemolux.train("thin", [*TRAINING[:60], odd])


def test_a_white_cell_counts_once_however_many_lobes_it_has():
    slide = replace(SimulatedSlide.from_seed("thick", 77), white_cells_per_ul=30_000)
    field = simulate_field(SimulatedMicroscope.for_film("thick"), slide, size_px=512)
    model = Path(__file__).parents[4] / "backend/demo/models/thick.hemolux"
    findings = hemolux.analyse(model, field.capture).findings
    planted = sum(label.class_name == "white_cell" for label in field.labels)
    assert sum(finding.class_name == "white_cell" for finding in findings) == pytest.approx(
        planted, abs=2
    )
