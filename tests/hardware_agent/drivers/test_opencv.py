import pytest

from hardware_agent.drivers.interfaces import DeviceError
from tests.support.instruments import Webcam, opened


def test_queued_frames_are_never_served_and_colours_come_in_order(monkeypatch):
    webcam = Webcam(monkeypatch, lambda: 0)
    with opened("camera", driver="opencv") as camera:
        webcam.scene = lambda: [1, 2, 3]
        image = camera.expose(20.04)
        assert (image.pixels[:, 0, 0].tolist(), image.exposure_ms) == ([60, 40, 20], 20)
        webcam.is_plugged_in = False
        with pytest.raises(DeviceError, match="gave no frame"):
            camera.expose(20)


def test_directshow_records_the_power_of_two_that_it_used(monkeypatch):
    Webcam(monkeypatch, lambda: 0)
    with opened("camera", driver="opencv", backend="dshow") as camera:
        assert camera.expose(20).exposure_ms == 1000 / 64


def test_automatic_exposure_is_allowed_for_photographs_alone(monkeypatch):
    Webcam(monkeypatch, lambda: 5, has_manual_exposure=False)
    with opened("camera", driver="opencv") as camera:
        assert camera.expose(20).exposure_ms is None
    with (
        pytest.raises(DeviceError, match="only take photographs"),
        opened("camera", driver="opencv", colour=False),
    ):
        pass


def test_opencv_itself_reports_an_absent_camera(tmp_path):
    with (
        pytest.raises(DeviceError, match="cannot be opened"),
        opened("camera", driver="opencv", device=str(tmp_path / "video")),
    ):
        pass
