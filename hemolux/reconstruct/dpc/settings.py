"""The options of phase contrast, and the captures that it takes."""

import math

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from hemolux.errors import InputError
from hemolux.optics.capture import Capture
from hemolux.reconstruct.led_stack import LedStack, led_stacks, stack_of
from hemolux.reconstruct.result import stated

HALVES = 4
# Of a half disc, in radii.
CENTROID = 4 / (3 * math.pi)
# Along rows and columns, for four frames whose light is not stated.
USUAL_DIRECTIONS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1)])
FEWEST_BRIGHT_LEDS = 3
# An amplitude is sharpened only where the optics pass it well.
AMPLITUDE_REGULARISATION = 0.025


class DpcSettings(BaseModel):
    """Four frames of a colour are half pupils, and more are single LEDs."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    regularisation: float = Field(
        5e-3, ge=1e-8, le=10, description="Higher gives less noise and flatter broad features"
    )
    illumination_na: float | None = Field(
        None, gt=0, le=1.7, description="Radius of the half pupils; by default from their centroids"
    )
    defocus_um: float | None = Field(
        None, ge=-1e5, le=1e5, description="Defocus of an LED stack; measured if not given"
    )


def check_dpc(capture: Capture) -> None:
    """Refuse a capture whose stated optics and lights cannot work. No pixel is read."""
    checked_stacks(capture)


def checked_stacks(capture: Capture) -> list[LedStack]:
    if capture.frames == HALVES and not capture.lights:
        centroids = USUAL_DIRECTIONS * CENTROID * stated(capture, "objective_na")
        stacks = [stack_of(capture, range(HALVES), centroids, stated(capture, "wavelength_nm"))]
    else:
        stacks = led_stacks(capture)
    for stack in stacks:
        stack.check_sampling()
        if len(stack.frames) == HALVES:
            opposite_pairs(stack)
        elif len(stack.frames) > HALVES:
            stack.check_bright_field(FEWEST_BRIGHT_LEDS)
        else:
            raise InputError(
                f"{capture.name}: phase contrast needs {HALVES} half-pupil frames or a larger LED "
                f"stack, and frames.csv gives {len(stack.frames)} at {stack.wavelength_nm:g} nm"
            )
    return stacks


def opposite_pairs(stack: LedStack) -> list[int]:
    """The four half pupils, in an order that puts each beside its opposite."""
    directions = stack.angles / np.maximum(np.hypot(*stack.angles.T), 1e-9)[:, None]
    cosines = directions @ directions.T
    opposite = int(cosines[0].argmin())
    third, fourth, *_ = (frame for frame in range(1, HALVES) if frame != opposite)
    if max(cosines[0, opposite], cosines[third, fourth]) > -0.98 or abs(cosines[0, third]) > 0.9:
        na = CENTROID * stack.objective_na
        raise InputError(
            f"{stack.capture.name}: four half pupils must be two opposite pairs that cross. Give "
            f"their centroids as na_x,na_y in frames.csv, such as 0,{na:.3g} and 0,{-na:.3g} and "
            f"{na:.3g},0 and {-na:.3g},0."
        )
    return [0, opposite, third, fourth]
