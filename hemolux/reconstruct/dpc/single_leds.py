"""Any LED stack: a least-squares fit to its bright-field frames, each with its own transfer."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from hemolux.errors import InputError
from hemolux.reconstruct.dpc.rows import transform_shape
from hemolux.reconstruct.dpc.settings import (
    AMPLITUDE_REGULARISATION,
    FEWEST_BRIGHT_LEDS,
    DpcSettings,
)
from hemolux.reconstruct.fpm.focus import find_defocus_um
from hemolux.reconstruct.fpm.spectra import bright_leds, some_of
from hemolux.reconstruct.led_stack import LedStack
from hemolux.reconstruct.result import Region, Waves

SAMPLE_PX = 192


def survey(
    stack: LedStack, area: Region, settings: DpcSettings
) -> tuple[NDArray[np.intp], float | None]:
    """The LEDs that are both stated and seen to be bright-field, and the defocus if it shows."""
    inside = np.flatnonzero(np.hypot(*stack.angles.T) < stack.objective_na)
    middle = Region(area.x + area.width // 2, area.y + area.height // 2, 0, 0)
    frames = np.array(list(stack.read(middle.grown(SAMPLE_PX // 2, area), inside)))
    bright = bright_leds(frames)
    if len(bright) < max(FEWEST_BRIGHT_LEDS, len(inside) / 2):
        raise InputError(
            f"{stack.capture.name}: only {len(bright)} of the {len(inside)} frames that frames.csv "
            f"puts inside objective_na = {stack.objective_na:g} are bright. Check that value, and "
            "that the rows are in the order of the frames."
        )
    if settings.defocus_um is not None:
        return inside[bright], settings.defocus_um
    some = some_of(bright)
    angles = stack.angles[inside[some]]
    return inside[bright], find_defocus_um(stack, frames[some], angles, stack.objective_na)


def solve_single_leds(
    stack: LedStack,
    area: Region,
    settings: DpcSettings,
    leds: NDArray[np.intp],
    defocus_um: float,
    after_frame: Callable[[int], None],
) -> Waves:
    """The spectrum of each row of the phase, and of the amplitude less 1."""
    shape = transform_shape(area)
    rows = (fft.fftfreq(shape[0]) / stack.cycles_per_px).astype(np.float32)[:, None]
    columns = (fft.rfftfreq(shape[1]) / stack.cycles_per_px).astype(np.float32)
    columns = columns[columns < 2 * stack.objective_na]

    def sideband(led_y: float, led_x: float) -> Waves:
        squared_na = (rows - led_y) ** 2 + (columns - led_x) ** 2
        unscattered = stack.defocus_rad_per_um(np.array(led_y**2 + led_x**2, np.float32))
        rad = defocus_um * (stack.defocus_rad_per_um(squared_na) - unscattered)
        return (np.cos(rad) + 1j * np.sin(rad)) * (squared_na < stack.objective_na**2)

    # The normal equations, over phase and amplitude.
    band = (shape[0], len(columns))
    phase_power, amplitude_power = np.zeros((2, *band), np.float32)
    cross, phase_pull, amplitude_pull = np.zeros((3, *band), np.complex64)
    for done, (led, frame) in enumerate(zip(leds, stack.read(area, leds), strict=True), 1):
        seen = fft.rfft2(frame / stack.level_of(frame) - 1, shape)[:, : len(columns)]
        y, x = stack.angles[led].tolist()
        upper, lower = sideband(y, x), sideband(-y, -x).conj()
        of_phase, of_amplitude = 1j * (upper - lower), upper + lower
        phase_power += np.abs(of_phase) ** 2
        amplitude_power += np.abs(of_amplitude) ** 2
        cross += of_phase.conj() * of_amplitude
        phase_pull += of_phase.conj() * seen
        amplitude_pull += of_amplitude.conj() * seen
        after_frame(done)
    phase_power += settings.regularisation * len(leds)
    amplitude_power += AMPLITUDE_REGULARISATION * len(leds)
    determinant = phase_power * amplitude_power - np.abs(cross) ** 2
    phase = amplitude_power * phase_pull - cross * amplitude_pull
    amplitude = phase_power * amplitude_pull - cross.conj() * phase_pull
    return fft.ifft(np.array([phase, amplitude]) / determinant, axis=1)
