"""Finding the height at which the picture has the most contrast."""

import numpy as np

from hardware_agent.drivers.interfaces import Stage
from hardware_agent.instrument.preview import local_contrast, relative_grey
from hardware_agent.instrument.rig import Rig
from hardware_agent.instrument.shots import bright_field

GREEN_UM = 0.53
# The search goes no farther than this many depths of field, so it cannot break a slide.
MAX_STEPS = 12
# The sharpest picture must beat the most blurred by this factor, or only noise was seen.
MIN_PROMINENCE = 1.08


def autofocus(rig: Rig, stage: Stage, *, is_near: bool) -> bool:
    """Sweep the whole range, since contrast has side peaks, or climb if the focus `is_near`.

    With no clear peak, the stage goes back and the answer is false.
    """
    start = stage.position()
    step_um = GREEN_UM / (rig.devices.optics.objective_na or 1) ** 2
    last_step = min(MAX_STEPS, int(rig.devices.scan.max_step_z_um / step_um))
    lit = rig.meter(bright_field(rig, "green"))
    # Highlights grow as the focus changes.
    exposure_ms = 0.8 * (lit.image.exposure_ms or 1)
    contrasts: dict[float, float] = {}
    edges: dict[float, float] = {}

    def look(step: float) -> None:
        if step not in contrasts:
            stage.move_to(start.shifted(z_um=step * step_um))
            pixels = rig.take(lit.levels, exposure_ms).pixels
            contrasts[step] = local_contrast(pixels, rig.black_level)
            grey = relative_grey(pixels, rig.black_level)
            edges[step] = sum(float(np.mean(np.diff(grey, axis=axis) ** 2)) for axis in (0, 1))

    def climb(scores: dict[float, float], step: float, stride: float) -> float | None:
        """The nearest peak, unless that lies at the end of the range."""
        while abs(step) + stride <= last_step:
            around = (step, step - stride, step + stride)
            for each in sorted(around):
                look(each)
            if (best := max(around, key=scores.__getitem__)) == step:
                return step
            step = best
        return None

    for step in [0] if is_near else range(-last_step, last_step + 1, 2):
        look(step)
    rough = climb(contrasts, max(contrasts, key=contrasts.__getitem__), 1)
    is_clear = rough is not None and contrasts[rough] > MIN_PROMINENCE * min(contrasts.values())
    # Contrast peaks a little to one side, where clear cells show their phase. Edges peak nearer.
    if rough is None or not is_clear or (fine := climb(edges, rough, 0.5)) is None:
        stage.move_to(start)
        return False

    around = fine + np.array([-0.5, 0, 0.5])
    curvature, slope, _ = np.polyfit(around, np.log([edges[step] for step in around]), 2)
    peak_um = float(-slope / (2 * curvature)) * step_um
    # From below, as the search came, so that any backlash is the same.
    stage.move_to(start.shifted(z_um=peak_um - step_um))
    stage.move_to(start.shifted(z_um=peak_um))
    return True
