"""A region or a whole field, colour by colour."""

import numpy as np

from hemolux.optics.capture import Capture
from hemolux.progress import OnProgress, Progress
from hemolux.reconstruct.dpc.half_pupils import solve_half_pupils
from hemolux.reconstruct.dpc.rows import fill
from hemolux.reconstruct.dpc.settings import HALVES, DpcSettings, checked_stacks
from hemolux.reconstruct.dpc.single_leds import solve_single_leds, survey
from hemolux.reconstruct.led_stack import LedStack
from hemolux.reconstruct.result import Note, Reconstruction, Region, Waves, empty_waves

MARGIN_PX = 64
ASSUMED_ORDER = Note(
    "half_pupil_order",
    "No frames.csv gives the light, so the four frames were taken as the half pupils at +y, −y, "
    "+x and −x. In any other order the phase is garbled or upside down.",
)
FOCUS_UNSURE = Note("focus_unsure", "The frames show no clear focus, so none was applied.")


def reconstruct_region(
    capture: Capture, settings: DpcSettings, region: Region, on_progress: OnProgress
) -> Reconstruction:
    stacks = checked_stacks(capture)
    area = region.grown(MARGIN_PX, Region.of(capture))
    waves = empty_waves(len(stacks), region.height, region.width)
    phases = np.empty(waves.shape, np.float32)
    defocuses = []
    for stack, wave, phase in zip(stacks, waves, phases, strict=True):
        solved, defocus_um = _solve(stack, area, settings, on_progress)
        fill(wave, phase, solved, area, region)
        defocuses.append(defocus_um)
    notes = [ASSUMED_ORDER] * (not capture.lights) + [FOCUS_UNSURE] * (None in defocuses)
    return Reconstruction(
        "dpc",
        waves,
        tuple(stack.wavelength_nm for stack in stacks),
        region,
        capture.optics,
        tuple(notes),
        unwrapped_phase_rad=phases,
        defocus_um=tuple(defocus_um or 0.0 for defocus_um in defocuses),
    )


def _solve(
    stack: LedStack, area: Region, settings: DpcSettings, on_progress: OnProgress
) -> tuple[Waves, float | None]:
    if len(stack.frames) == HALVES:
        solved = solve_half_pupils(stack, area, settings)
        on_progress(Progress("Recovering the phase", HALVES, HALVES))
        return solved, 0.0
    leds, defocus_um = survey(stack, area, settings)

    def after_frame(done: int) -> None:
        on_progress(Progress("Recovering the phase", done, len(leds)))

    return solve_single_leds(
        stack, area, settings, leds, defocus_um or 0.0, after_frame
    ), defocus_um
