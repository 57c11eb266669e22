"""The options of Fourier ptychography, and the captures that it takes."""

import math

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from hemolux.errors import InputError
from hemolux.optics.capture import Capture
from hemolux.reconstruct.led_stack import LedStack, led_stacks

FEWEST_LEDS = 5
SMALLEST_FRAME_PX = 32
MOST_UPSAMPLING = 16
# LEDs this many NAs apart share only a seventh of what they see.
WIDEST_SPACING = 1.5


class FpmSettings(BaseModel):
    """By default, everything that the frames can tell is measured from them."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    sweeps: int = Field(7, ge=1, le=500, description="Passes through the frames")
    defocus_um: float | None = Field(
        None, ge=-1e5, le=1e5, description="Defocus of the frames; measured if not given"
    )
    led_distance_mm: float | None = Field(
        None, ge=1, description="LEDs to specimen, for each tile's angles; measured if not given"
    )
    upsampling: int | None = Field(
        None,
        ge=1,
        le=MOST_UPSAMPLING,
        description="Pixels along each raw pixel; by default, as many as the LEDs need",
    )
    tile_px: int | None = Field(
        None, ge=64, le=512, description="Side of a tile in raw pixels; usually 128"
    )
    recover_pupil: bool = Field(True, description="Measure and undo the lens's aberrations")
    calibrate_leds: bool = Field(
        True, description="Measure the pupil's radius and each LED's position and brightness"
    )


def check_fpm(capture: Capture) -> None:
    """Refuse a capture whose stated optics and lights cannot work. No pixel is read."""
    for stack in led_stacks(capture):
        stack.check_sampling()
        _check_leds(stack)
    if min(capture.height, capture.width) < SMALLEST_FRAME_PX:
        raise InputError(
            f"{capture.name}: the frames are {capture.width} × {capture.height} pixels, and "
            f"Fourier ptychography needs at least {SMALLEST_FRAME_PX} each way"
        )


def upsampling_for(stacks: list[LedStack], asked: int | None) -> int:
    """Enough for the finest detail that any colour's outermost LED brings in."""
    finest = max(
        (np.hypot(*stack.angles.T).max() + stack.objective_na) * stack.cycles_per_px
        for stack in stacks
    )
    needed, name = math.ceil(2 * finest), stacks[0].capture.name
    if needed > MOST_UPSAMPLING:
        raise InputError(
            f"{name}: the outermost LEDs need {needed} pixels along each raw one, and the limit "
            f"is {MOST_UPSAMPLING}. Check that na_x and na_y in frames.csv are sines of angles."
        )
    if asked and asked < needed:
        raise InputError(
            f"{name}: upsampling is {asked}, which would lose what the outer LEDs show. "
            f"Give {needed} or more, or leave it out."
        )
    return asked or max(needed, 2)


def _check_leds(stack: LedStack) -> None:
    name, angles = stack.capture.name, np.unique(stack.angles, axis=0)
    if len(angles) < FEWEST_LEDS:
        raise InputError(
            f"{name}: Fourier ptychography needs frames from at least {FEWEST_LEDS} LEDs, and "
            f"frames.csv gives {len(angles)} at {stack.wavelength_nm:g} nm. For half-pupil "
            "frames, use phase contrast (dpc)."
        )
    distances = np.linalg.norm(angles[:, None] - angles, axis=2)
    spacing = np.median(np.partition(distances, 1, axis=1)[:, 1])
    if spacing > WIDEST_SPACING * stack.objective_na:
        raise InputError(
            f"{name}: neighbouring LEDs are {spacing:.3g} apart in NA, so with objective_na = "
            f"{stack.objective_na:g} their frames hardly overlap. Check both, or move the LEDs "
            f"further away until they are under {stack.objective_na:g} apart."
        )
    stack.check_bright_field(1)
