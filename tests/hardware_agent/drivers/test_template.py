import numpy as np
import pytest

from hardware_agent.drivers.interfaces import DeviceError
from tests.support.instruments import opened
from tests.support.serial_boards import HomeBuiltBoard

SOURCES = [
    {"channel": 2, "wavelength_nm": 405},
    {"channel": 0, "wavelength_nm": 850, "mode": "reflection"},
    {"channel": 9, "wavelength_nm": 940},
]


@pytest.fixture
def wired():
    settings = {"on": "SET {channel} {level}", "off": "CLEAR", "acknowledgement": "^OK$"}
    settings |= {"line_end": "\r\n", "max_level": 1023, "timeout_s": 1, "sources": SOURCES}
    with (
        HomeBuiltBoard() as board,
        opened("light", driver="template", port=board.port, **settings) as light,
    ):
        yield board, light


def test_levels_reach_their_channels_in_the_boards_own_range(wired):
    board, light = wired
    light.show(np.array([255, 51, 0]))
    assert board.levels.tolist() == [205, 0, 1023, 0]
    light.show(np.array([0, 255, 0]))
    assert board.levels.tolist() == [1023, 0, 0, 0]
    assert (light.lights[1].wavelength_nm, light.lights[1].mode) == (850, "reflection")


def test_an_error_and_a_silence_are_failures(wired):
    board, light = wired
    with pytest.raises(DeviceError, match="refused 'SET 9 1023': ERR no such channel"):
        light.show(np.array([0, 0, 255]))
    board.is_mute = True
    with pytest.raises(DeviceError, match="did not answer"):
        light.off()
    board.is_mute = False
