"""What every method returns: complex waves over a region of the raw field."""

import math
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from hemolux.errors import InputError
from hemolux.optics.capture import Capture, Optics

Method = Literal["fpm", "dpc", "hologram"]
Waves = NDArray[np.complex64]

LARGEST_IN_MEMORY_BYTES = 256 << 20


@dataclass(frozen=True)
class Region:
    """A rectangle of pixels. `x` and `y` are its top-left corner."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def of(cls, capture: Capture, region: "Region | None" = None) -> "Region":
        """The region once it is known to lie in the capture, or else the whole capture."""
        whole = cls(0, 0, capture.width, capture.height)
        if region and (min(region.width, region.height) < 1 or region.grown(0, whole) != region):
            raise InputError(
                f"{capture.name}: the region of {region.width} × {region.height} pixels at "
                f"({region.x}, {region.y}) must lie inside the field, which is "
                f"{capture.width} × {capture.height}"
            )
        return region or whole

    @property
    def rows(self) -> slice:
        return slice(self.y, self.y + self.height)

    @property
    def columns(self) -> slice:
        return slice(self.x, self.x + self.width)

    def grown(self, margin: int, bounds: "Region") -> "Region":
        """With a margin on every side, as far as `bounds` allows."""
        x, y = max(self.x - margin, bounds.x), max(self.y - margin, bounds.y)
        right = min(self.columns.stop + margin, bounds.columns.stop)
        bottom = min(self.rows.stop + margin, bounds.rows.stop)
        return Region(x, y, right - x, bottom - y)

    def within(self, outer: "Region") -> tuple[slice, slice]:
        """Its rows and columns in an array that holds `outer`."""
        moved = Region(self.x - outer.x, self.y - outer.y, self.width, self.height)
        return moved.rows, moved.columns

    def tiles(self, largest: int) -> Iterator["Region"]:
        """Nearly equal parts, none with a side longer than `largest`."""

        def spans(start: int, length: int) -> list[tuple[int, int]]:
            step = math.ceil(length / math.ceil(length / largest))
            return [(start + at, min(step, length - at)) for at in range(0, length, step)]

        for y, height in spans(self.y, self.height):
            for x, width in spans(self.x, self.width):
                yield Region(x, y, width, height)


@dataclass(frozen=True)
class Note:
    """Something that the user should know, such as stated geometry that the data contradict."""

    code: str
    message: str


@dataclass(frozen=True)
class Reconstruction:
    """The light that leaves the specimen, with amplitude near 1 and phase near 0 where it is clear.

    `waves` is colours × rows × columns, longest wavelength first. It covers exactly `region` of the
    raw field, at a whole number of its pixels to each raw one. `optics` are as stated.
    """

    method: Method
    waves: Waves
    wavelengths_nm: tuple[float, ...]
    region: Region
    optics: Optics
    notes: tuple[Note, ...] = ()
    # Phase contrast solves for the phase itself, which may pass ±π. Shaped like `waves`.
    unwrapped_phase_rad: NDArray[np.float32] | None = None
    # Fourier ptychography: sqrt(Σ(|model| − A)² / ΣA²) over all frames, and each colour's defocus.
    residual: float | None = None
    defocus_um: tuple[float, ...] = ()
    # Holograms: specimen to sensor, and whether a search for it found a clear peak.
    distance_um: float | None = None
    is_focus_sure: bool | None = None

    @property
    def upsampling(self) -> int:
        return self.waves.shape[2] // self.region.width

    @property
    def pixel_size_um(self) -> float:
        """Of the waves, going by the stated size of a raw pixel."""
        assert self.optics.pixel_size_um
        return self.optics.pixel_size_um / self.upsampling

    @property
    def amplitude(self) -> NDArray[np.float32]:
        return np.abs(self.waves)

    @property
    def phase_rad(self) -> NDArray[np.float32]:
        unwrapped = self.unwrapped_phase_rad
        return np.angle(self.waves) if unwrapped is None else unwrapped


def empty_waves(colours: int, height: int, width: int) -> Waves:
    """Zeros to assemble tiles in. Large ones lie in a temporary file, and not in memory."""
    shape = (colours, height, width)
    if math.prod(shape) * np.dtype(np.complex64).itemsize <= LARGEST_IN_MEMORY_BYTES:
        return np.zeros(shape, np.complex64)
    with tempfile.TemporaryFile() as file:
        return np.memmap(file, np.complex64, "w+", shape=shape)


def stated(
    capture: Capture, name: Literal["pixel_size_um", "objective_na", "wavelength_nm"]
) -> float:
    """One of the optics that a method cannot do without."""
    value: float | None = getattr(capture.optics, name)
    if value is None:
        meaning = str(Optics.model_fields[name].description).lower()
        raise InputError(
            f"{capture.name}: {name} ({meaning}) is not stated. Add it to setup.toml beside the "
            f"images, or give --{name.replace('_', '-')}."
        )
    return value
