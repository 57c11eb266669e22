"""Against Micro-Manager's own demo adapters."""

import pytest

from hardware_agent.drivers.interfaces import DeviceError
from hardware_agent.instrument.instrument import Instrument
from hemolux.optics.plan import CapturePlan
from tests.support.instruments import configured, opened

DEMO = """\
Device,Hub,DemoCamera,DHub
Device,Camera,DemoCamera,DCam
Device,XY,DemoCamera,DXYStage
Device,Z,DemoCamera,DStage
Parent,Camera,Hub
Parent,XY,Hub
Parent,Z,Hub
Property,Core,Initialize,1
Property,Core,Camera,Camera
Property,Core,XYStage,XY
Property,Core,Focus,Z
"""


@pytest.fixture
def table(tmp_path):
    (tmp_path / "demo.cfg").write_text(DEMO)
    return {"driver": "micromanager", "configuration": tmp_path / "demo.cfg"}


def test_its_camera_is_metered_and_its_stage_moves(table, tmp_path):
    camera = table | {"properties": {"PixelType": "16bit", "BitDepth": 12}}
    with Instrument.open(configured(camera=camera, stage=table), tmp_path) as instrument:
        assert instrument.describe().sensor.full_scale == 4095
        short, long = (instrument.rig.devices.camera.expose(ms) for ms in (2, 4))
        assert long.pixels.mean() / short.pixels.mean() == pytest.approx(2, rel=0.05)

        instrument.move(100, -50, 12.5)
        (frame,) = instrument.capture(CapturePlan(light="bright_field"))
    assert frame.pixels.shape == (512, 512)
    assert 1500 < frame.pixels.max() < 4000
    assert frame.record.position_um == pytest.approx((100, -50, 12.5), abs=0.05)


def test_a_colour_camera_gives_three_planes(table):
    with opened("camera", **table, properties={"PixelType": "32bitRGB"}) as camera:
        assert camera.expose(5).pixels.shape == camera.sensor.shape == (3, 512, 512)


def test_a_bad_property_is_named(table):
    with (
        pytest.raises(DeviceError, match=r"Micro-Manager.*Nonsense"),
        opened("camera", **table, properties={"Nonsense": 1}),
    ):
        pass
