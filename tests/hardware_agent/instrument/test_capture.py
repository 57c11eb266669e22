import io
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from hardware_agent.drivers.interfaces import DeviceError
from hardware_agent.instrument.instrument import Instrument
from hemolux.assays import get_assay
from hemolux.errors import InputError
from hemolux.formats.model_file import Model
from hemolux.optics.exposure import digital_sums
from hemolux.optics.pattern import Pattern
from hemolux.optics.plan import CapturePlan
from tests.support.instruments import Webcam, captured, configured, simulated
from tests.support.serial_boards import IlluminateBoard, OpenUc2Board

THICK = Model.load(Path(__file__).parents[3] / "backend/demo/models/thick.hemolux")
SMALL_ARRAY = "rings:1@0,4@0.15,4@0.4"
GREY_WEBCAM = {"driver": "opencv", "colour": False}


def test_a_patterns_exposures_are_the_weighted_sums_of_the_stack(tmp_path):
    with simulated(tmp_path, leds=SMALL_ARRAY) as instrument:
        stack, records = captured(instrument, instrument.stack_plan())
        drive = np.random.default_rng(0).random((2, 27)) ** 2
        drive[1] *= np.tile([0] * 5 + [1] * 4, 3)
        pattern = Pattern(drive=drive.tolist(), lights=instrument.describe().lights)
        exposures, _ = captured(instrument, CapturePlan(light="pattern", pattern=pattern))

    times_ms = [record.light.exposure_ms for record in records]
    assert min(times_ms[5:9]) > 5 * max(times_ms[:5]), "dark field is exposed for longer"
    assert max(record.saturated_share for record in records) < 2e-4
    sums = digital_sums(stack, pattern.frame_weights(stack.lights))
    ratios = exposures.read().mean(axis=(1, 2)) / sums.mean(axis=(1, 2))
    assert ratios[0] == pytest.approx(ratios[1], rel=0.01)
    # A stack's own exposures are only as exact as they need to be.
    assert 0.8 < ratios[0] < 2.2
    for exposure, digital in zip(exposures.read(), sums, strict=True):
        assert np.corrcoef(exposure.ravel(), digital.ravel())[0, 1] > 0.97


@pytest.mark.parametrize("leds", [None, "matrix:32x32:4mm:60mm"])
def test_a_model_finds_parasites_under_its_own_array_and_another(tmp_path, leds):
    assay, found = get_assay("thick"), []
    for per_ul in (0, 100_000):
        with simulated(tmp_path, leds=leds, size_px=256, parasites_per_ul=per_ul) as instrument:
            capture, _ = captured(instrument, assay.capture_plan(THICK))
        analysis = assay.analyse(THICK, capture)
        assert analysis.suitable, analysis.faults
        found.append(sum(finding.class_name == "parasite" for finding in analysis.findings))
    assert found[0] <= 2
    assert found[1] >= 8


def test_an_array_that_cannot_give_the_light_is_refused(tmp_path):
    with (
        simulated(tmp_path, leds="rings:1@0,4@0.15") as instrument,
        pytest.raises(InputError, match="rain a pattern for it"),
    ):
        instrument.frames_of(get_assay("thick").capture_plan(THICK))


def test_three_colours_of_led_make_a_white_balanced_photograph(tmp_path):
    with simulated(tmp_path, film="thin") as instrument:
        photo, _ = captured(instrument, CapturePlan(light="bright_field", is_colour=True))
    assert photo.is_colour
    whites = np.quantile(photo.read(), 0.999, axis=(1, 2))
    assert whites == pytest.approx(whites.mean(), rel=0.03)


def test_the_preview_meters_itself_and_follows_the_focus(tmp_path):
    with simulated(tmp_path, leds=SMALL_ARRAY) as instrument:
        assert instrument.preview().meters.focus == 0
        instrument.show([1] * 27)
        assert instrument.preview(exposure_ms=200).meters.saturated_share > 0.5
        sharp = [instrument.preview() for _ in range(5)][-1]
        instrument.move(z_um=30)
        blurred = instrument.preview()
        with pytest.raises(InputError, match="needs 27 levels"):
            instrument.show([1])
    assert sharp.meters.saturated_share == 0
    assert sharp.meters.focus > 1.2 * blurred.meters.focus
    assert Image.open(io.BytesIO(sharp.jpeg)).size == (96, 96)


