"""The simulator, set up as the microscope of a real blood-smear stack, against that stack.

Run with -s for the table in docs/simulator.md, which also says why the stack is read two ways.
"""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from hemolux.formats.folder import read_folder
from hemolux.optics.led_array import LedArray
from hemolux.simulate import SimulatedMicroscope, SimulatedSlide, simulate_field
from hemolux.simulate.imaging import Lens
from hemolux.simulate.microscope import MicroscopeDesign

STATED_FOCUS_UM = {"red": -55, "green": 10, "blue": -15}
# LED angle over the objective's NA. LEDs on the rim are left out: real ones straddle it.
BANDS = [(0, 0.3), (0.3, 0.95), (1.15, 1.5), (1.5, 2), (2, 3), (3, 4.1)]
BRIGHT, DARK = slice(0, 2), slice(2, None)


def level_and_contrast(frames, relative_na):
    """For each band: the mean relative to the centre frame's, and the deviation over the mean."""
    means = frames.mean(axis=(1, 2))
    measures = np.array([means / means[0], frames.std(axis=(1, 2)) / means])
    in_bands = [(low <= relative_na) & (relative_na < high) for low, high in BANDS]
    return np.array([np.median(measures[:, in_band], axis=1) for in_band in in_bands]).T


@cache
def measure(data_dir, colour):
    """Level and contrast of the simulation, of the stack squared, and of the stack as stored."""
    real = read_folder(data_dir / "fpm-blood-uconn" / colour).fields[0].open()
    angles = [(light.na_x, light.na_y) for light in real.lights]
    leds = LedArray.from_angles(angles, [real.optics.wavelength_nm])
    lens = Lens(real.optics.objective_na, real.optics.pixel_size_um)
    microscope = SimulatedMicroscope.from_design(MicroscopeDesign(lens, leds, 4), seed=None)
    slide = replace(
        SimulatedSlide.from_seed("thin", 0),
        stain_strength=1,
        stain_balance=1,
        red_cell_cover=0.5,
        focus_error=STATED_FOCUS_UM[colour] / lens.depth_of_field_um,
    )
    simulated = simulate_field(microscope, slide, size_px=128, infected_share=0, noisy=False)
    stacks = (simulated.capture.read(), real.read() ** 2, real.read())
    return np.array([level_and_contrast(stack, leds.na / lens.na) for stack in stacks])


@pytest.mark.parametrize("colour", STATED_FOCUS_UM)
def test_level_and_contrast_against_angle(data_dir, colour):
    levels, contrasts = measure(data_dir, colour).swapaxes(0, 1)
    for band, *columns in zip(BANDS, levels.T, contrasts.T, strict=True):
        print(colour, band, *(f"{value:.2g}" for value in np.concatenate(columns)), sep=" | ")
    level, squared_level, stored_level = levels
    contrast, squared_contrast, stored_contrast = contrasts

    np.testing.assert_allclose(level[BRIGHT], squared_level[BRIGHT], rtol=0.1)
    np.testing.assert_allclose(contrast[BRIGHT], squared_contrast[BRIGHT], rtol=0.5)
    assert np.all(squared_level[DARK] < level[DARK])
    assert np.all(level[DARK] < stored_level[DARK])
    assert np.all(stored_contrast[DARK] < contrast[DARK])
    assert np.all(contrast[DARK] < squared_contrast[DARK])

    squared_fall, fall, stored_fall = (each[2] / each[-1] for each in levels[[1, 0, 2]])
    assert stored_fall < fall < squared_fall


def test_blue_scatters_less_than_green(data_dir):
    green, blue = (measure(data_dir, colour)[:, 0, DARK] for colour in ("green", "blue"))
    simulated, squared, _ = blue / green
    assert np.all(blue < green)
    np.testing.assert_allclose(simulated, squared, rtol=0.6)
