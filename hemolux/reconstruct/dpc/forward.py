"""The forward model: a half pupil is many LEDs, whose intensities add. Nothing is linearised."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hemolux.reconstruct.dpc.settings import USUAL_DIRECTIONS
from hemolux.reconstruct.fpm.forward import Map, led_frames


def half_pupil_frames(
    specimen: NDArray[np.complexfloating],
    *,
    illumination_na: float,
    directions_yx: NDArray[Any] = USUAL_DIRECTIONS,
    leds_across: int = 24,
    **optics: Any,
) -> Map:
    """A frame for each of the directions. `optics` are those of `led_frames`."""
    axis = (np.arange(leds_across) + 0.5) * 2 / leds_across - 1
    points = np.stack(np.meshgrid(axis, axis), axis=2).reshape(-1, 2)
    na_xy = illumination_na * points[np.hypot(*points.T) < 1]
    frames = led_frames(specimen, na_xy, **optics)
    return np.array([frames[na_xy[:, ::-1] @ towards > 0].mean(0) for towards in directions_yx])
