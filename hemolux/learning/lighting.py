"""The light behind a set of training fields: which frames may be used, and on what budget."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hemolux.detect.imaging import Imaging, describe_frames
from hemolux.errors import TrainingError
from hemolux.learning.settings import LearningSettings
from hemolux.optics.capture import Capture, Light
from hemolux.optics.exposure import WELL_FILL, PhotonBudget, Planes, linear_frames, noise_share
from hemolux.optics.geometry import SAME_ANGLE_NA, angles_of, colour_of, same_lights
from hemolux.optics.pattern import exposure_factors
from hemolux.optics.registration import colour_shifts_px

DEFAULT_FULL_WELL_ELECTRONS = 10_000


@dataclass(frozen=True)
class Stack:
    """An LED stack as the physical layer sees it. Arrays run over the `usable` frames."""

    lights: tuple[Light, ...]
    usable: NDArray[np.intp]
    objective_na: float | None
    budget: PhotonBudget
    typical_levels: NDArray[np.float64]
    noise_share: float
    colour_shifts_px: NDArray[np.float64]

    @property
    def usable_lights(self) -> list[Light]:
        return [self.lights[frame] for frame in self.usable]

    def frames_of(self, capture: Capture) -> Iterator[Planes]:
        """The usable frames, as if all had been exposed for the same time."""
        factors = exposure_factors(capture.lights or self.lights)[self.usable]
        for factor, frame in zip(factors, linear_frames(capture, self.usable), strict=True):
            yield frame if factor == 1 else frame * np.float32(factor)


def stack_of(capture: Capture, settings: LearningSettings) -> Stack | None:
    """`None` for a photograph, or for so few frames that they serve as channels as they are."""
    if capture.is_colour or capture.frames <= settings.exposures:
        return None
    if settings.subtracts and settings.exposures != 2:
        raise TrainingError(f"Signed weights take 2 exposures, not {settings.exposures}.")
    if settings.recipe == "paper" and settings.exposures > 2:
        raise TrainingError("The paper's recipe takes 1 exposure, or 2 that it subtracts.")
    lights = capture.lights or (Light(),) * capture.frames
    usable = _usable_frames(lights, settings)

    step = max(min(capture.height, capture.width) // 256, 1)
    levels, peaks = [], []
    for frame in linear_frames(capture, usable):
        levels.append(frame[::step, ::step].mean())
        peaks.append(np.quantile(frame[::step, ::step], 0.995))
    if not (np.isfinite(levels).all() and max(peaks) > 0):
        raise TrainingError(f"{capture.name}: the frames are black, or hold NaN.")
    well = capture.optics.full_well_electrons or DEFAULT_FULL_WELL_ELECTRONS
    # With no gain stated, take the brightest frame to have been well exposed.
    electrons_per_count = capture.optics.electrons_per_count or WELL_FILL * well / float(max(peaks))
    (brightest,) = linear_frames(capture, [usable[np.argmax(levels)]])
    return Stack(
        lights=lights,
        usable=usable,
        objective_na=capture.optics.objective_na,
        budget=PhotonBudget(
            electrons_per_count=electrons_per_count,
            full_well_electrons=well,
            read_noise_electrons=settings.read_noise_electrons,
            max_exposure_ratio=settings.max_exposure_ratio,
        ),
        typical_levels=np.maximum(levels, 1e-4 * max(levels)) * exposure_factors(lights)[usable],
        noise_share=noise_share(brightest, electrons_per_count),
        colour_shifts_px=colour_shifts_px(capture, lights, capture.optics.objective_na)[usable],
    )


def imaging_of(
    first: Capture, stack: Stack | None, settings: LearningSettings, *, scale: float
) -> Imaging:
    return Imaging(
        channels=settings.exposures if stack else first.frames,
        is_colour=first.is_colour,
        scale=scale,
        pixel_size_um=first.optics.pixel_size_um,
        objective_na=first.optics.objective_na,
        budget=stack.budget if stack else None,
    )


def require_same_light(capture: Capture, first: Capture) -> None:
    if (capture.frames, capture.is_colour) != (first.frames, first.is_colour):
        raise TrainingError(
            f"The fields don't match: {first.name} is "
            f"{describe_frames(first.frames, first.is_colour)}, but {capture.name} is "
            f"{describe_frames(capture.frames, capture.is_colour)}."
        )
    if capture.lights and first.lights and not same_lights(capture.lights, first.lights):
        raise TrainingError(
            f"The stacks don't match: the LEDs of {capture.name}, or their order, "
            f"differ from those of {first.name}."
        )


def _usable_frames(lights: Sequence[Light], settings: LearningSettings) -> NDArray[np.intp]:
    is_usable = np.array([light.role == "sample" for light in lights])
    for frame in settings.leave_out_frames:
        if not 0 <= frame < len(lights):
            raise TrainingError(
                f"Frame {frame} cannot be left out: the frames run from 0 to {len(lights) - 1}."
            )
        is_usable[frame] = False
    if settings.colours != "all":
        is_usable &= [colour_of(light) == settings.colours for light in lights]
        if not is_usable.any():
            raise TrainingError(f"No frame has a {settings.colours} wavelength_nm in frames.csv.")
    if settings.leave_out_centre:
        angles = angles_of([light for light, use in zip(lights, is_usable, strict=True) if use])
        if angles is None:
            raise TrainingError("To leave out the centre LED, give na_x and na_y in frames.csv.")
        is_usable[is_usable] = np.hypot(*angles.T) > SAME_ANGLE_NA
    if is_usable.sum() < settings.exposures:
        raise TrainingError(
            f"{is_usable.sum()} frames are left, too few for {settings.exposures} exposures."
        )
    return np.flatnonzero(is_usable)
