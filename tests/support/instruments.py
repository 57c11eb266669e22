"""Opening drivers and instruments from the tables of a configuration file."""

from contextlib import ExitStack, contextmanager

import cv2
import numpy as np

from hardware_agent.instrument.config import InstrumentConfig
from hardware_agent.instrument.devices import Opener
from hardware_agent.instrument.instrument import Instrument
from hemolux.optics.capture import Capture
from hemolux.optics.correction import corrected

OPTICS = {"objective_na": 0.1, "pixel_size_um": 0.5}


def configured(**tables):
    return InstrumentConfig(**{"optics": OPTICS, "camera": {"driver": "opencv"}} | tables)


@contextmanager
def opened(part, **table):
    """One driver alone: the "light", the "camera" or the "stage"."""
    with ExitStack() as exits:
        yield getattr(Opener(configured(**{part: table}), exits), part)()


def simulated(folder, **settings):
    return Instrument.open(InstrumentConfig(simulated={"size_px": 96} | settings), folder)


def calibrate(instrument):
    steps = instrument.describe().calibration_steps
    return [instrument.calibrate(step.name) for step in steps][-1]


def captured(instrument, plan):
    """The corrected capture, as agent and worker analyse it, and its records."""
    frames = list(instrument.capture(plan))
    records = [frame.record for frame in frames]
    raw = Capture(
        np.array([frame.pixels for frame in frames]),
        instrument.describe().optics,
        tuple(record.light for record in records),
        records[0].is_colour,
    )
    calibration = records[0].calibration and instrument.calibrations.load(records[0].calibration)
    return corrected(raw, records, calibration), records


class Webcam:
    """Stands in for `cv2.VideoCapture`. It runs freely, so four old frames are always queued.

    `scene` gives the counts that one millisecond collects, for blue, green and red or for all.
    """

    def __init__(self, monkeypatch, scene, *, has_manual_exposure=True):
        monkeypatch.setattr(cv2, "VideoCapture", lambda device, backend: self)
        self.scene = scene
        self.is_plugged_in = True
        self._has_manual_exposure = has_manual_exposure
        self._properties = {cv2.CAP_PROP_EXPOSURE: 100}
        self._queue = [self._frame() for _ in range(4)]

    def isOpened(self):
        return self.is_plugged_in

    def release(self):
        pass

    def set(self, name, value):
        self._properties[name] = value
        return self._has_manual_exposure

    def get(self, name):
        return self._properties[name]

    def read(self):
        self._queue.append(self._frame())
        return self.is_plugged_in, self._queue.pop(0)

    grab = read

    def _frame(self):
        counts = np.multiply(self.scene(), self._properties[cv2.CAP_PROP_EXPOSURE] / 10)
        return np.broadcast_to(np.clip(counts, 0, 255).round(), (24, 32, 3)).astype(np.uint8)
