"""Light and camera in step: light, acknowledgement, settle, trigger, at an exposure that fits."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hardware_agent.drivers.interfaces import DeviceError, Image, Levels
from hardware_agent.instrument.devices import Devices, put_out
from hemolux.errors import InputError
from hemolux.optics.calibration import CalibrationSummary
from hemolux.optics.exposure import WELL_FILL

FIRST_EXPOSURE_MS = 10.0
# Some sensors stop a little short of their full scale.
SATURATED_FILL = 0.98
# This share of the pixels may saturate, since hot pixels always will.
HOT_SHARE = 2e-4
LEAST_FILL = 0.38
MAX_ATTEMPTS = 12
# Dimming rounds the levels, and may change a pattern by this share of its light at most.
MAX_DIMMING_ERROR = 0.05
MAX_REMEMBERED = 4096


@dataclass(frozen=True)
class Metered:
    """An image, the levels that really lit it, and its brightest pixels' share of the range."""

    image: Image
    levels: Levels
    fill: float
    saturated_share: float


class Rig:
    def __init__(self, devices: Devices, calibration: CalibrationSummary | None) -> None:
        self.devices, self.calibration = devices, calibration
        self.sensor = devices.camera.sensor
        self.lights = devices.light.lights
        self.dark: Levels = np.zeros(len(self.lights), np.uint8)
        self._shown: Levels | None = None
        self._settled_at = 0.0
        self._exposures_ms: dict[int, float] = {}
        self._last_ms = FIRST_EXPOSURE_MS

    @property
    def black_level(self) -> float:
        return self.calibration.dark_level if self.calibration else self.sensor.black_level

    def show(self, levels: Levels) -> None:
        light = self.devices.light
        if self._shown is not None and np.array_equal(levels, self._shown) and light.still_shines():
            return
        self._shown = None
        if levels.any():
            light.show(levels)
        else:
            light.off()
        self._shown = levels
        self._settled_at = time.monotonic() + self.devices.settle_ms / 1000

    def put_out(self) -> None:
        self._shown = None
        put_out(self.devices.light)

    def take(self, levels: Levels, exposure_ms: float) -> Image:
        """The light stays on until the image has arrived, since a trigger's delay varies."""
        for _ in range(2):
            self.show(levels)
            time.sleep(max(self._settled_at - time.monotonic(), 0))
            image = self.devices.camera.expose(self.possible_ms(exposure_ms))
            if image.pixels.shape != self.sensor.shape:
                raise DeviceError("The camera's picture changed size. Check its settings.")
            if self.devices.light.still_shines():
                return image
        raise DeviceError("The LEDs keep switching themselves off. Lower max_current_a.")

    def glimpse(self, levels: Levels, exposure_ms: float | None) -> Metered:
        """One image, however exposed. The next one under the same light will fit better."""
        self.show(levels)
        asked_ms = self.possible_ms(exposure_ms or self._guess_ms(levels))
        seen = self.measure(self.devices.camera.glimpse(asked_ms), levels)
        if levels.any() or not self.lights:
            self._remember(levels, self._better_ms(seen))
        return seen

    def meter(self, levels: Levels) -> Metered:
        """An image that is as bright as it can be without saturating."""
        wanted = levels
        for attempt in range(MAX_ATTEMPTS):
            asked_ms = self.possible_ms(self._guess_ms(levels))
            seen = self.measure(self.take(levels, asked_ms), levels)
            better_ms = self._better_ms(seen)
            self._remember(levels, better_ms)
            can_improve = better_ms != asked_ms and self.sensor.exposure_range_ms
            if seen.saturated_share <= HOT_SHARE:
                if seen.fill >= LEAST_FILL or not can_improve or attempt >= MAX_ATTEMPTS // 2:
                    return seen
            elif not can_improve:
                # A photograph may have a blown highlight, and its quality is judged later.
                if self.sensor.is_colour and not self.sensor.exposure_range_ms:
                    return seen
                levels = _dimmed(wanted, levels)
                self._remember(levels, asked_ms)
        raise _too_bright()

    def measure(self, image: Image, levels: Levels) -> Metered:
        pixels, full_scale = image.pixels, self.sensor.full_scale
        saturated = np.count_nonzero(pixels >= SATURATED_FILL * full_scale) / pixels.size
        # An odd step meets every colour of a mosaic.
        step = 3 if pixels.size > 1e6 else 1
        sample = pixels[:, ::step, ::step].ravel()
        rank = len(sample) - 1 - int(len(sample) * HOT_SHARE)
        peak = float(np.partition(sample, rank)[rank])
        fill = (peak - self.black_level) / (full_scale - self.black_level)
        return Metered(image, levels, max(fill, 1e-3), saturated)

    def possible_ms(self, exposure_ms: float) -> float:
        shortest_ms, longest_ms = self.sensor.exposure_range_ms or (exposure_ms, exposure_ms)
        return min(max(exposure_ms, shortest_ms), longest_ms)

    def _better_ms(self, seen: Metered) -> float:
        if seen.saturated_share > HOT_SHARE:
            factor = 0.15 if seen.saturated_share > 0.1 else 0.5
        else:
            # Close enough is left alone, since a change is slow on some cameras.
            factor = 1 if 0.8 < seen.fill / WELL_FILL < 1.1 else WELL_FILL / seen.fill
        return self.possible_ms((seen.image.exposure_ms or FIRST_EXPOSURE_MS) * factor)

    def _guess_ms(self, levels: Levels) -> float:
        return self._exposures_ms.get(hash(levels.tobytes()), self._last_ms)

    def _remember(self, levels: Levels, exposure_ms: float) -> None:
        if len(self._exposures_ms) > MAX_REMEMBERED:
            self._exposures_ms.clear()
        self._exposures_ms[hash(levels.tobytes())] = self._last_ms = exposure_ms


def centre(pixels: NDArray[Any], side_px: int) -> NDArray[Any]:
    """The middle of the last two axes, from an even row and column so that a mosaic stays."""
    top, left = (max(size - side_px, 0) // 4 * 2 for size in pixels.shape[-2:])
    return pixels[..., top : top + side_px, left : left + side_px]


def _dimmed(wanted: Levels, levels: Levels) -> Levels:
    """The wanted pattern, at half the brightness of `levels`."""
    if levels.max(initial=0) < 2:
        raise _too_bright()
    exact = wanted * (levels.max() // 2 / wanted.max())
    if np.abs(np.round(exact) - exact).sum() > MAX_DIMMING_ERROR * exact.sum():
        raise _too_bright()
    return np.round(exact).astype(np.uint8)


def _too_bright() -> InputError:
    return InputError(
        "The camera saturates even at its shortest exposure. Shield it from room light, "
        "dim the light, or lower min_exposure_ms."
    )
