"""Where the channel lies in a field: wherever there are red cells, between straight walls."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Places = NDArray[np.complex128]

BAND_PX = 4
GRID = 160
MAX_CELLS = 5000
# Dust and the walls themselves look like a few cells.
OUTSIDE_DENSITY = 0.05
# The log-likelihood that a wall must earn.
WALL_COST = 10.0


@dataclass(frozen=True)
class Channel:
    """`is_inside` is for each band, counted along the unit vector `across` from `start_px`."""

    across: complex
    start_px: float
    is_inside: NDArray[np.bool_]
    share: float

    def holds(self, places: Places) -> NDArray[np.bool_]:
        bands = ((places * self.across.conjugate()).real - self.start_px) // BAND_PX
        return self.is_inside[bands.astype(int).clip(0, len(self.is_inside) - 1)]


def find_channel(red_cells: Places, *, width: int, height: int) -> Channel:
    rng = np.random.default_rng(0)
    cells = rng.permutation(red_cells)[:MAX_CELLS]
    # A jittered grid measures each band's area without beating against the bands.
    x, y = (np.indices((GRID, GRID)) + rng.random((2, GRID, GRID))).reshape(2, -1) / GRID
    ground = x * width + 1j * y * height

    def profile(
        across: complex, band_px: float
    ) -> tuple[float, NDArray[np.intp], NDArray[np.float64]]:
        cells_px, ground_px = ((places * across.conjugate()).real for places in (cells, ground))
        start_px = ground_px.min()
        areas = np.bincount(((ground_px - start_px) / band_px).astype(int)) / len(ground)
        bands = ((cells_px - start_px) / band_px).astype(int).clip(0, len(areas) - 1)
        return start_px, np.bincount(bands, minlength=len(areas)), areas

    def unevenness(turn_rad: float) -> float:
        _, counts, areas = profile(np.exp(1j * turn_rad), min(width, height) / 60)
        filled = (counts > 0) & (areas > 0)
        return float(counts[filled] @ np.log(counts[filled] / areas[filled]))

    turn_rad = max(np.radians(np.arange(0, 180, 1.5)), key=unevenness)
    across = complex(np.exp(1j * max(turn_rad + np.radians(np.arange(-8, 9) / 8), key=unevenness)))
    start_px, counts, areas = profile(across, BAND_PX)
    # The density that a cell typically finds around it, which empty ground does not lower.
    is_inside = np.convolve(counts, np.ones(9), "same") > 0
    for _ in range(3):
        density = counts[is_inside].sum() / areas[is_inside].sum()
        gain = -counts * np.log(OUTSIDE_DENSITY) - (1 - OUTSIDE_DENSITY) * density * areas
        is_inside = _best_runs(gain)
    return Channel(across, float(start_px), is_inside, float(areas[is_inside].sum()))


def _best_runs(gain: NDArray[np.float64]) -> NDArray[np.bool_]:
    """The runs with the greatest total gain, less the cost of their walls (Viterbi)."""
    leads = np.empty(len(gain))
    lead = 0.0
    for index, step in enumerate(gain.tolist()):
        leads[index] = lead = min(max(lead, -WALL_COST), WALL_COST) + step
    is_inside = np.empty(len(gain), bool)
    state = lead > 0
    for index in reversed(range(len(gain))):
        is_inside[index] = state = leads[index] > (-WALL_COST if state else WALL_COST)
    return is_inside
