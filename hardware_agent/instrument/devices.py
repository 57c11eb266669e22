"""Opening the drivers that a configuration names. Each vendor's library loads only if needed."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from hardware_agent.drivers.illuminate import Illuminate
from hardware_agent.drivers.interfaces import (
    Camera,
    DeviceError,
    Lamp,
    LightSource,
    Operator,
    Stage,
)
from hardware_agent.drivers.openuc2 import OpenUc2
from hardware_agent.drivers.serial_line import SerialLine
from hardware_agent.drivers.settings import ScanSettings
from hardware_agent.drivers.template import TemplateLight
from hardware_agent.drivers.watched_folder import WatchedFolder
from hardware_agent.instrument.config import InstrumentConfig
from hemolux.optics.capture import Optics

if TYPE_CHECKING:
    from pymmcore_plus import CMMCorePlus

_INSTALL = {
    "basler": "pip install 'hemolux[basler]'",
    "micromanager": "pip install 'hemolux[micromanager]'",
    "opencv": "pip install 'hemolux[opencv]'",
    "picamera2": "apt install python3-picamera2, in a Python with --system-site-packages",
}


@dataclass(frozen=True)
class Devices:
    light: LightSource
    camera: Camera
    stage: Stage | None
    optics: Optics
    drivers: dict[str, str]
    settle_ms: float = 0
    scan: ScanSettings = field(default_factory=ScanSettings)
    operator: Operator = field(default_factory=Operator)


class Opener:
    """Whatever it opens is closed with `exits`, and the LEDs are put out first."""

    def __init__(self, config: InstrumentConfig, exits: ExitStack) -> None:
        self._config, self._exits = config, exits
        self._cores: dict[Path, CMMCorePlus] = {}

    def everything(self) -> Devices:
        config = self._config
        drivers = dict.fromkeys(("light", "camera", "stage"), "simulated")
        if config.simulated and config.simulated.cytometer:
            from hardware_agent.drivers.simulated_cytometer import SimulatedCytometer

            camera, optics = SimulatedCytometer(config.simulated), Optics(simulated=True)
            return Devices(Lamp(), camera, None, optics, {"camera": "simulated"}, operator=camera)
        if config.simulated and config.simulated.lens_free:
            from hardware_agent.drivers.simulated_lens_free import SimulatedLensFree

            chip = SimulatedLensFree(config.simulated)
            return Devices(chip, chip, chip, chip.optics, drivers, operator=chip)
        if config.simulated:
            from hardware_agent.drivers.simulated import SimulatedInstrument
            from hardware_agent.drivers.simulated_bands import SimulatedBands

            is_unstained = config.simulated.film == "unstained"
            one = (SimulatedBands if is_unstained else SimulatedInstrument)(config.simulated)
            self._exits.callback(one.off)
            return Devices(one, one, one, one.microscope.optics, drivers, operator=one)
        tables = {"light": config.light, "camera": config.camera, "stage": config.stage}
        return Devices(
            self.light(),
            self.camera(),
            self.stage(),
            config.optics,
            {part: table.driver for part, table in tables.items() if table},
            config.light.settle_ms if config.light else 0,
            config.stage or ScanSettings(),
        )

    def light(self) -> LightSource:
        if not (settings := self._config.light):
            return Lamp()
        line = self._exits.enter_context(closing(SerialLine(settings)))
        light: LightSource
        if settings.driver == "illuminate":
            light = Illuminate(line, settings)
        elif settings.driver == "openuc2":
            light = OpenUc2(line, settings)
        else:
            light = TemplateLight(line, settings)
        self._exits.callback(put_out, light)
        return light

    def camera(self) -> Camera:
        settings = self._config.camera
        assert settings
        with _installed(settings.driver):
            if settings.driver == "micromanager":
                from hardware_agent.drivers.micromanager import MicroManagerCamera

                return MicroManagerCamera(self._core(settings.configuration), settings)
            if settings.driver == "basler":
                from hardware_agent.drivers.basler import Basler

                return self._exits.enter_context(closing(Basler(settings)))
            if settings.driver == "opencv":
                from hardware_agent.drivers.opencv import OpenCvCamera

                return self._exits.enter_context(closing(OpenCvCamera(settings)))
            if settings.driver == "picamera2":
                from hardware_agent.drivers.picamera import Picamera

                return self._exits.enter_context(closing(Picamera(settings)))
        return WatchedFolder(settings, controls_light=self._config.light is not None)

    def stage(self) -> Stage | None:
        if not (settings := self._config.stage):
            return None
        with _installed(settings.driver):
            from hardware_agent.drivers.micromanager import MicroManagerStage

        return MicroManagerStage(self._core(settings.configuration))

    def _core(self, configuration: Path) -> "CMMCorePlus":
        """A camera and a stage in one configuration share a core, which alone holds their ports."""
        from hardware_agent.drivers.micromanager import load_core

        if configuration not in self._cores:
            self._cores[configuration] = load_core(configuration)
            self._exits.callback(self._cores[configuration].unloadAllDevices)
        return self._cores[configuration]


def put_out(light: LightSource) -> None:
    """On the way out of an error, which a second one from a dead device must not hide."""
    with suppress(DeviceError):
        light.off()


@contextmanager
def _installed(driver: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise DeviceError(
            f"The {driver} driver cannot load ({error}). Run: {_INSTALL[driver]}"
        ) from error
