import numpy as np
import pytest

from hardware_agent.drivers.interfaces import DeviceError
from hemolux.errors import InputError
from tests.support.instruments import opened
from tests.support.serial_boards import OpenUc2Board
from tests.support.waiting import wait_for


def light_on(board, leds="matrix:8x8:4mm:60mm", **settings):
    return opened("light", driver="openuc2", port=board.port, leds=leds, **settings)


@pytest.mark.parametrize("firmware", ["current", "before-2025-04"])
def test_both_firmwares_replace_one_pattern_with_the_next(firmware):
    rng = np.random.default_rng(0)
    with OpenUc2Board(is_old=firmware != "current") as board:
        with light_on(board, firmware=firmware) as light:
            for _ in range(2):
                levels = rng.integers(256, size=192) * (rng.random(192) < 0.3)
                light.show(levels)
                assert board.levels.tolist() == levels.tolist()
        assert not board.levels.any()


def test_it_notices_a_board_that_has_switched_itself_off():
    with OpenUc2Board() as board, light_on(board) as light:
        light.show(np.full(192, 60))
        assert light.still_shines()
        board.overheat()
        wait_for(lambda: not light.still_shines())
        light.show(np.full(192, 60))
        assert light.still_shines()


def test_wrong_settings_and_silence_are_named():
    with (
        OpenUc2Board(is_old=True) as board,
        pytest.raises(DeviceError, match="Check firmware"),
        light_on(board),
    ):
        pass
    with OpenUc2Board() as board:
        with (
            pytest.raises(DeviceError, match="has 64 LEDs, but the settings describe 16"),
            light_on(board, leds="matrix:4x4:4mm:60mm"),
        ):
            pass
        with light_on(board, hub75=True) as light, pytest.raises(InputError, match="one LED at a"):
            light.show(np.full(192, 1))
        board.is_mute = True
        with pytest.raises(DeviceError, match="did not answer"), light_on(board, timeout_s=0.1):
            pass
