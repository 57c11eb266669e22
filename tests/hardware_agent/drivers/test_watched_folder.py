import io
import os
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from hardware_agent.drivers import watched_folder
from hardware_agent.drivers.interfaces import DeviceError
from tests.support.instruments import opened


def png(value, width=16):
    packed = io.BytesIO()
    Image.fromarray(np.full((12, width, 3), value, np.uint8)).save(packed, "PNG")
    return packed.getvalue()


@pytest.fixture
def expose(tmp_path, monkeypatch):
    """The camera's software writes one (name, content) each time that the driver waits."""

    def expose(writes, **settings):
        clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)

        def sleep(seconds):
            clock.now += seconds
            if writes:
                name, content = writes.pop(0)
                (tmp_path / name).write_bytes(content)
                os.utime(tmp_path / name, (clock.now, clock.now))

        clock.sleep = sleep
        monkeypatch.setattr(watched_folder, "time", clock)
        table = {"driver": "folder", "path": tmp_path, "width": 16, "height": 12, "timeout_s": 2}
        with opened("camera", **table, **settings) as camera:
            return camera.expose(1).pixels

    return expose


def test_it_takes_the_first_new_picture_once_that_is_whole(expose, tmp_path):
    (tmp_path / "old.png").write_bytes(png(1)[:40])
    half, note = ("new.png", png(2)[:50]), ("notes.txt", b"")
    pixels = expose([("old.png", png(1)), half, note, note, ("new.png", png(2))])
    assert pixels.shape == (3, 12, 16)
    assert (pixels == 2).all()


def test_a_picture_begun_under_the_previous_light_is_discarded(expose):
    pixels = expose([("b.png", png(1)), ("a.png", png(2))], discard_frames=1, colour=False)
    assert pixels.shape == (1, 12, 16)
    assert (pixels == 2).all()


def test_no_picture_and_a_wrong_size_say_what_to_do(expose):
    with pytest.raises(DeviceError, match=r"No new picture.*Save one there"):
        expose([])
    with pytest.raises(DeviceError, match=r"3 planes of 20 × 12.*Correct width"):
        expose([("wide.png", png(1, width=20))])


def test_the_preview_is_the_newest_whole_picture(tmp_path):
    with opened("camera", driver="folder", path=tmp_path, width=16, height=12) as camera:
        assert not camera.glimpse(1).pixels.any()
        (tmp_path / "1.png").write_bytes(png(7))
        (tmp_path / "2.png").write_bytes(png(8)[:50])
        assert (camera.glimpse(1).pixels == 7).all()
