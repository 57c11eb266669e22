"""Finding the height at which the picture has the most fine contrast."""

import numpy as np

from hardware_agent.drivers.interfaces import Stage
from hardware_agent.instrument.preview import fine_contrast
from hardware_agent.instrument.rig import Rig
from hardware_agent.instrument.shots import bright_field

GREEN_UM = 0.53
# The search goes no farther than this many depths of field, so it cannot break a slide.
MAX_STEPS = 12
# The sharpest picture must beat the most blurred by this factor, or only noise was seen.
MIN_PROMINENCE = 1.08


def autofocus(rig: Rig, stage: Stage, *, steps: int) -> bool:
    """Search `steps` depths of field either way, and on while the picture sharpens.

    With no clear peak, the stage goes back and the answer is false.
    """
    start = stage.position()
    step_um = GREEN_UM / (rig.devices.optics.objective_na or 1) ** 2
    last_step = min(MAX_STEPS, int(rig.devices.scan.max_step_z_um / step_um))
    lit = rig.meter(bright_field(rig, "green"))
    # Highlights grow as the focus changes.
    exposure_ms = 0.8 * (lit.image.exposure_ms or 1)
    contrasts: dict[float, float] = {}

    def look(step: float) -> None:
        stage.move_to(start.shifted(z_um=step * step_um))
        contrasts[step] = fine_contrast(rig.take(lit.levels, exposure_ms).pixels, rig.black_level)

    def sharpest() -> float:
        return max(contrasts, key=contrasts.__getitem__)

    for step in range(-min(steps, last_step), min(steps, last_step) + 1):
        look(step)
    while (best := sharpest()) in (min(contrasts), max(contrasts)) and abs(best) < last_step:
        look(best + (1 if best > 0 else -1))
    if abs(best) >= last_step or contrasts[best] < MIN_PROMINENCE * min(contrasts.values()):
        stage.move_to(start)
        return False

    look(best - 0.5)
    look(best + 0.5)
    around = sharpest() + np.array([-0.5, 0, 0.5])
    curvature, slope, _ = np.polyfit(around, np.log([contrasts[step] for step in around]), 2)
    peak_um = float(-slope / (2 * curvature)) * step_um
    # From below, as the search came, so that any backlash is the same.
    stage.move_to(start.shifted(z_um=peak_um - step_um))
    stage.move_to(start.shifted(z_um=peak_um))
    return True
