"""From a microscope's raw frames to what an assay reads. Agent and server both run this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal
from uuid import UUID

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt

from hemolux.errors import InputError
from hemolux.optics.calibration import Calibration, linearised
from hemolux.optics.capture import Capture, Light, Pixels

Bayer = Literal["RGGB", "BGGR", "GRBG", "GBRG"]


class FrameRecord(BaseModel):
    """How one raw frame was taken, and all that is needed to correct it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    light: Light
    drive: dict[int, int] = Field({}, description="Each lit source's level, from 1 to 255")
    scale: PositiveFloat = Field(1, description="Brings counts above dark to the plan's units")
    black_level: float = Field(0, description="Counts with no light, used without a calibration")
    full_scale: PositiveInt = Field(description="The count at which a pixel saturates")
    saturated_share: float = Field(0, ge=0, le=1)
    bayer: Bayer | None = Field(None, description="The mosaic's order, from the top left")
    is_colour: bool = Field(False, description="The red, green or blue of a photograph")
    calibration: UUID | None = None
    position_um: tuple[float, float, float] | None = None


def corrected(
    raw: Capture, records: Sequence[FrameRecord], calibration: Calibration | None
) -> Capture:
    """A view of `raw` as (frame - dark), made linear, over the flat, times the frame's scale."""
    if len(records) != raw.frames:
        raise InputError(f"{raw.name}: {raw.frames} frames came with {len(records)} records")
    optics = raw.optics
    if calibration:
        planes, height, width = calibration.summary.shape
        if (height, width) != (raw.height, raw.width) or planes not in (1, raw.frames):
            raise InputError(f"{raw.name}: the calibration is of another camera")
        if gain := calibration.summary.electrons_per_count:
            optics = optics.model_copy(update={"electrons_per_count": gain})
    elif records[0].calibration:
        raise InputError(f"{raw.name}: its calibration, {records[0].calibration}, is missing")
    return replace(raw, pixels=_Corrected(raw.pixels, records, calibration), optics=optics)


def without_mosaic(plane: NDArray[Any]) -> NDArray[np.float32]:
    """(R + 2G + B) / 4 at every pixel of a Bayer mosaic, whatever its order."""
    padded = np.pad(plane.astype(np.float32), 1, mode="reflect")
    rows = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    return (rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:]) / 16


@dataclass(frozen=True)
class _Corrected:
    raw: Pixels
    records: Sequence[FrameRecord]
    calibration: Calibration | None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.raw.shape

    @property
    def dtype(self) -> np.dtype[np.float32]:
        return np.dtype(np.float32)

    def __getitem__(self, key: tuple[slice, slice, slice], /) -> NDArray[np.float32]:
        frames, rows, columns = (range(n)[part] for part, n in zip(key, self.shape, strict=True))
        region = np.empty((len(frames), len(rows), len(columns)), np.float32)
        if not region.size:
            return region
        # One more pixel on each side, so that a mosaic's pixel is the same in every region.
        margin = int(self.records[0].bayer is not None)
        down, across = (
            slice(max(min(span) - margin, 0), max(span) + 1 + margin) for span in (rows, columns)
        )
        blocks = np.asarray(self.raw[key[0], down, across])
        for out, frame, block in zip(region, frames, blocks, strict=True):
            plane = self._plane(frame, block, down, across)
            plane = plane[
                rows[0] - down.start :: rows.step, columns[0] - across.start :: columns.step
            ]
            out[:] = plane[: len(rows), : len(columns)]
        return region

    def _plane(self, frame: int, raw: NDArray[Any], down: slice, across: slice) -> NDArray[Any]:
        record, signal = self.records[frame], raw.astype(np.float32)
        if self.calibration is None:
            signal -= record.black_level
        else:
            where = (frame % len(self.calibration.dark), down, across)
            signal -= self.calibration.dark[where]
            signal = linearised(signal, self.calibration.summary.response)
            signal /= self.calibration.flat[where]
        signal *= record.scale
        return without_mosaic(signal) if record.bayer else signal
