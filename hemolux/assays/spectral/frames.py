"""Which frames of a capture are a band's sample and references, and reading them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hemolux.detect.background import require_finite
from hemolux.detect.view import Planes, View
from hemolux.errors import UnsuitableError
from hemolux.optics.bands import band_name, index_of
from hemolux.optics.capture import Capture, Light

MAX_SATURATED_SHARE = 0.005
SAME_EXPOSURE_SHARE = 0.02

ADVICE = {
    "bands": "The frames' light is not stated. Add a frames.csv with mode and wavelength_nm, "
    "or name the stacks with _T, _R and _S.",
    "missing_band": "A band that the model needs is missing. Add it, or train a model without it.",
    "missing_dark": "A dark reference is missing. Add it, and upload the field again.",
    "missing_bright": "A bright reference is missing. Add it, and upload the field again.",
    "reference_exposure": "A reference was exposed for another time than its sample. "
    "Take both at one exposure.",
    "dim_reference": "A bright reference is hardly brighter than its dark one. "
    "Check the LED, and take the references again.",
    "saturated": "A frame is saturated. Shorten its exposure, and take its references again.",
    "scale": "The pixels are too coarse for a parasite. Magnify to 0.6 µm a pixel or finer.",
    "unlit": "A band shows no light. Check its LED.",
    "spectrum": "The cells' spectrum is unlike the model's training slides. Check that the film "
    "is unstained, and that each frame's mode and wavelength are right.",
}


class FrameError(UnsuitableError):
    """`advice` has a translation, which a sentence that names `frame` could not."""

    def __init__(self, code: str, frame: str) -> None:
        self.advice, self.frame = ADVICE[code], f"{frame[0].upper()}{frame[1:]}."
        super().__init__(code, f"{self.frame} {self.advice}")


@dataclass(frozen=True)
class Band:
    """Frames are counted from 0. Several references of one kind are averaged."""

    light: Light
    frame: int
    darks: tuple[int, ...]
    brights: tuple[int, ...]


@dataclass(frozen=True)
class Signal:
    """A band's sample and any bright reference, less their dark, in counts."""

    light: Light
    sample: Planes
    bright: Planes | None


def bands_of(capture: Capture) -> list[Band]:
    """A dark with no wavelength serves its whole mode. Repeated lights pair up in their order."""
    if not capture.lights or capture.is_colour:
        raise UnsuitableError("bands", ADVICE["bands"])
    frames: dict[tuple[str, str, float | None], list[int]] = defaultdict(list)
    for frame, light in enumerate(capture.lights):
        frames[light.role, light.mode, light.wavelength_nm].append(frame)

    def references(role: str, frame: int, light: Light) -> tuple[int, ...]:
        samples = frames["sample", light.mode, light.wavelength_nm]
        own = frames[role, light.mode, light.wavelength_nm]
        if len(own) == len(samples):
            return (own[samples.index(frame)],)
        # In scattering the dark holds stray light, which differs from LED to LED.
        is_shared = role == "dark" and light.mode != "scattering"
        return tuple(own or (frames[role, light.mode, None] if is_shared else ()))

    return [
        Band(light, frame, references("dark", frame, light), references("bright", frame, light))
        for frame, light in enumerate(capture.lights)
        if light.role == "sample"
    ]


def pick_bands(bands: Sequence[Band], wanted: Sequence[Light]) -> list[Band]:
    lights = [band.light for band in bands]
    picked = []
    for light in wanted:
        if (index := index_of(light, lights)) is None:
            raise FrameError("missing_band", band_name(light))
        picked.append(bands[index])
    return picked


def require_references(capture: Capture, band: Band) -> None:
    """Transmission and reflection can do without a bright one, since theirs is fitted."""
    if not band.darks:
        raise FrameError("missing_dark", frame_name(capture, band.frame))
    if band.light.mode != "scattering":
        return
    if not band.brights:
        raise FrameError("missing_bright", frame_name(capture, band.frame))
    for frame in (*band.darks, *band.brights):
        own_ms, sample_ms = capture.lights[frame].exposure_ms, band.light.exposure_ms
        if own_ms and sample_ms and abs(own_ms / sample_ms - 1) > SAME_EXPOSURE_SHARE:
            raise FrameError("reference_exposure", frame_name(capture, frame))


def read_signal(capture: Capture, band: Band, scale: float) -> Signal:
    """Each frame is reduced as soon as it is read, so nothing else works at full size."""

    def mean(frames: Sequence[int], *, is_lit: bool) -> Planes:
        first, *others = (_reduced(capture, frame, scale, is_lit=is_lit) for frame in frames)
        return sum(others, first) / np.float32(len(frames)) if others else first

    dark = mean(band.darks, is_lit=False)
    sample = mean([band.frame], is_lit=True) - dark
    if not band.brights:
        return Signal(band.light, sample, None)
    bright = mean(band.brights, is_lit=True) - dark
    level, noise = np.median(bright[::8, ::8]), np.abs(np.diff(bright[::8])).mean()
    if level <= 3 * noise:
        raise FrameError("dim_reference", frame_name(capture, band.brights[0]))
    # A dead pixel must not become an infinitely bright one.
    return Signal(band.light, sample, np.maximum(bright, 0.05 * level, out=bright))


def frame_name(capture: Capture, frame: int) -> str:
    light = capture.lights[frame]
    role = "" if light.role == "sample" else f"{light.role} reference, "
    return f"frame {frame + 1} of {capture.frames} ({role}{band_name(light)})"


def _reduced(capture: Capture, frame: int, scale: float, *, is_lit: bool) -> Planes:
    pixels = capture.read(slice(frame, frame + 1))
    step = max(min(capture.height, capture.width) // 200, 1)
    sample = pixels[0, ::step, ::step]
    # Sensors of 10 or 12 bits clip below the largest value of their type.
    if is_lit and (top := sample.max()) > 0 and np.mean(sample == top) > MAX_SATURATED_SHARE:
        raise FrameError("saturated", frame_name(capture, frame))
    if capture.optics.values == "amplitude":
        pixels = np.square(pixels, dtype=np.float32)
    view = View(pixels, scale)
    plane = view.read(0, 0, view.height, view.width)[0]
    require_finite(plane)
    return plane
