"""What a calibration run measured on one microscope, and a pattern fitted to it."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, BinaryIO
from uuid import UUID

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
)

from hemolux.errors import InputError
from hemolux.optics.capture import Light
from hemolux.optics.led_array import LedArray
from hemolux.optics.pattern import Pattern
from hemolux.optics.pattern_mapping import MappedPattern, map_pattern

MAX_UNPACKED_BYTES = 1 << 30
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError)

# (counts above dark, the counts that a linear sensor would give), ascending.
Response = Sequence[tuple[float, float]]


class CalibrationSummary(BaseModel):
    """A calibration without its images. LEDs are numbered as the microscope's lights are."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    id: UUID
    made_at: AwareDatetime
    shape: tuple[int, int, int] = Field(description="The camera's planes, rows and columns")
    dark_level: float = Field(description="Mean counts with no light")
    read_noise_counts: NonNegativeFloat
    flat_minimum: float = Field(description="The dimmest part of the field, over the median")
    led_gains: tuple[PositiveFloat, ...] = Field(description="Output over what is usual there")
    dead_leds: tuple[NonNegativeInt, ...]
    linearity_error: NonNegativeFloat | None = Field(description="As a share of the ramp's top")
    response: tuple[tuple[float, float], ...] = Field(description="Empty for a linear sensor")
    electrons_per_count: PositiveFloat | None
    warnings: tuple[str, ...] = ()

    @classmethod
    def read(cls, stream: BinaryIO) -> "CalibrationSummary":
        """From a calibration's file, leaving its images packed."""
        try:
            with zipfile.ZipFile(stream) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise InputError("A calibration may unpack to 1 GiB at most.")
                return cls.model_validate_json(archive.read("summary.json"))
        except _DAMAGE as error:
            raise InputError("This is not a calibration file, or it is damaged.") from error


@dataclass(frozen=True, eq=False)
class Calibration:
    """`dark` is in counts and `flat` is about 1. Both have the summary's shape."""

    summary: CalibrationSummary
    dark: NDArray[np.float32]
    flat: NDArray[np.float32]

    def to_bytes(self) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("summary.json", self.summary.model_dump_json())
            archive.writestr("dark.f4", self.dark.astype("<f4").tobytes())
            # Good to 0.05%, which is below the flat's own noise, and half as much to send.
            archive.writestr("flat.f2", self.flat.astype("<f2").tobytes())
        return packed.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Calibration":
        summary = CalibrationSummary.read(io.BytesIO(content))
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                dark, flat = (
                    np.frombuffer(archive.read(f"{name}.{kind}"), f"<{kind}").reshape(summary.shape)
                    for name, kind in (("dark", "f4"), ("flat", "f2"))
                )
        except _DAMAGE as error:
            raise InputError("The calibration's images are damaged.") from error
        if not (np.isfinite(dark).all() and np.isfinite(flat).all() and flat.min() > 0):
            raise InputError("The calibration's images hold impossible values.")
        return cls(summary, dark.astype(np.float32), flat.astype(np.float32))


def linearised(signal: NDArray[Any], response: Response) -> NDArray[Any]:
    """Counts above dark, as a linear sensor would give them. Noise below dark is mirrored."""
    if not response:
        return signal
    return np.copysign(np.interp(np.abs(signal), *np.transpose(response)), signal)


def fit_pattern(
    pattern: Pattern,
    lights: Sequence[Light],
    calibration: CalibrationSummary | None,
    *,
    objective_na: float,
    max_total_drive: float,
) -> MappedPattern:
    """Map a pattern onto a microscope's lights, around its dead LEDs and against their gains."""
    dead = set(calibration.dead_leds if calibration else ())
    usable = [n for n, light in enumerate(lights) if light.mode == "transmission" and n not in dead]
    if not usable:
        raise InputError("This microscope has no LED array, so it cannot show a pattern.")
    mapped = map_pattern(
        pattern.of_samples(),
        LedArray.from_lights([lights[index] for index in usable]),
        objective_na=objective_na,
        max_total_drive=max_total_drive,
    )
    wanted = np.zeros((pattern.exposures, len(lights)))
    wanted[:, usable] = np.array(mapped.pattern.drive) * np.c_[list(mapped.exposure_time_factors)]
    if calibration:
        wanted /= calibration.led_gains
    fitted = Pattern.quantised(wanted, lights, max_total_drive=max_total_drive)
    time_factors = wanted.sum(axis=1) / np.sum(fitted.drive, axis=1)
    return replace(mapped, pattern=fitted, exposure_time_factors=tuple(time_factors.tolist()))
