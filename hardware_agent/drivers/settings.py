"""Each driver's table in the configuration file. Reading them loads no vendor library."""

import re
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from hemolux.optics.capture import Light
from hemolux.optics.correction import Bayer
from hemolux.optics.led_array import LedArray

# What one colour of one LED draws at full brightness.
SOURCE_CURRENT_A = 0.02


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class SerialSettings(Table):
    port: str
    baud: PositiveInt = 115200
    timeout_s: PositiveFloat = 2
    settle_ms: float = Field(5, ge=0, le=10_000)
    max_current_a: float = Field(1, ge=SOURCE_CURRENT_A, le=10)

    @property
    def max_total_drive(self) -> float:
        return self.max_current_a / SOURCE_CURRENT_A


class ArraySettings(SerialSettings):
    mirror: bool = False
    rotation_deg: float = 0

    def as_mounted(self, leds: LedArray) -> tuple[Light, ...]:
        """The array in the picture's own directions: mirrored in x, then turned clockwise."""
        places = (-leds.na_x if self.mirror else leds.na_x) + 1j * leds.na_y
        places = np.round(places * np.exp(1j * np.radians(self.rotation_deg)), 6)
        return LedArray(places.real + 0.0, places.imag + 0.0, leds.wavelength_nm).lights


class IlluminateSettings(ArraySettings):
    driver: Literal["illuminate"]
    distance_mm: int = Field(ge=1, le=1000)
    wavelengths_nm: tuple[PositiveFloat, ...] | None = None


class OpenUc2Settings(ArraySettings):
    driver: Literal["openuc2"]
    leds: str
    firmware: Literal["current", "before-2025-04"] = "current"
    hub75: bool = False


class TemplateSource(Table):
    channel: int | str
    wavelength_nm: float = Field(ge=200, le=2000)
    mode: Literal["transmission", "reflection", "scattering"] = "transmission"
    na_x: float = Field(0, gt=-1, lt=1)
    na_y: float = Field(0, gt=-1, lt=1)


class TemplateSettings(SerialSettings):
    driver: Literal["template"]
    on: str
    off: str
    start: tuple[str, ...] = ()
    acknowledgement: re.Pattern[str]
    error: re.Pattern[str] = re.compile("(?i)err")
    line_end: str = Field("\n", min_length=1)
    max_level: PositiveInt = 255
    sources: tuple[TemplateSource, ...] = Field(min_length=1)

    @field_validator("on")
    @classmethod
    def _check_template(cls, template: str) -> str:
        try:
            template.format(channel=0, level=0)
        except (KeyError, IndexError, AttributeError, TypeError) as error:
            raise ValueError("only {channel} and {level} can be filled in") from error
        return template


class CameraSettings(Table):
    # LEDs are dimmed by pulses, which a very short exposure would see as bands.
    min_exposure_ms: PositiveFloat = 1
    max_exposure_ms: float = Field(500, gt=0, le=60_000)

    @model_validator(mode="after")
    def _check_range(self) -> "CameraSettings":
        if self.min_exposure_ms >= self.max_exposure_ms:
            raise ValueError("min_exposure_ms must lie below max_exposure_ms")
        return self


class MicroManagerSettings(CameraSettings):
    driver: Literal["micromanager"]
    configuration: Path
    properties: dict[str, str | int | float] = {}
    bayer: Bayer | None = None


class BaslerSettings(CameraSettings):
    driver: Literal["basler"]
    transport: Literal["usb", "emulator"] = "usb"
    serial_number: str | None = None
    pixel_format: str = Field("Mono12", pattern=r"^(Mono|Bayer(RG|BG|GR|GB))(8|10|12|16)$")


class OpenCvSettings(CameraSettings):
    driver: Literal["opencv"]
    device: int | str = 0
    backend: Literal["v4l2", "dshow"] | None = None
    width: PositiveInt | None = None
    height: PositiveInt | None = None
    colour: bool = True


class PicameraSettings(CameraSettings):
    driver: Literal["picamera2"]
    device: int = 0
    colour: bool = False
    colour_gains: tuple[PositiveFloat, PositiveFloat] = (1.5, 1.5)


class FolderSettings(CameraSettings):
    driver: Literal["folder"]
    path: Path
    width: PositiveInt
    height: PositiveInt
    bits: int = Field(8, ge=8, le=16)
    colour: bool = True
    exposure_ms: PositiveFloat | None = None
    discard_frames: int | None = Field(None, ge=0)
    timeout_s: PositiveFloat = 60


class ScanSettings(Table):
    scan_columns: PositiveInt = 10
    scan_gap_share: float = Field(0.1, ge=0, le=10)
    max_step_z_um: PositiveFloat = 200


class StageSettings(ScanSettings):
    driver: Literal["micromanager"]
    configuration: Path


class SimulatedSettings(Table):
    film: Literal["thick", "thin", "unstained"] = "thick"
    lens_free: bool = False
    cytometer: bool = False
    frames_per_second: float = Field(138, ge=1, le=1e6)
    platelets_per_ul: float = Field(250_000, ge=0, le=3e6)
    seed: int = Field(0, ge=0)
    leds: str | None = None
    size_px: int = Field(256, ge=32, le=4000)
    parasites_per_ul: float = Field(105_000, ge=0, le=1e6)
    infected_share: float = Field(0.3, ge=0, le=1)
    focus_um: float = 0
    dead_leds: tuple[int, ...] = ()
    gamma: PositiveFloat = 1


AnyLight = Annotated[
    IlluminateSettings | OpenUc2Settings | TemplateSettings, Field(discriminator="driver")
]
AnyCamera = Annotated[
    MicroManagerSettings | BaslerSettings | OpenCvSettings | PicameraSettings | FolderSettings,
    Field(discriminator="driver"),
]
