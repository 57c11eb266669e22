"""Relighting: light from separate LEDs adds, so any pattern's picture is a sum of frames."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from backend.slides.models import Field
from hemolux.optics.capture import EVERYTHING, Capture, Light
from hemolux.optics.geometry import SAME_ANGLE_NA, colour_of
from hemolux.optics.pattern import exposure_factors

PRESETS = (
    *("centre", "off_axis", "bright_field", "dark_field"),
    *("phase_contrast_x", "phase_contrast_y"),
)
_COLOURS = ("red", "green", "blue")
_THREADS = min(os.cpu_count() or 1, 8)
_readers = ThreadPoolExecutor(_THREADS, "relight")

# A grey picture: the sum of weight × frame over pairs of frame and weight.
Mix = tuple[tuple[int, float], ...]
# A level for each frame. Negative levels are the opposite half of a phase contrast pair.
Drive = NDArray[np.float64]


@dataclass(frozen=True)
class Lighting:
    """One mix in grey, or three in colour. With `opposite`, it is (A − B) / (A + B)."""

    channels: tuple[Mix, ...]
    opposite: Mix = ()
    is_reconstructed: bool = False

    def source(self, field: Field) -> Path:
        """The stored capture whose frames are meant."""
        return field.reconstructed_path if self.is_reconstructed else field.capture_path

    @classmethod
    def of_frames(cls, *frames: int) -> "Lighting":
        return cls(tuple(((frame, 1.0),) for frame in frames))

    @classmethod
    def of_drive(cls, drive: Drive, lights: Sequence[Light]) -> "Lighting":
        """The mean of the lit frames, in colour if red, green and blue are all among them."""
        factors = exposure_factors(lights) if lights else 1

        def mean(levels: Drive) -> Mix:
            return mix_of(levels * factors / (levels.sum() or 1))

        if (drive < 0).any():
            return cls((mean(drive.clip(min=0)),), mean((-drive).clip(min=0)))
        colours = np.array([colour_of(light) or "" for light in lights] or [""])
        channels = tuple(mean(drive * (colours == colour)) for colour in _COLOURS)
        return cls(channels if all(channels) else (mean(drive),))

    def scaled(self, scales: Sequence[float]) -> "Lighting":
        """For frames that were dimmed, each by 1 / its scale, so as not to saturate."""

        def restored(mix: Mix) -> Mix:
            return tuple((frame, weight * scales[frame]) for frame, weight in mix)

        return Lighting(tuple(map(restored, self.channels)), restored(self.opposite))


RECONSTRUCTED = Lighting((((0, 1.0),),), is_reconstructed=True)


def mix_of(weights: NDArray[np.floating]) -> Mix:
    return tuple((frame, weight) for frame, weight in enumerate(weights.tolist()) if weight)


def preset_drives(lights: Sequence[Light], objective_na: float | None) -> dict[str, Drive]:
    """Those of `PRESETS` that these LEDs can make. All but the centre need the aperture."""
    angles = np.array(
        [(light.na_x, light.na_y) if light.role == "sample" else (None, None) for light in lights],
        dtype=float,
    ).reshape(-1, 2)
    radii = np.hypot(*angles.T)
    if np.isnan(radii).all():
        return {}

    def at(frame: np.intp) -> NDArray[Any]:
        return np.asarray(np.hypot(*(angles - angles[frame]).T) <= SAME_ANGLE_NA)

    drives = {"centre": at(np.nanargmin(radii))}
    if objective_na:
        is_bright = radii < objective_na
        oblique = np.where(is_bright & ~drives["centre"], radii, 0)
        if oblique.any():
            drives["off_axis"] = at(oblique.argmax())
        drives |= {"bright_field": is_bright, "dark_field": radii >= objective_na}
        for axis, along in zip("xy", angles.T, strict=True):
            sides = np.where(is_bright & (np.abs(along) > SAME_ANGLE_NA), np.sign(along), 0)
            if sides.min() < 0 < sides.max():
                drives[f"phase_contrast_{axis}"] = sides
    return {name: drive.astype(float) for name, drive in drives.items() if drive.any()}


def relight(
    capture: Capture, lighting: Lighting, rows: slice = EVERYTHING, columns: slice = EVERYTHING
) -> NDArray[np.floating]:
    """Channels × rows × columns, in the camera's units, or from −1 to 1 for phase contrast."""
    values = np.stack([_summed(capture, mix, rows, columns) for mix in lighting.channels])
    if not lighting.opposite:
        return values
    opposite = _summed(capture, lighting.opposite, rows, columns)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray((values - opposite) / (values + opposite))


def _summed(capture: Capture, mix: Mix, rows: slice, columns: slice) -> NDArray[np.floating]:
    """Each thread decodes its share frame by frame, so memory follows the region alone."""
    shape = (len(range(capture.height)[rows]), len(range(capture.width)[columns]))
    dtype = np.result_type(capture.dtype, np.float32)

    def add_up(share: Mix) -> NDArray[np.floating]:
        total, term = np.zeros(shape, dtype), np.empty(shape, dtype)
        with np.errstate(invalid="ignore", over="ignore"):
            for frame, weight in share:
                term[:] = capture.read(slice(frame, frame + 1), rows, columns)[0]
                term *= weight
                total += term
        return total

    if len(mix) < 2:
        return add_up(mix)
    shares = [mix[first::_THREADS] for first in range(min(_THREADS, len(mix)))]
    return np.asarray(np.sum(list(_readers.map(add_up, shares)), axis=0))
