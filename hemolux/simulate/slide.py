"""What differs from one slide to the next."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hemolux.errors import InputError

Film = Literal["thin", "thick"]

# Relative to an ordinary Giemsa film.
STAIN_STRENGTH = {"thin": (0.45, 0.85), "thick": (0.9, 1.4)}
# Thick films stain for longer and are rinsed more gently, so they keep more precipitate.
DEPOSITS_PER_MM2 = {"thin": (100, 1500), "thick": (500, 5000)}


def check_film(film: str) -> None:
    if film not in STAIN_STRENGTH:
        raise InputError(f"the film is 'thin' or 'thick', not {film!r}")


@dataclass(frozen=True)
class SimulatedSlide:
    """A slide's traits. None of them depends on whether it is infected."""

    film: Film
    seed: int
    stain_strength: float
    # Above 1 is bluer, as with alkaline buffer; below 1 is pinker.
    stain_balance: float
    # In depths of field (wavelength / NA²) of whichever objective looks at it.
    focus_error: float
    # The share of a thin film that red cells cover, and the depth of blood dried into a thick one.
    red_cell_cover: float
    blood_depth_um: float
    red_cell_scale: float
    crenated_share: float
    platelets_per_ul: float
    white_cells_per_ul: float
    deposits_per_mm2: float
    debris_per_mm2: float
    dust_per_mm2: float

    @classmethod
    def from_seed(cls, film: Film, seed: int) -> "SimulatedSlide":
        check_film(film)
        rng = np.random.default_rng([seed, *b"slide"])

        def log_uniform(low: float, high: float) -> float:
            return low * (high / low) ** rng.random()

        return cls(
            film=film,
            seed=seed,
            stain_strength=rng.uniform(*STAIN_STRENGTH[film]),
            stain_balance=log_uniform(0.8, 1.25),
            focus_error=rng.normal(0, 1 / 3),
            red_cell_cover=rng.uniform(0.28, 0.5),
            blood_depth_um=rng.uniform(40, 66),
            red_cell_scale=rng.uniform(0.92, 1.02),
            crenated_share=log_uniform(0.01, 0.3),
            platelets_per_ul=rng.uniform(100_000, 400_000),
            white_cells_per_ul=rng.uniform(4_000, 11_000),
            deposits_per_mm2=log_uniform(*DEPOSITS_PER_MM2[film]),
            debris_per_mm2=log_uniform(100, 1000),
            dust_per_mm2=log_uniform(10, 150),
        )
