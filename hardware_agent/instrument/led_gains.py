"""Each LED's output through a diffuser, against what is usual for its angle and colour."""

import numpy as np
from numpy.typing import NDArray

from hardware_agent.instrument.rig import Rig, centre
from hardware_agent.instrument.sensor_response import SIDE_PX
from hardware_agent.instrument.shots import angles_na, one_source
from hemolux.errors import InputError
from hemolux.optics.calibration import Response, linearised
from hemolux.optics.geometry import wavelengths_of
from hemolux.progress import OnProgress, Progress

# An LED weaker than this cannot be made up for within 8 bits, so it counts as dead.
DEAD_GAIN = 0.2
# Through a diffuser, dark-field LEDs give at least this share of what bright-field ones do.
LEAST_DIFFUSED = 0.02
LEAST_SIGNAL_COUNTS = 2.0


def measure_gains(
    rig: Rig, dark: NDArray[np.float32], response: Response, on_progress: OnProgress
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Each source's gain, and whether it is dead. Only transmitted light is measured."""
    nas = angles_na(rig)
    sources = np.flatnonzero(np.isfinite(nas))
    rates = np.zeros(len(sources))
    for done, source in enumerate(sources.tolist()):
        on_progress(Progress("Measuring LEDs", done, len(sources)))
        seen = rig.meter(one_source(rig, source))
        signal = centre(seen.image.pixels, SIDE_PX) - centre(dark, SIDE_PX)
        if signal.mean() > LEAST_SIGNAL_COUNTS:
            light = (seen.image.exposure_ms or 1) * int(seen.levels[source])
            rates[done] = linearised(signal, response).mean() / light

    is_bright = nas[sources] < (rig.devices.optics.objective_na or 1)
    if np.count_nonzero(rates[is_bright]) <= is_bright.sum() / 2:
        raise InputError("Most LEDs give no light. Check their power, and use a thinner diffuser.")
    if not is_bright.all() and (
        np.median(rates[~is_bright]) < LEAST_DIFFUSED * np.median(rates[is_bright])
    ):
        raise InputError("The outer LEDs do not reach the camera. Put the diffuser on the stage.")

    gains = np.ones(len(nas))
    colours = wavelengths_of(rig.lights)[sources]
    gains[sources] = rates / _usual_rates(rates, nas[sources], colours, is_bright)
    is_dead = gains < DEAD_GAIN
    return np.where(is_dead, 1, gains), is_dead


def _usual_rates(
    rates: NDArray[np.float64],
    nas: NDArray[np.float64],
    colours: NDArray[np.float64],
    is_bright: NDArray[np.bool_],
) -> NDArray[np.float64]:
    """A level for each colour, a smooth fall with angle, and a step where direct light ends.

    The fall belongs to the board and the diffuser, so it is no LED's fault.
    """
    from scipy.optimize import least_squares

    log_cosine = np.log1p(-(nas**2)) / 2
    terms = [*(colours == colour for colour in np.unique(colours)), log_cosine, ~is_bright]
    if len(np.unique(nas.round(2))) > 8:
        terms.append(log_cosine**2)
    design, shines = np.column_stack(terms), rates > 0
    lit, logs = design[shines], np.log(rates[shines])
    fit = least_squares(
        lambda weights: lit @ weights - logs,
        np.linalg.lstsq(lit, logs)[0],
        loss="soft_l1",
        f_scale=0.05,
    )
    return np.exp(design @ fit.x)
