import numpy as np
import pytest

from hardware_agent.instrument.instrument import Instrument
from hemolux.errors import InputError
from hemolux.optics.pattern import Pattern
from hemolux.optics.plan import CapturePlan
from tests.support.instruments import Webcam, calibrate, captured, configured, simulated
from tests.support.serial_boards import HomeBuiltBoard

DEAD = (3, 70)


@pytest.fixture(scope="module")
def calibrated(tmp_path_factory):
    with simulated(tmp_path_factory.mktemp("agent"), seed=3, dead_leds=DEAD) as instrument:
        yield instrument, calibrate(instrument), instrument.rig.devices.camera


def test_it_recovers_the_planted_gains_dead_leds_and_camera(calibrated):
    _, summary, simulator = calibrated
    leds = simulator.microscope.leds
    planted = simulator.microscope.brightness / np.sqrt(1 - leds.na**2)
    ratios = np.array(summary.led_gains) / planted
    ratios[list(DEAD)] = np.nan
    # A whole colour's output cannot be told from the camera's response to it.
    ratios = ratios.reshape(3, -1) / np.nanmedian(ratios.reshape(3, -1), axis=1, keepdims=True)
    print(f"gains: planted SD {np.log(planted).std():.3f}, error SD {np.nanstd(ratios):.4f}")
    assert np.nanmax(np.abs(ratios - 1)) < 0.04
    assert summary.dead_leds == DEAD
    assert summary.dark_level == pytest.approx(64, abs=0.1)
    assert summary.read_noise_counts == pytest.approx(3 / 2.5, rel=0.06)
    assert summary.electrons_per_count == pytest.approx(2.5, rel=0.05)
    assert summary.linearity_error < 0.002
    assert not summary.response
    assert any("dead" in warning for warning in summary.warnings)


def test_it_flattens_captures_and_evens_out_patterns(calibrated):
    instrument, summary, simulator = calibrated
    lights = instrument.describe().lights
    # One exposure for each green LED of the second ring.
    pattern = Pattern(drive=np.eye(len(lights))[46:54].tolist(), lights=lights)
    simulator.mount("blank")
    capture, records = captured(instrument, CapturePlan(light="pattern", pattern=pattern))
    (raw, *_) = instrument.capture(CapturePlan(light="bright_field"))
    simulator.mount(None)

    assert {record.calibration for record in records} == {summary.id}
    planted, levels = simulator.microscope.brightness[46:54], capture.read().mean(axis=(1, 2))
    assert planted.std() / planted.mean() > 0.03
    assert levels.std() / levels.mean() < 0.005
    flat = (capture.read() / levels[:, None, None]).mean(axis=0)
    assert flat.std() < 0.007
    assert raw.pixels.std() / raw.pixels.mean() > 0.015, "raw pixels keep the vignetting"
    assert not set(DEAD) & set(raw.record.drive)


def test_a_bent_camera_is_made_linear(tmp_path):
    with simulated(tmp_path, leds="rings:1@0,4@0.15", gamma=2.2) as instrument:
        summary = calibrate(instrument)
        bent, _ = captured(instrument, CapturePlan(light="bright_field"))
    with simulated(tmp_path / "linear", leds="rings:1@0,4@0.15") as instrument:
        calibrate(instrument)
        linear, _ = captured(instrument, CapturePlan(light="bright_field"))
    assert summary.linearity_error > 0.2
    contrasts = [capture.read().std() / capture.read().mean() for capture in (bent, linear)]
    assert contrasts[0] == pytest.approx(contrasts[1], rel=0.03)


def test_history_is_kept_and_only_a_fitting_calibration_is_used(tmp_path):
    with simulated(tmp_path, leds="rings:1@0,4@0.15") as instrument:
        first, second = calibrate(instrument), calibrate(instrument)
    with simulated(tmp_path, leds="rings:1@0,4@0.15") as instrument:
        assert instrument.calibrations.history() == [second, first]
        assert instrument.describe().calibration == second
    with simulated(tmp_path, leds="rings:1@0,6@0.15") as instrument:
        assert instrument.describe().calibration is None


@pytest.mark.parametrize("film", ["thick", "thin"])
def test_a_step_done_wrongly_is_refused_and_can_be_repeated(tmp_path, monkeypatch, film):
    with simulated(tmp_path, film=film, leds="rings:1@0,4@0.15,4@0.6") as instrument:
        simulator = instrument.rig.devices.operator
        with pytest.raises(InputError, match="not the next step"):
            instrument.calibrate("blank")
        instrument.calibrate("dark")
        for step, left_on, message in (
            ("blank", None, "something in view"),
            ("diffuser", "blank", "Put the diffuser on the stage"),
        ):
            simulator.mount(left_on)
            with monkeypatch.context() as forgetful:
                forgetful.setattr(simulator, "mount", lambda what: None)
                with pytest.raises(InputError, match=message):
                    instrument.calibrate(step)
            summary = instrument.calibrate(step)
        assert instrument.calibrations.history() == [summary]


def test_a_lamp_left_on_is_refused_and_photographs_stay_unbent(tmp_path, monkeypatch):
    webcam = Webcam(monkeypatch, lambda: 8)
    with Instrument.open(configured(), tmp_path) as instrument:
        assert [step.name for step in instrument.describe().calibration_steps] == ["dark", "blank"]
        with pytest.raises(InputError, match="Switch off the lamp"):
            instrument.calibrate("dark")
        webcam.scene = lambda: 0
        instrument.calibrate("dark")
        webcam.scene = lambda: [4, 5, 8]
        assert not instrument.calibrate("blank").response
        photo, _ = captured(instrument, instrument.stack_plan())
    assert photo.read()[:, 0, 0] / photo.lights[0].exposure_ms == pytest.approx([8, 5, 4], rel=0.02)


def test_a_home_built_source_that_cannot_dim_is_calibrated(tmp_path, monkeypatch):
    with HomeBuiltBoard() as board:
        Webcam(monkeypatch, lambda: board.levels @ [2, 0, 1, 0])
        sources = [{"channel": n, "wavelength_nm": 450 + 100 * n} for n in range(3)]
        light = {"driver": "template", "port": board.port, "sources": sources}
        light |= {"on": "SET {channel} 1", "off": "CLEAR", "acknowledgement": "OK"}
        config = configured(light=light, camera={"driver": "opencv", "colour": False})
        with Instrument.open(config, tmp_path) as instrument:
            assert calibrate(instrument).dead_leds == (1,)
            (frame,) = instrument.capture(CapturePlan(light="bright_field"))
    assert frame.record.drive == {0: 255, 2: 255}
