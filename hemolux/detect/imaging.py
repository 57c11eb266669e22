"""The light and the scale that a model expects, and bringing a capture to them."""

import math

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, PositiveFloat

from hemolux.detect.view import View
from hemolux.errors import UnsuitableError
from hemolux.optics.capture import Capture, Optics, Pixels
from hemolux.optics.exposure import PhotonBudget, digital_sums, linear_frames, real_exposures
from hemolux.optics.geometry import same_lights
from hemolux.optics.pattern import Pattern
from hemolux.optics.registration import register

# Input is enlarged by at most this much: beyond it, the detail was never recorded.
MAX_ENLARGEMENT = 2.5
# The share by which an aperture may differ. It divides a pattern into bright and dark field.
APERTURE_LEEWAY = 0.15


class Imaging(BaseModel):
    """`scale` is a working pixel, in the pixels of the training fields."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    channels: int
    is_colour: bool
    scale: PositiveFloat
    pixel_size_um: PositiveFloat | None
    objective_na: PositiveFloat | None = None
    budget: PhotonBudget | None = None
    exposure_shifts_px: list[tuple[int, int]] = []

    @property
    def is_photograph(self) -> bool:
        """Whether the light is ordinary bright field, the same from all sides."""
        return self.budget is None and (self.is_colour or self.channels == 1)

    def view(
        self, capture: Capture, pattern: Pattern | None, *, noise: np.random.Generator | None = None
    ) -> View:
        """With `noise`, a stack gives real exposures in place of digital sums."""
        if reason := self._why_too_coarse(capture.optics):
            raise UnsuitableError("scale", reason)
        enlargement = self.enlargement(capture)
        if pattern is None:
            pixels, scale = self._as_recorded(capture), self.scale * enlargement
            return View(pixels, scale, self.is_photograph, _ceiling_of(capture))
        shifts = [
            (round(x * enlargement), round(y * enlargement)) for x, y in self.exposure_shifts_px
        ]
        exposures = register(self._exposures(capture, pattern, noise), shifts)
        is_as_recorded = capture.frames == pattern.exposures
        ceiling = _ceiling_of(capture) if is_as_recorded else math.inf
        return View(exposures, self.scale * enlargement, ceiling=ceiling)

    def enlargement(self, capture: Capture) -> float:
        """How much larger objects are than in training, as far as both state their pixel size."""
        stated_um = capture.optics.pixel_size_um
        ratio = self.pixel_size_um / stated_um if self.pixel_size_um and stated_um else 1
        return 1 if abs(ratio - 1) < 0.02 else ratio

    def misfit(self, optics: Optics) -> str:
        own_na, their_na = self.objective_na, optics.objective_na
        if own_na and their_na:
            change = their_na / own_na - 1
            if change < -APERTURE_LEEWAY or (self.budget and change > APERTURE_LEEWAY):
                return f"The objective's NA is {their_na:g}, and the model's was {own_na:g}."
        return self._why_too_coarse(optics)

    def __str__(self) -> str:
        light = describe_frames(self.channels, self.is_colour)
        return ", ".join(
            [
                f"Exposures of its pattern: {self.channels}" if self.budget else light.capitalize(),
                *([f"NA {self.objective_na:g}"] if self.objective_na else []),
                *([f"{self.pixel_size_um:.3g} µm pixels"] if self.pixel_size_um else []),
            ]
        )

    def _why_too_coarse(self, optics: Optics) -> str:
        own_um, their_um = self.pixel_size_um, optics.pixel_size_um
        if own_um and their_um and their_um > MAX_ENLARGEMENT * own_um:
            return (
                f"Pixels of {their_um:g} µm are too coarse for a model "
                f"trained on {own_um:g} µm. Use a higher magnification."
            )
        return ""

    def _as_recorded(self, capture: Capture) -> Pixels:
        if (capture.frames, capture.is_colour) != (self.channels, self.is_colour):
            raise UnsuitableError(
                "light",
                f"The model needs {describe_frames(self.channels, self.is_colour)}, "
                f"but this is {describe_frames(capture.frames, capture.is_colour)}.",
            )
        return capture.pixels

    def _exposures(
        self, capture: Capture, pattern: Pattern, noise: np.random.Generator | None
    ) -> NDArray[np.float32]:
        if not capture.is_colour and capture.frames == pattern.exposures:
            _refuse_single_leds(pattern, capture)
            exposures = np.empty(capture.pixels.shape, np.float32)
            for index, frame in enumerate(linear_frames(capture, range(capture.frames))):
                exposures[index] = frame
            return exposures
        weights = _frame_weights(pattern, capture)
        if noise is None or self.budget is None:
            return digital_sums(capture, weights)
        return real_exposures(capture, weights, self.budget, noise)


def describe_frames(frames: int, is_colour: bool) -> str:
    if is_colour:
        return "a colour photograph"
    return "a grey image" if frames == 1 else f"a stack of {frames} frames"


def _ceiling_of(capture: Capture) -> float:
    """For whole counts: the camera's full well if it is stated, or the most that they can hold."""
    optics = capture.optics
    if capture.dtype.kind not in "iu" or optics.values == "amplitude":
        return math.inf
    well, gain = optics.full_well_electrons, optics.electrons_per_count
    return min(np.iinfo(capture.dtype).max, well / gain if well and gain else math.inf)


def _refuse_single_leds(pattern: Pattern, capture: Capture) -> None:
    """A few frames picked from a stack look like exposures, but frames.csv says what they are."""
    for light, drive in zip(capture.lights, pattern.drive, strict=False):
        is_same = np.array([same_lights([light], [led]) for led in pattern.lights])
        if light.na_x is not None and is_same.any() and np.array(drive)[~is_same].any():
            raise UnsuitableError(
                "light",
                "By frames.csv, these are frames of single LEDs, not a pattern's exposures.",
            )


def _frame_weights(pattern: Pattern, capture: Capture) -> NDArray[np.float32]:
    if capture.is_colour or capture.frames != len(pattern.lights):
        raise UnsuitableError(
            "light",
            f"The model needs the {pattern.exposures} exposures of its LED pattern, or the full "
            f"stack of {len(pattern.lights)} frames, but this is "
            f"{describe_frames(capture.frames, capture.is_colour)}.",
        )
    if capture.lights and not same_lights(capture.lights, pattern.lights):
        raise UnsuitableError(
            "light", "The stack's LEDs, or their order, differ from those of the model's pattern."
        )
    return pattern.frame_weights(capture.lights)