@pytest.fixture
def wired(tmp_path, monkeypatch):
    """The real drivers, between a board and a camera that sees LED n as n + 1 counts a ms."""
    with IlluminateBoard("1.32", side=3, channels=1) as board:
        webcam = Webcam(monkeypatch, lambda: board.levels @ np.arange(1, 10) / 255)
        light = {"driver": "illuminate", "port": board.port, "distance_mm": 50}
        config = configured(light=light | {"max_current_a": 0.1}, camera=GREY_WEBCAM)
        with Instrument.open(config, tmp_path) as instrument:
            yield board, webcam, instrument
        assert not board.levels.any()


def test_every_frame_is_of_its_own_light(wired):
    _, _, instrument = wired
    frames = list(instrument.capture(instrument.stack_plan()))
    rates = [frame.pixels.mean() / frame.record.light.exposure_ms for frame in frames]
    assert rates == pytest.approx(range(1, 10), rel=0.01)
    assert [frame.record.drive for frame in frames] == [{led: 255} for led in range(9)]


def test_the_leds_go_off_on_an_error_and_when_a_capture_is_dropped(wired):
    board, webcam, instrument = wired
    with closing(instrument.capture(instrument.stack_plan())) as frames:
        next(frames)
        assert board.levels.any()
        assert instrument.preview().meters.brightness > 0.3
    assert not board.levels.any()

    instrument.show([1] * 9)
    assert board.levels.tolist() == [141] * 9, "dimmed to the current limit"
    webcam.is_plugged_in = False
    with pytest.raises(DeviceError, match="gave no frame"):
        list(instrument.capture(instrument.stack_plan()))
    assert not board.levels.any()


def test_light_too_bright_for_the_shortest_exposure_is_dimmed_and_scaled_back(wired):
    board, webcam, instrument = wired
    instrument.show([1] + [0] * 8)
    webcam.scene = lambda: 3.0 * board.levels[0]
    capture, (record,) = captured(instrument, instrument.shown_plan())
    assert record.drive[0] < 100
    assert capture.read().mean() / record.light.exposure_ms == pytest.approx(3 * 255, rel=0.01)
    assert board.levels[0] == 255, "the shown light comes back"

    webcam.scene = lambda: 1000
    with pytest.raises(InputError, match="saturates even at its shortest exposure"):
        captured(instrument, instrument.shown_plan())


def test_a_frame_is_retaken_if_the_board_switched_itself_off(tmp_path, monkeypatch):
    with OpenUc2Board() as board:
        Webcam(monkeypatch, lambda: 10 * board.levels.any())
        light = {"driver": "openuc2", "port": board.port, "leds": "matrix:8x8:4mm:60mm"}
        with Instrument.open(configured(light=light, camera=GREY_WEBCAM), tmp_path) as instrument:
            instrument.show([1] + [0] * 191)
            board.overheat()
            (frame,) = instrument.capture(instrument.shown_plan())
    assert frame.pixels.mean() == pytest.approx(10 * frame.record.light.exposure_ms, abs=1)


def test_a_lamp_and_a_colour_camera_take_photographs_and_no_patterns(tmp_path, monkeypatch):
    Webcam(monkeypatch, lambda: [4, 5, 8])
    with Instrument.open(configured(), tmp_path) as instrument:
        photo, _ = captured(instrument, instrument.stack_plan())
        with pytest.raises(InputError, match="has no LED array"):
            instrument.frames_of(get_assay("thick").capture_plan(THICK))
        with pytest.raises(InputError, match="Move the slide by hand"):
            instrument.next_field()
    assert photo.is_colour
    assert photo.read()[:, 0, 0] / photo.lights[0].exposure_ms == pytest.approx([8, 5, 4], rel=0.02)
