"""picamera2 imports only on a Pi, so this runs against a stand-in for its documented calls."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from hardware_agent.drivers.interfaces import DeviceError
from tests.support.instruments import opened

WIDTH, HEIGHT, STRIDE_PX = 20, 12, 32


class Pi:
    """A new exposure takes three frames to act. Each raw pixel is the exposure in 100 µs."""

    sensor_modes = [
        {"size": (10, 6), "bit_depth": 10, "unpacked": "SRGGB10"},
        {"size": (WIDTH, HEIGHT), "bit_depth": 12, "unpacked": "SRGGB12"},
    ]
    camera_controls = {"ExposureTime": (114, 30_000, None), "ColourGains": (0, 32, None)}

    def __init__(self, raw_format):
        self._raw_format = raw_format
        self._exposures_us = [5000]
        self.unreleased = 0

    def create_still_configuration(self, **streams):
        assert streams["raw"]["format"] == "SRGGB12"
        assert streams["controls"]["AeEnable"] == streams["controls"]["AwbEnable"] is False
        return streams

    def configure(self, streams):
        self._streams = streams | {"raw": streams["raw"] | {"format": self._raw_format}}

    def camera_configuration(self):
        return self._streams

    def start(self):
        pass

    close = start

    def capture_metadata(self):
        return {"SensorBlackLevels": (4096,) * 4}

    def set_controls(self, controls):
        self._exposures_us = [self._exposures_us[-1]] * 3 + [controls["ExposureTime"] // 20 * 20]

    def capture_request(self, *, flush):
        assert flush
        used_us = self._exposures_us.pop(0) if self._exposures_us[1:] else self._exposures_us[0]
        arrays = {
            "raw": np.full((HEIGHT, STRIDE_PX), used_us // 100, np.uint16).view(np.uint8),
            "main": np.full((HEIGHT, WIDTH, 3), [1, 2, 3], np.uint8),
        }
        self.unreleased += 1
        return SimpleNamespace(
            get_metadata=lambda: {"ExposureTime": used_us},
            make_array=arrays.get,
            release=lambda: setattr(self, "unreleased", self.unreleased - 1),
        )


@pytest.fixture
def fit(monkeypatch):
    def fit(raw_format):
        pi = Pi(raw_format)
        monkeypatch.setitem(sys.modules, "picamera2", SimpleNamespace(Picamera2=lambda _: pi))
        return pi

    yield fit
    sys.modules.pop("hardware_agent.drivers.picamera", None)


@pytest.mark.parametrize(
    ("raw_format", "full_scale", "black_level"), [("SBGGR12", 4095, 256), ("SBGGR16", 65520, 4096)]
)
def test_raw_frames_wait_for_their_exposure(fit, raw_format, full_scale, black_level):
    pi = fit(raw_format)
    with opened("camera", driver="picamera2") as camera:
        image, sensor = camera.expose(12.345), camera.sensor
    assert (sensor.full_scale, sensor.black_level, sensor.bayer) == (
        full_scale,
        black_level,
        "BGGR",
    )
    assert sensor.exposure_range_ms == (1, 30)
    assert image.exposure_ms == 12.34
    assert image.pixels.shape == (1, HEIGHT, WIDTH)
    assert (image.pixels == 123).all()
    assert pi.unreleased == 0


def test_compressed_raw_frames_are_refused_but_colour_works(fit):
    fit("BGGR_PISP_COMP1")
    with pytest.raises(DeviceError, match="packed frames"), opened("camera", driver="picamera2"):
        pass
    with opened("camera", driver="picamera2", colour=True) as camera:
        assert camera.expose(5).pixels[:, 0, 0].tolist() == [1, 2, 3]


def test_a_missing_library_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with pytest.raises(DeviceError, match="apt install"), opened("camera", driver="picamera2"):
        pass
