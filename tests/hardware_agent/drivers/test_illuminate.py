import numpy as np
import pytest

from hardware_agent.drivers.interfaces import DeviceError
from tests.support.instruments import opened
from tests.support.serial_boards import IlluminateBoard

DIALECTS = ["1.19", "1.32", "2.32"]


def light_on(board, **settings):
    return opened("light", driver="illuminate", port=board.port, distance_mm=50, **settings)


def random_levels(count, seed):
    rng = np.random.default_rng(seed)
    return (rng.integers(256, size=count) * (rng.random(count) < 0.3)).astype(np.uint8)


@pytest.mark.parametrize("channels", [3, 1])
@pytest.mark.parametrize("version", DIALECTS)
def test_every_dialect_shows_any_pattern_exactly_and_ends_dark(version, channels):
    with IlluminateBoard(version, channels=channels) as board:
        with light_on(board) as light:
            count = len(light.lights)
            for levels in random_levels(count, 0), random_levels(count, 1), np.full(count, 7):
                light.show(levels)
                assert board.levels.tolist() == levels.tolist()
        assert not board.levels.any()


@pytest.mark.parametrize("version", DIALECTS)
def test_angles_follow_the_stated_distance_and_red_is_the_first_channel(version):
    with IlluminateBoard(version) as board, light_on(board) as light:
        corner = light.lights[80]
    assert corner.na_x == corner.na_y == pytest.approx(16 / np.linalg.norm([16, 16, 50]), abs=1e-5)
    assert [each.wavelength_nm for each in light.lights[::81]] == [625, 530, 480]


def test_settings_give_the_mounting_and_the_wavelengths():
    settings = {"mirror": True, "rotation_deg": 90, "wavelengths_nm": [470, 520, 640]}
    with IlluminateBoard("1.32") as board, light_on(board, **settings) as light:
        on_the_right = light.lights[44]
    assert (on_the_right.na_x, on_the_right.wavelength_nm) == (0, 470)
    assert on_the_right.na_y < 0


@pytest.mark.parametrize("version", ["1.32", "2.32"])
def test_a_skipped_update_and_a_refusal_are_failures_that_leave_it_usable(version):
    with IlluminateBoard(version, limit_a=0.5) as board, light_on(board) as light:
        with pytest.raises(DeviceError, match="over its current limit"):
            light.show(np.full(243, 255))
        board.refuses = "l"
        with pytest.raises(DeviceError, match=r"refused 'l\.0.*Invalid argument"):
            light.show(np.full(243, 1))
        board.refuses = None
        light.show(np.full(243, 2))
        assert (board.levels == 2).all()


def test_a_late_reply_never_acknowledges_a_later_command():
    with IlluminateBoard("2.32") as board, light_on(board, timeout_s=1) as light:
        light.show(np.full(243, 3))
        board.is_mute = True
        with pytest.raises(DeviceError, match="did not answer within 1 s"):
            light.off()
        board.is_mute, board.refuses = False, "l"
        with pytest.raises(DeviceError, match=r"refused 'l\.0\.1"):
            light.show(np.full(243, 4))


def test_a_missing_port_and_a_pulled_cable_say_what_to_check(tmp_path):
    with IlluminateBoard("1.19") as board:
        with light_on(board) as light:
            board.unplug()
            with pytest.raises(DeviceError, match="Check the cable"):
                light.off()
        board.port = str(tmp_path / "absent")
        with pytest.raises(DeviceError, match=r"absent.*the port's name"), light_on(board):
            pass


def test_leds_that_a_killed_agent_left_on_go_out_when_it_starts_again():
    with IlluminateBoard("2.32") as board:
        board.output[:] = 9
        with light_on(board):
            assert not board.levels.any()
