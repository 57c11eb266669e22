from contextlib import closing

import numpy as np

from hardware_agent.protocol.recordings import open_runs
from hardware_agent.recorder import Recorder
from hardware_agent.spool.room import Room
from hardware_agent.spool.spool import Spool
from hemolux.optics.capture import Optics


def test_only_events_are_kept_and_gaps_count_as_dropped(tmp_path):
    with closing(Spool(tmp_path)) as spool:
        folder = tmp_path / "field"
        recorder = Recorder(
            folder, Room(spool, None), lambda frame: "a" if frame[0, 0] == 9 else None
        )
        for number in (0, 1, 2, 3, 7, 8, 9, 10):
            recorder.add(number, np.full((2, 3), number, np.uint16))
        recording = recorder.finish()
    assert (recording.excerpt_of_frames, recording.dropped_frames) == (8, 3)
    assert recorder.live().counts == {"a": 1}
    capture = open_runs(
        [folder / file.name for file in recorder.files], Optics(), recording, "field"
    )
    assert capture.read()[:, 0, 0].tolist() == [0, 1, 8, 9]
