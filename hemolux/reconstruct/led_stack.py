"""The frames of one colour, each with the angle of its light, as linear intensities."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hemolux.errors import InputError
from hemolux.optics.capture import Capture
from hemolux.optics.geometry import SAME_WAVELENGTH_NM
from hemolux.reconstruct.result import Region, stated

MOST_COLOURS = 3
# Above so many counts, noise spreads the values, and only clipping piles them up at the highest.
LOWEST_CEILING, PILED_SHARE = 250, 0.002

Frames = NDArray[np.float32]
Mask = NDArray[np.bool_]
# LEDs × (along rows, along columns), which is (na_y, na_x).
Angles = NDArray[np.float64]


@dataclass(frozen=True)
class LedStack:
    """`frames` says where in the capture each of `angles` is."""

    capture: Capture
    frames: tuple[int, ...]
    angles: Angles
    wavelength_nm: float
    pixel_size_um: float
    objective_na: float

    @property
    def cycles_per_px(self) -> float:
        """The spatial frequency that an NA of 1 stands for."""
        return self.pixel_size_um * 1000 / self.wavelength_nm

    @property
    def medium_index(self) -> float:
        return max(self.capture.optics.medium_index or 1, self.objective_na)

    def defocus_rad_per_um(self, squared_na: NDArray[np.floating]) -> NDArray[np.floating]:
        """The phase that a micrometre of defocus puts on light at an angle."""
        along_axis = np.sqrt(np.maximum(self.medium_index**2 - squared_na, 0))
        return (along_axis - self.medium_index) * (2000 * np.pi / self.wavelength_nm)

    def check_sampling(self) -> None:
        if self.objective_na * self.cycles_per_px > 0.5:
            raise InputError(
                f"{self.capture.name}: pixel_size_um = {self.pixel_size_um:g} is too coarse for "
                f"objective_na = {self.objective_na:g} at {self.wavelength_nm:g} nm, which needs "
                f"{self.wavelength_nm / 2000 / self.objective_na:.3g} µm or less. Give the size at "
                "the specimen (camera pixel ÷ magnification), or magnify more."
            )

    def check_bright_field(self, fewest: int) -> None:
        count = int((np.hypot(*self.angles.T) < self.objective_na).sum())
        if count < fewest:
            raise InputError(
                f"{self.capture.name}: {count} of the frames at {self.wavelength_nm:g} nm are lit "
                f"from within objective_na = {self.objective_na:g}, and at least {fewest} must "
                "be. Check objective_na, and na_x and na_y in frames.csv."
            )

    def read(
        self,
        region: Region,
        leds: Iterable[int] | None = None,
        on_saturated: Callable[[int, Mask], None] | None = None,
    ) -> Iterator[Frames]:
        """One by one: less any dark frames, over any bright ones, at the shortest exposure."""
        lights = self.capture.lights
        darks = [frame for frame, light in enumerate(lights) if light.role == "dark"]
        times = [lights[frame].exposure_ms for frame in self.frames] if lights else [None]
        shortest_ms = min(filter(None, times), default=None)
        dark_by_exposure: dict[float | None, Frames] = {}

        def linear(frame: int, pixels: Frames) -> Frames:
            exposure_ms = lights[frame].exposure_ms if lights else None
            if darks:
                if exposure_ms not in dark_by_exposure:
                    alike = [dark for dark in darks if lights[dark].exposure_ms == exposure_ms]
                    total = sum(self._intensity(dark, region) for dark in alike or darks)
                    dark_by_exposure[exposure_ms] = np.asarray(total) / len(alike or darks)
                pixels -= dark_by_exposure[exposure_ms]
            if exposure_ms and shortest_ms:
                pixels *= shortest_ms / exposure_ms
            return pixels

        flat = sum(linear(frame, self._intensity(frame, region)) for frame in self._bright_frames())
        level = float(np.mean(flat))
        response = np.maximum(flat / level, 0.05, dtype=np.float32) if level > 0 else None
        for led in range(len(self.frames)) if leds is None else leds:
            pixels = self._intensity(self.frames[led], region)
            if on_saturated and (peak := pixels.max()) >= LOWEST_CEILING:
                is_peak = pixels == peak
                if PILED_SHARE < np.count_nonzero(is_peak) / is_peak.size < 1:
                    on_saturated(led, is_peak)
            pixels = linear(self.frames[led], pixels)
            if response is not None:
                pixels /= response
            yield pixels

    def level_of(self, frame: Frames) -> float:
        """The background of a bright-field frame."""
        level = float(np.median(thinned(frame)))
        if level <= 0:
            raise InputError(f"{self.capture.name}: a bright-field frame holds no light")
        return level

    def _bright_frames(self) -> list[int]:
        return [
            frame
            for frame, light in enumerate(self.capture.lights)
            if (light.role, light.mode) == ("bright", "transmission")
            and abs((light.wavelength_nm or self.wavelength_nm) - self.wavelength_nm)
            <= SAME_WAVELENGTH_NM
        ]

    def _intensity(self, frame: int, region: Region) -> Frames:
        stored = self.capture.read(slice(frame, frame + 1), region.rows, region.columns)[0]
        if stored.dtype.kind == "f" and not np.isfinite(stored).all():
            raise InputError(
                f"{self.capture.name}: frame {frame + 1} holds values that are not numbers"
            )
        pixels = stored.astype(np.float32, order="C")
        is_amplitude = self.capture.optics.values == "amplitude"
        return np.square(pixels, out=pixels) if is_amplitude else pixels


def thinned(frame: Frames) -> Frames:
    """Enough of its pixels for a median."""
    return frame[:: frame.shape[0] // 128 + 1, :: frame.shape[1] // 128 + 1]


def led_stacks(capture: Capture) -> list[LedStack]:
    """The specimen's frames in transmitted light, by colour, longest wavelength first."""
    if not capture.lights:
        raise InputError(
            f"{capture.name}: the angle of the light is not stated. Add a frames.csv with na_x "
            f"and na_y, and a row for each of the {capture.frames} frames."
        )
    by_wavelength: dict[float, list[int]] = {}
    for frame, light in enumerate(capture.lights):
        if (light.role, light.mode) != ("sample", "transmission"):
            continue
        if light.na_x is None or light.na_y is None:
            raise InputError(
                f"{capture.name}: frame {frame + 1} has no na_x and na_y. Add them to frames.csv."
            )
        nm = light.wavelength_nm or stated(capture, "wavelength_nm")
        alike = (known for known in by_wavelength if abs(known - nm) <= SAME_WAVELENGTH_NM)
        by_wavelength.setdefault(next(alike, nm), []).append(frame)
    if not 1 <= len(by_wavelength) <= MOST_COLOURS:
        raise InputError(
            f"{capture.name}: frames.csv lists transmitted light of {len(by_wavelength)} "
            f"wavelengths through the specimen, and a reconstruction takes 1 to {MOST_COLOURS}"
        )
    return [
        stack_of(
            capture,
            frames,
            np.array([(capture.lights[at].na_y, capture.lights[at].na_x) for at in frames]),
            wavelength_nm,
        )
        for wavelength_nm, frames in sorted(by_wavelength.items(), reverse=True)
    ]


def stack_of(
    capture: Capture, frames: Iterable[int], angles: Angles, wavelength_nm: float
) -> LedStack:
    if wavelength_nm < 100:
        raise InputError(
            f"{capture.name}: wavelength_nm is {wavelength_nm:g}. Give it in nanometres, as in 532."
        )
    optics = stated(capture, "pixel_size_um"), stated(capture, "objective_na")
    return LedStack(capture, tuple(frames), angles, wavelength_nm, *optics)
