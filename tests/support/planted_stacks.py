"""LED stacks of cut-out cells in which only some LEDs show the infection."""

from functools import partial

import numpy as np

from hemolux.fields import Label, LabelledField
from hemolux.optics.capture import Capture, Light, Optics

OPTICS = Optics(objective_na=0.5, electrons_per_count=1, full_well_electrons=10_000)
# A centre LED, a bright-field ring and a dark-field ring, in red and then in green.
ANGLES = [(0, 0)] + [
    (na * x, na * y) for na in (0.3, 0.6) for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1))
]
LIGHTS = tuple(Light(na_x=x, na_y=y, wavelength_nm=nm) for nm in (630, 530) for x, y in ANGLES)
IS_BRIGHT_FIELD = np.array([np.hypot(light.na_x, light.na_y) < 0.5 for light in LIGHTS])
TELLING_FRAMES = [10, 11, 12, 13]


def planted_cell(rng, *, is_infected, side_px=20):
    """Every cell has a spot in the other frames, so that only the telling ones decide."""
    levels = np.where(IS_BRIGHT_FIELD, 4000.0, 200.0)
    frames = np.ones((len(LIGHTS), side_px, side_px)) * levels[:, None, None]
    rows, columns = np.mgrid[:side_px, :side_px]
    for frame in range(len(LIGHTS)):
        if frame not in TELLING_FRAMES:
            x, y = rng.uniform(5, side_px - 5, 2)
            frames[frame] *= 1 - 0.8 * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 6)
    if is_infected:
        x, y = rng.uniform(6, side_px - 6, 2)
        frames[TELLING_FRAMES] *= 1 - 0.1 * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 6)
    return frames.astype(np.float32)


def planted_cells(seed, count, *, slides=6, lights=LIGHTS):
    rng = np.random.default_rng(seed)
    return [
        LabelledField(
            f"cell-{number}",
            partial(Capture, planted_cell(rng, is_infected=number % 2), OPTICS, lights),
            (Label("infected" if number % 2 else "uninfected"),),
            slide=f"slide-{number // 2 % slides}",
        )
        for number in range(count)
    ]
