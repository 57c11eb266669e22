"""One simulated field: its LED stack, and the truth about it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.fft import next_fast_len

from hemolux.errors import InputError
from hemolux.fields import Label
from hemolux.optics.capture import Capture
from hemolux.simulate.films import Planted, draw_thick_film, draw_thin_film
from hemolux.simulate.microscope import ELECTRONS_PER_COUNT, SimulatedMicroscope
from hemolux.simulate.slide import SimulatedSlide
from hemolux.simulate.specimen import Specimen

DEFAULT_SIZE_PX = {"thin": 440, "thick": 512}
INFECTED_SHARE = 0.3
LATE_STAGE_SHARE = 0.05
PARASITES_PER_UL = 105_000.0
MAX_FIELD_PIXELS = 16_000_000
# Fine enough for all that the paper's objectives can collect, from an LED at any angle.
MAX_PITCH_UM = 0.186
# The specimen repeats. This much of it lies out of sight, so no cell shows at both edges.
UNSEEN_UM = 10.0
MIN_SPECIMEN_UM = 24.0
# In depths of field, about the slide's own error.
FIELD_FOCUS_SPREAD = 1 / 6


@dataclass(frozen=True)
class SimulatedField:
    """`labels` has whatever is centred in the field; `outlines` marks every parasite's pixels."""

    capture: Capture
    labels: tuple[Label, ...]
    outlines: NDArray[np.bool_]


def simulate_field(
    microscope: SimulatedMicroscope,
    slide: SimulatedSlide,
    *,
    seed: int = 0,
    size_px: int | tuple[int, int] | None = None,
    infected_share: float = INFECTED_SHARE,
    late_stage_share: float = LATE_STAGE_SHARE,
    parasites_per_ul: float = PARASITES_PER_UL,
    noisy: bool = True,
) -> SimulatedField:
    """Image one place on a slide, chosen by `seed`, under each of the microscope's sources.

    `size_px` is a side, or (rows, columns). The two shares apply to thin films, and
    `parasites_per_ul` to thick ones. Frames are uint16 counts, or float32 expected counts if not
    `noisy`. The same slide, seed, size and pixel size give the same specimen under any light.
    """
    shape = _checked_shape(DEFAULT_SIZE_PX[slide.film] if size_px is None else size_px)
    if not (0 <= infected_share <= 1 and 0 <= late_stage_share <= 1):
        raise InputError("the infected and late-stage shares must lie between 0 and 1")
    if not 0 <= parasites_per_ul <= 1e6:
        raise InputError(f"parasites per µL must be 0 to 1,000,000, not {parasites_per_ul:,g}")

    lens = microscope.lens
    film_rng, noise_rng = np.random.default_rng([slide.seed, seed, *b"field"]).spawn(2)
    focus_um = film_rng.normal(slide.focus_error, FIELD_FOCUS_SPREAD) * lens.depth_of_field_um
    specimen = blank_specimen(shape, lens.pixel_size_um)
    if slide.film == "thin":
        planted = draw_thin_film(
            specimen,
            slide,
            film_rng,
            infected_share=infected_share,
            late_stage_share=late_stage_share,
        )
    else:
        planted = draw_thick_film(specimen, slide, film_rng, parasites_per_ul=parasites_per_ul)

    frames = np.empty((len(microscope.leds), *shape), np.uint16 if noisy else np.float32)
    for index, electrons in enumerate(microscope.expose(specimen, shape, focus_um=focus_um)):
        if noisy:
            reading = microscope.camera.read(electrons, noise_rng)
            frames[index] = np.rint(np.maximum(reading, 0) / ELECTRONS_PER_COUNT)
        else:
            frames[index] = electrons / ELECTRONS_PER_COUNT
    name = f"simulated {slide.film} film"
    return SimulatedField(
        Capture(frames, microscope.optics, microscope.leds.lights, name=name),
        _labels_in_view(planted, shape, lens.pixel_size_um),
        _outlines_in_view(planted, shape, lens.pixel_size_um),
    )


def blank_specimen(shape: tuple[int, int], pixel_size_um: float) -> Specimen:
    """An empty specimen that is a little larger than a field of `shape` pixels."""
    samples = math.ceil(pixel_size_um / MAX_PITCH_UM)
    unseen, least = (math.ceil(um / pixel_size_um) for um in (UNSEEN_UM, MIN_SPECIMEN_UM))
    rows, columns = (samples * next_fast_len(max(n + unseen, least), real=True) for n in shape)
    return Specimen.blank((rows, columns), pixel_size_um / samples)


def _checked_shape(size_px: int | tuple[int, int]) -> tuple[int, int]:
    rows, columns = (size_px, size_px) if isinstance(size_px, int) else size_px
    if min(rows, columns) < 1 or rows * columns > MAX_FIELD_PIXELS:
        raise InputError(
            f"a simulated field has 1 to {MAX_FIELD_PIXELS:,} pixels, not {rows} × {columns}"
        )
    return rows, columns


def _labels_in_view(planted: Planted, shape: tuple[int, int], pixel_um: float) -> tuple[Label, ...]:
    labels = []
    for class_name, box_um in planted.boxes_um:
        x, y, width, height = np.round(box_um / pixel_um, 2).tolist()
        if x < shape[1] and y < shape[0]:
            labels.append(Label(class_name, x, y, width, height))
    return tuple(labels)


def _outlines_in_view(
    planted: Planted, shape: tuple[int, int], pixel_um: float
) -> NDArray[np.bool_]:
    samples = round(pixel_um / planted.specimen.pitch_um)
    in_view = planted.outlines[: shape[0] * samples, : shape[1] * samples]
    return in_view.reshape(shape[0], samples, shape[1], samples).mean(axis=(1, 3)) >= 0.5
