"""Against pylon's camera emulator alone, which opens no socket."""

import numpy as np
import pytest

from hardware_agent.drivers.interfaces import DeviceError
from tests.support.instruments import opened

EMULATOR = {"driver": "basler", "transport": "emulator"}


def test_each_trigger_gives_the_next_frame_at_the_exposure_asked():
    with opened("camera", **EMULATOR) as camera:
        images = [camera.expose(ms) for ms in (20, 2.5, 20)]
        sensor = camera.sensor
    assert [image.exposure_ms for image in images] == [20, 2.5, 20]
    assert (images[0].pixels.shape, images[0].pixels.dtype) == (sensor.shape, np.uint16)
    assert 4000 < images[0].pixels.max() <= sensor.full_scale == 4095
    # The emulator's ramp moves on by one step with every frame that it exposes.
    corners = [int(image.pixels[0, 0, 0]) for image in images]
    assert np.diff(corners).tolist() == [corners[1] - corners[0]] * 2 != [0, 0]


def test_a_mosaic_keeps_its_order():
    with opened("camera", **EMULATOR, pixel_format="BayerGB8") as camera:
        assert (camera.sensor.bayer, camera.sensor.full_scale) == ("GBRG", 255)
        assert camera.expose(1).pixels.shape == camera.sensor.shape


def test_an_absent_camera_is_named():
    with (
        pytest.raises(DeviceError, match="Found 0 matching Basler cameras"),
        opened("camera", **EMULATOR, serial_number="1"),
    ):
        pass
