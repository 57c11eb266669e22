"""Any camera or stage that Micro-Manager drives, through pymmcore-plus."""

from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np
from pymmcore_plus import CMMCorePlus

from hardware_agent.drivers.interfaces import (
    Camera,
    DeviceError,
    Image,
    Position,
    Sensor,
    Stage,
    reporting,
)
from hardware_agent.drivers.settings import MicroManagerSettings

# A stage that stops farther than this from its target has met a limit or stalled.
TOLERANCE_UM = 2.0
MOVE_TIMEOUT_MS = 30_000


def _reporting() -> AbstractContextManager[None]:
    return reporting(
        "Micro-Manager",
        "Check that this configuration works in Micro-Manager itself, then close that program.",
    )


def load_core(configuration: Path) -> CMMCorePlus:
    with _reporting():
        core = CMMCorePlus()
        core.loadSystemConfiguration(configuration)
        core.setAutoShutter(False)
        core.setTimeoutMs(MOVE_TIMEOUT_MS)
    return core


class MicroManagerCamera(Camera):
    def __init__(self, core: CMMCorePlus, settings: MicroManagerSettings) -> None:
        self._core = core
        self._asked_ms: float | None = None
        with _reporting():
            if not (camera := core.getCameraDevice()):
                raise DeviceError(f"{settings.configuration} names no camera. Add one to it.")
            for name, value in settings.properties.items():
                core.setProperty(camera, name, value)
            shortest_ms, longest_ms = settings.min_exposure_ms, settings.max_exposure_ms
            if core.hasProperty(camera, "Exposure") and core.hasPropertyLimits(camera, "Exposure"):
                shortest_ms = max(shortest_ms, core.getPropertyLowerLimit(camera, "Exposure"))
                longest_ms = min(longest_ms, core.getPropertyUpperLimit(camera, "Exposure"))
            self.sensor = Sensor(
                height=core.getImageHeight(),
                width=core.getImageWidth(),
                full_scale=2 ** core.getImageBitDepth() - 1,
                is_colour=core.getNumberOfComponents() > 1,
                bayer=settings.bayer,
                exposure_range_ms=(shortest_ms, longest_ms),
            )

    def expose(self, exposure_ms: float) -> Image:
        with _reporting():
            if exposure_ms != self._asked_ms:  # A change takes some cameras 100 ms.
                self._core.setExposure(exposure_ms)
                self._asked_ms = exposure_ms
            self._core.snapImage()
            pixels = np.atleast_3d(self._core.getImage())
            return Image(np.moveaxis(pixels[..., :3], 2, 0), self._core.getExposure())


class MicroManagerStage(Stage):
    def __init__(self, core: CMMCorePlus) -> None:
        self._core = core
        self._devices = (core.getXYStageDevice(), core.getFocusDevice())
        if not all(self._devices):
            raise DeviceError(
                "The Micro-Manager configuration needs both an XY stage and a focus drive."
            )

    def position(self) -> Position:
        with _reporting():
            x_um, y_um = self._core.getXYPosition()
            return Position(x_um=x_um, y_um=y_um, z_um=self._core.getPosition())

    def move_to(self, position: Position) -> None:
        with _reporting():
            self._core.setXYPosition(position.x_um, position.y_um)
            self._core.setPosition(position.z_um)
            for device in self._devices:  # The moves return early.
                self._core.waitForDevice(device)
        reached = self.position()
        miss_um = max(abs(getattr(reached, axis) - wanted) for axis, wanted in position)
        if miss_um > TOLERANCE_UM:
            raise DeviceError(
                f"The stage stopped {miss_um:.0f} µm short. Check that nothing blocks it, "
                "and that it is not at the end of its travel."
            )
