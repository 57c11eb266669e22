"""A capture: frames, the light behind each frame, and the optics."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat

from hemolux.errors import InputError

EVERYTHING = slice(None)


class Optics(BaseModel):
    """What is known of the instrument and the specimen. `None` means not stated."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    pixel_size_um: PositiveFloat | None = Field(None, description="Pixel size at the specimen")
    objective_na: float | None = Field(None, gt=0, le=1.7, description="Numerical aperture")
    wavelength_nm: PositiveFloat | None = Field(None, description="Wavelength in vacuum")
    medium_index: float | None = Field(None, ge=1, description="Refractive index of the medium")
    distance_um: float | tuple[float, float] | None = Field(
        None, description="Specimen to sensor, or a range to search"
    )
    values: Literal["intensity", "amplitude"] = Field("intensity", description="What pixels hold")
    electrons_per_count: PositiveFloat | None = Field(None, description="Camera gain")
    full_well_electrons: PositiveFloat | None = Field(None, description="Where a pixel saturates")
    dilution: float | None = Field(None, ge=1, description="200 means 1:200")
    channel_depth_um: PositiveFloat | None = Field(None, description="Depth of the sample channel")
    simulated: bool = Field(False, description="The pixels come from a simulator")


class Light(BaseModel):
    """The light behind one frame. `na_x` runs along columns and `na_y` along rows."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    role: Literal["sample", "dark", "bright"] = "sample"
    na_x: float | None = Field(None, ge=-1.7, le=1.7)
    na_y: float | None = Field(None, ge=-1.7, le=1.7)
    wavelength_nm: PositiveFloat | None = None
    mode: Literal["transmission", "reflection", "scattering"] = "transmission"
    exposure_ms: PositiveFloat | None = None


class Recording(BaseModel):
    """What is known of frames that follow one another in time."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seconds: PositiveFloat | None = None
    dropped_frames: int = Field(0, ge=0, description="The camera took them, and they were lost")
    excerpt_of_frames: int | None = Field(
        None, ge=2, description="Of this many, only each event and the frame before it were kept"
    )


class Pixels(Protocol):
    """Frames × rows × columns, in memory or on disk. NumPy and Zarr arrays both fit."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> np.dtype[Any]: ...

    def __getitem__(self, key: tuple[slice, slice, slice], /) -> Any: ...


@dataclass(frozen=True)
class Capture:
    """The pixels of one field, upright and with their values as recorded.

    A colour photograph has `is_colour` set and three frames: red, green and blue.
    `lights` has one entry for each frame, or none when the light is not stated.
    """

    pixels: Pixels
    optics: Optics = field(default_factory=Optics)
    lights: tuple[Light, ...] = ()
    is_colour: bool = False
    name: str = "capture"
    recording: Recording | None = None

    def __post_init__(self) -> None:
        if len(self.pixels.shape) != 3 or 0 in self.pixels.shape:
            raise InputError(
                f"{self.name}: expected frames × rows × columns, got shape {self.pixels.shape}"
            )
        if self.is_colour and self.frames != 3:
            raise InputError(f"{self.name}: a colour photograph has 3 frames, not {self.frames}")
        if self.lights and len(self.lights) != self.frames:
            raise InputError(
                f"{self.name}: the image has {self.frames} frames, but the light is given for "
                f"{len(self.lights)}. frames.csv needs one row for each frame."
            )

    @classmethod
    def from_rgb(
        cls, rgb: NDArray[Any], *, optics: Optics | None = None, name: str = "photograph"
    ) -> "Capture":
        """Wrap a rows × columns × 3 array without copying it."""
        if rgb.ndim != 3 or rgb.shape[2] != 3:
            raise InputError(f"{name}: expected rows × columns × 3, got shape {rgb.shape}")
        return cls(np.moveaxis(rgb, 2, 0), optics or Optics(), is_colour=True, name=name)

    @property
    def frames(self) -> int:
        return self.pixels.shape[0]

    @property
    def height(self) -> int:
        return self.pixels.shape[1]

    @property
    def width(self) -> int:
        return self.pixels.shape[2]

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.pixels.dtype

    def read(
        self, frames: slice = EVERYTHING, rows: slice = EVERYTHING, columns: slice = EVERYTHING
    ) -> NDArray[Any]:
        """Read a region as frames × rows × columns. The result may be a view: don't alter it."""
        return np.asarray(self.pixels[frames, rows, columns])
