"""Diluted blood in a channel, as phase plates at several depths (paper 001). Lengths are in µm."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Map = NDArray[np.float32]

WHITE_CELLS_PER_UL = 7000
WHITE_CELL_INDEX_EXCESS = 0.035
# Each field draws its cells from this many of each kind.
SHAPES = 48
DEPTH_STEP_UM = 0.1


@dataclass(frozen=True)
class Blood:
    """Counts are per µL before dilution. An index excess is over that of the saline."""

    red_cells_per_ul: float = 5e6
    platelets_per_ul: float = 250_000
    red_cell_index_excess: float = 0.06
    platelet_index_excess: float = 0.045
    red_cell_scale: float = 1
    platelet_scale: float = 1


def red_cell_thickness(
    pitch_um: float,
    axis: NDArray[np.float64],
    *,
    diameter: float,
    rim: float,
    middle: float,
    ring: float,
) -> Map:
    """Kuchel and Fackerell's biconcave shape, seen along z.

    `rim` and `middle` are its greatest and central thickness, and `ring` the diameter at which it
    is thickest.
    """
    h, b, c = rim / diameter, middle / diameter, ring / diameter
    t = (c**4 / (h**2 - b**2) - h**2) / 4
    p, q, r = b**2 * t - 1 / 4, t - b**2 / 4, -(b**2) * t / 4
    mixed = -(2 * p + c**2) / h**2
    across = _steps(0.52 * diameter, pitch_um) / diameter
    y, x, z = np.ix_(across, across, _steps(0.52 * diameter, DEPTH_STEP_UM) / diameter)
    along_x, along_y, along_z = axis.tolist()
    w2 = (x * along_x + y * along_y + z * along_z) ** 2
    s = x * x + y * y + z * z - w2
    is_inside = s * (s + 2 * mixed * w2 + p) + w2 * (w2 + q) + r <= 0
    return is_inside.sum(axis=2, dtype=np.float32) * DEPTH_STEP_UM


def red_cell_path(blood: Blood, pitch_um: float, rng: np.random.Generator) -> Map:
    """The extra optical path through one cell, of any size and orientation."""
    axis = rng.normal(size=3)
    diameter, rim, middle = blood.red_cell_scale * rng.uniform((7, 2.1, 0.8), (8.6, 2.7, 1.2))
    thickness = red_cell_thickness(
        pitch_um,
        axis / np.linalg.norm(axis),
        diameter=float(diameter),
        rim=float(rim),
        middle=float(middle),
        ring=float(diameter * rng.uniform(0.65, 0.75)),
    )
    return thickness * np.float32(blood.red_cell_index_excess * rng.normal(1, 0.05))


def platelet_path(blood: Blood, pitch_um: float, rng: np.random.Generator) -> Map:
    diameter = blood.platelet_scale * rng.uniform(2, 3)
    volume_fl = blood.platelet_scale**3 * rng.uniform(9, 12)
    disc = np.clip((diameter / 2 - _radii(diameter, pitch_um)) / pitch_um + 0.5, 0, 1)
    path = disc * np.float32(blood.platelet_index_excess * volume_fl / (disc.sum() * pitch_um**2))
    return np.asarray(path, np.float32)


def white_cell_path(_: Blood, pitch_um: float, rng: np.random.Generator) -> Map:
    """A grainy sphere."""
    diameter = rng.uniform(7, 13)
    chords = np.sqrt(np.maximum(diameter**2 - 4 * _radii(diameter, pitch_um) ** 2, 0))
    return (chords * WHITE_CELL_INDEX_EXCESS * rng.normal(1, 0.15, chords.shape)).astype(np.float32)


def _steps(reach: float, step: float) -> Map:
    count = int(np.ceil(reach / step))
    return np.arange(-count, count + 1, dtype=np.float32) * step


def _radii(diameter: float, pitch_um: float) -> Map:
    steps = _steps(diameter / 2 + pitch_um, pitch_um)
    return np.hypot(steps, steps[:, None])
