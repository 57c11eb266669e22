"""A camera's linearity and gain, from pairs of frames at rising exposures."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hardware_agent.drivers.interfaces import Levels
from hardware_agent.instrument.rig import Rig, centre
from hemolux.optics.calibration import linearised

RAMP_SHARES = (0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 1.0)
SIDE_PX = 256
# A sensor that strays from a straight line by less than this is left as it is.
LINEAR_ENOUGH = 0.01


@dataclass(frozen=True)
class SensorResponse:
    linearity_error: float | None = None
    response: tuple[tuple[float, float], ...] = ()
    electrons_per_count: float | None = None


def measure_response(rig: Rig, levels: Levels, dark: NDArray[np.float32]) -> SensorResponse:
    """Nothing is measured on a camera whose exposure cannot be varied enough."""
    if not rig.sensor.exposure_range_ms:
        return SensorResponse()
    # Dim light takes long exposures, which leaves room for short ones below them.
    top = rig.meter(np.ceil(levels / 8).astype(np.uint8) if rig.devices.light.can_dim else levels)
    pairs = {}
    for share in RAMP_SHARES:
        images = [rig.take(top.levels, share * (top.image.exposure_ms or 1)) for _ in range(2)]
        signals = [centre(image.pixels, SIDE_PX) - centre(dark, SIDE_PX) for image in images]
        # One plane, and one colour of any mosaic.
        step = 2 if rig.sensor.bayer else 1
        pairs[images[0].exposure_ms or 0] = np.array(signals)[:, len(dark) // 2, ::step, ::step]
    times_ms = np.array(sorted(pairs))
    counts = np.array([pairs[time_ms].mean() for time_ms in times_ms])
    if len(counts) < 4 or not (np.diff(counts, prepend=0) > 0).all():
        return SensorResponse()

    linear = times_ms * counts[-1] / times_ms[-1]
    error = float(np.abs(counts - linear).max() / counts[-1])
    if rig.sensor.is_colour:
        # Finished photographs are bent on purpose, and models are trained on them so.
        return SensorResponse(error)
    response = _curve(counts, linear, rig.sensor.full_scale) if error > LINEAR_ENOUGH else ()
    variances = []
    for first, second in (linearised(pairs[time_ms], response) for time_ms in times_ms):
        # The difference cancels the fixed pattern, and the ratio any flicker.
        variances.append(np.var(first - second * first.mean() / second.mean()) / 2)
    counts_per_electron = float(np.polyfit(linear, variances, 1)[0])
    return SensorResponse(
        error, response, 1 / counts_per_electron if counts_per_electron > 0 else None
    )


def _curve(
    counts: NDArray[np.float64], linear: NDArray[np.float64], full_scale: int
) -> tuple[tuple[float, float], ...]:
    """A smooth curve through the ramp and on to the ends of the range, as a short table."""
    from scipy.interpolate import make_interp_spline

    # Between logarithms a gamma is a straight line.
    power_law = make_interp_spline(np.log(counts), np.log(linear), k=1)
    table = np.linspace(0, full_scale, 65)[1:]
    return (
        (0.0, 0.0),
        *zip(table.tolist(), np.exp(power_law(np.log(table))).tolist(), strict=True),
    )
