import pytest

from hardware_agent.instrument.check import check_devices
from hardware_agent.instrument.config import InstrumentConfig
from tests.support.instruments import Webcam, configured
from tests.support.serial_boards import IlluminateBoard


def failures(config, folder):
    return {each.device: each.message for each in check_devices(config, folder) if not each.ok}


def test_a_sound_microscope_passes_every_check(tmp_path):
    checks = list(check_devices(InstrumentConfig(simulated={"size_px": 64}), tmp_path))
    assert all(each.ok for each in checks), checks
    assert {"light", "camera", "exposure", "stage", "calibration"} <= {c.device for c in checks}


def test_every_absent_device_is_reported(tmp_path):
    absent = str(tmp_path / "absent")
    config = configured(
        light={"driver": "illuminate", "port": absent, "distance_mm": 50},
        camera={"driver": "folder", "path": absent, "width": 8, "height": 8},
    )
    assert set(failures(config, tmp_path)) == {"light", "camera"}


@pytest.mark.parametrize(
    ("lit", "unlit", "advice"),
    [(0, 0, "check the LEDs' power"), (10, 8, "Shield it from room light"), (10, 0, None)],
)
def test_it_tells_whether_the_camera_sees_the_leds(tmp_path, monkeypatch, lit, unlit, advice):
    with IlluminateBoard("2.32", side=3) as board:
        Webcam(monkeypatch, lambda: lit if board.levels.any() else unlit)
        config = configured(
            light={"driver": "illuminate", "port": board.port, "distance_mm": 50},
            camera={"driver": "opencv", "colour": False},
        )
        found = failures(config, tmp_path)
        assert not board.levels.any()
    assert advice in found["light and camera"] if advice else not found


def test_a_camera_with_a_gamma_fails_until_calibrated(tmp_path):
    config = InstrumentConfig(simulated={"size_px": 64, "gamma": 2.2})
    assert "gamma" in failures(config, tmp_path)["exposure"]
