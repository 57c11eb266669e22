"""What the instrument needs of a light, a camera and a stage. Every call blocks until done."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from hemolux.errors import HemoluxError
from hemolux.optics.capture import Light
from hemolux.optics.correction import Bayer

# One level from 0 to 255 for each of a light source's lights.
Levels = NDArray[np.uint8]
Mount = Literal["dark", "blank", "diffuser"]


class DeviceError(HemoluxError):
    """A device failed or fell silent. The message says what to fix."""


@contextmanager
def reporting(device: str, advice: str) -> Iterator[None]:
    """Report whatever a vendor's library raises as a fault of `device`."""
    try:
        yield
    except HemoluxError:
        raise
    except Exception as error:  # Each library has exception types of its own.
        raise DeviceError(f"{device}: {error}. {advice}") from error


class Sensor(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    height: int
    width: int
    full_scale: int = Field(description="The count at which a pixel saturates")
    black_level: float = 0
    is_colour: bool = Field(False, description="It gives finished red, green and blue planes")
    bayer: Bayer | None = None
    exposure_range_ms: tuple[float, float] | None = Field(
        None, description="Empty when the agent cannot set the exposure"
    )

    @property
    def shape(self) -> tuple[int, int, int]:
        return (3 if self.is_colour else 1, self.height, self.width)


class Position(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    x_um: float = 0
    y_um: float = 0
    z_um: float = 0

    def shifted(self, x_um: float = 0, y_um: float = 0, z_um: float = 0) -> "Position":
        return Position(x_um=self.x_um + x_um, y_um=self.y_um + y_um, z_um=self.z_um + z_um)


@dataclass(frozen=True)
class Image:
    """Planes × rows × columns as the camera gave them, and the exposure that it really used."""

    pixels: NDArray[Any]
    exposure_ms: float | None


class LightSource(ABC):
    # One entry for each source, a source being one colour of one LED.
    lights: tuple[Light, ...]
    # The current limit, in sources at full brightness.
    max_total_drive: float
    can_dim = True

    @abstractmethod
    def show(self, levels: Levels) -> None:
        """Replace the light, and return once the device has acknowledged all of it."""

    @abstractmethod
    def off(self) -> None: ...

    def still_shines(self) -> bool:
        """False if the device has put the light out by itself since `show`."""
        return True


class Camera(ABC):
    sensor: Sensor

    @abstractmethod
    def expose(self, exposure_ms: float) -> Image:
        """An image whose exposure began after this call did: never one from a buffer."""

    def glimpse(self, exposure_ms: float) -> Image:
        """An image for the preview, which may be an old one."""
        return self.expose(exposure_ms)

    def stream(self, exposure_ms: float) -> Iterator[tuple[int, NDArray[Any]]]:
        """Grey frames without end, each with its number from 0. A gap means dropped frames."""
        for number in count():
            yield number, self.expose(exposure_ms).pixels[0]


class Stage(ABC):
    @abstractmethod
    def position(self) -> Position: ...

    @abstractmethod
    def move_to(self, position: Position) -> None:
        """Return once the stage has stopped there."""


class Operator:
    """Whoever puts things on the stage. A person needs no telling; a simulator does."""

    def load_slide(self, accession_number: str) -> None:
        """A new slide begins."""

    def mount(self, what: Mount | None) -> None:
        """A calibration step begins or, with `None`, the slide is back."""


class Lamp(LightSource):
    """A light that only a person can switch."""

    lights = ()
    max_total_drive = 1

    def show(self, levels: Levels) -> None:
        pass

    def off(self) -> None:
        pass
