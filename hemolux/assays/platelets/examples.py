"""Training holograms: simulated over a wide range of blood and instruments, and reconstructed."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hemolux.assays.platelets.detector import channels_of, clutter_of
from hemolux.assays.platelets.peaks import STRIDE_PX
from hemolux.assays.platelets.settings import RED_CELLS_PER_UL, PlateletSettings
from hemolux.fields import LabelledField
from hemolux.reconstruct.hologram.settings import HologramSettings
from hemolux.reconstruct.hologram.solver import reconstruct_hologram
from hemolux.simulate.diluted_blood import Blood
from hemolux.simulate.lens_free import Sensor, SimulatedHologram, Walls, simulate_hologram

SIDE_PX = 512
RED_CELL_INDEX_EXCESS = (0.045, 0.075)
PLATELET_INDEX_EXCESS = (0.02, 0.05)
# Errors are measured on these, since the faintest would make ordinary blood be over-corrected.
ORDINARY_PLATELET_INDEX_EXCESS = (0.038, 0.05)
# Far more platelets than blood has, and most of them where they are hard to see.
MOST_PLATELETS_PER_UL = 3.5e6
ECLIPSED_SHARE = 0.55
NOISE = (0.005, 0.05)
FOCUS_ERROR_UM = 5
PLATELET_RADIUS_UM = 1.4


def draw_hologram(
    settings: PlateletSettings,
    rng: np.random.Generator,
    *,
    platelets_per_ul: float,
    platelet_index_excess: float,
    eclipsed_share: float = 0,
    is_cropped: bool | None = None,
) -> tuple[SimulatedHologram, float]:
    """A hologram and its true distance."""
    sensor = Sensor(
        pixel_size_um=settings.pixel_size_um,
        wavelength_nm=settings.wavelength_nm,
        medium_index=settings.medium_index,
        distance_um=rng.uniform(*settings.distances_um),
        dilution=settings.dilution,
        channel_depth_um=settings.channel_depth_um,
        noise=rng.uniform(*NOISE),
        vignetting=rng.uniform(0, 0.3),
    )
    blood = Blood(
        red_cells_per_ul=rng.uniform(*RED_CELLS_PER_UL),
        platelets_per_ul=platelets_per_ul,
        red_cell_index_excess=rng.uniform(*RED_CELL_INDEX_EXCESS),
        platelet_index_excess=platelet_index_excess,
        red_cell_scale=rng.uniform(0.85, 1.1),
        platelet_scale=rng.uniform(0.9, 1.2),
    )
    side_um = SIDE_PX * sensor.pixel_size_um
    walls = Walls(
        width_um=rng.uniform(0.6, 0.9) * side_um,
        tilt_rad=rng.normal(0, 0.03) + rng.integers(2) * math.pi / 2,
        path_um=rng.uniform(-2, 2),
    )
    hologram = simulate_hologram(
        sensor,
        blood,
        seed=int(rng.integers(2**62)),
        size_px=SIDE_PX,
        walls=walls if rng.random() < 0.2 else None,
        # Most of a large sensor gets all the fringes of its cells, as a repeating specimen does.
        unseen_px=128 * int(rng.integers(2) if is_cropped is None else is_cropped),
        depth_share=float(np.clip(rng.uniform(-0.3, 2), 0, 1.2)),
        eclipsed_share=eclipsed_share,
    )
    return hologram, sensor.distance_um


def ordinary_fields(
    settings: PlateletSettings, count: int, *, seed: list[int]
) -> list[LabelledField]:
    """With platelets as blood has them. Each is a slide of its own."""
    rng, fields = np.random.default_rng(seed), []
    for number in range(1, count + 1):
        hologram, _ = draw_hologram(
            settings,
            rng,
            platelets_per_ul=rng.uniform(1e5, 8e5),
            platelet_index_excess=rng.uniform(*ORDINARY_PLATELET_INDEX_EXCESS),
            # All of so small a crop is near an edge, and a fifth of a real sensor.
            is_cropped=number % 5 == 0,
        )
        name = f"simulated hologram {number}"
        fields.append(
            LabelledField(name, partial(replace, hologram.capture), hologram.labels, name)
        )
    return fields


@dataclass(frozen=True)
class Example:
    """Channels × rows × columns: the wave, the paper's mask, and at the stride the two maps."""

    wave: NDArray[np.float16]
    mask: NDArray[np.bool_]
    maps: NDArray[np.float16]
    platelets: NDArray[np.complex128]
    clutter: float

    @classmethod
    def draw(
        cls, settings: PlateletSettings, recovery: HologramSettings, rng: np.random.Generator
    ) -> "Example":
        faintest, densest = PLATELET_INDEX_EXCESS
        hologram, distance_um = draw_hologram(
            settings,
            rng,
            platelets_per_ul=rng.uniform(0, MOST_PLATELETS_PER_UL),
            platelet_index_excess=rng.triangular(faintest, densest, densest),
            eclipsed_share=0 if settings.recipe == "paper" else ECLIPSED_SHARE,
        )
        focus_um = distance_um + rng.uniform(-FOCUS_ERROR_UM, FOCUS_ERROR_UM)
        optics = hologram.capture.optics.model_copy(update={"distance_um": focus_um})
        (wave,) = reconstruct_hologram(replace(hologram.capture, optics=optics), recovery).waves
        radius_px = max(PLATELET_RADIUS_UM / settings.pixel_size_um, 0.8)
        distances = (
            _distances_px(places / STRIDE_PX, SIDE_PX // STRIDE_PX)
            for places in (hologram.platelets, hologram.red_cells)
        )
        return cls(
            channels_of(wave).astype(np.float16),
            (_distances_px(hologram.platelets, SIDE_PX) <= radius_px)[None],
            # Flat on top, so that a cell scores 1 wherever it lies between the grid's points.
            np.array([np.clip(2.2 - 1.6 * steps, 0, 1) for steps in distances], np.float16),
            hologram.platelets,
            clutter_of(wave),
        )


def draw_batch(
    examples: list[Example], rng: np.random.Generator, *, count: int, side_px: int
) -> list[NDArray[np.float32]]:
    """Turned and flipped patches of the waves, the masks and the maps."""
    patches = []
    for index in rng.integers(len(examples), size=count):
        example, turns, flip = examples[index], int(rng.integers(4)), rng.choice([1, -1])
        # Clipping gives the edges, where fringes are lost, their share.
        corner = rng.integers(-8, (SIDE_PX - side_px) // STRIDE_PX + 9, 2)
        top, left = STRIDE_PX * corner.clip(0, (SIDE_PX - side_px) // STRIDE_PX)
        patches.append(
            [
                np.rot90(
                    planes[:, top // s : (top + side_px) // s, left // s : (left + side_px) // s],
                    turns,
                    (1, 2),
                )[:, ::flip]
                for planes, s in ((example.wave, 1), (example.mask, 1), (example.maps, STRIDE_PX))
            ]
        )
    return [np.array(kind, np.float32) for kind in zip(*patches, strict=True)]


def _distances_px(places: NDArray[np.complex128], side: int) -> NDArray[np.float64]:
    """From each pixel's middle to the nearest place, as far as four pixels."""
    down, right = np.indices((9, 9)).reshape(2, 1, -1) - 4
    rows = (places.imag.astype(int)[:, None] + down).clip(0, side - 1)
    columns = (places.real.astype(int)[:, None] + right).clip(0, side - 1)
    nearest = np.full((side, side), np.inf)
    np.minimum.at(
        nearest, (rows, columns), np.abs(columns + 1j * rows + 0.5 + 0.5j - places[:, None])
    )
    return nearest
