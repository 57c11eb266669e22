"""What gets mistaken for parasites: stain deposits, debris and dust."""

import numpy as np

from hemolux.simulate.slide import SimulatedSlide
from hemolux.simulate.specimen import Patch, Specimen


def add_artefacts(specimen: Specimen, slide: SimulatedSlide, rng: np.random.Generator) -> None:
    """They fall anywhere, on cells as readily as between them."""
    for draw, reach_um, per_mm2 in (
        (_draw_stain_deposit, 2.5, slide.deposits_per_mm2),
        (_draw_debris, 3.0, slide.debris_per_mm2),
        (_draw_dust, 8.0, slide.dust_per_mm2),
    ):
        for _ in range(specimen.count_for(rng, per_mm2)):
            patch = specimen.patch(rng, reach_um)
            draw(patch, rng)
            specimen.place(patch)
    np.minimum(specimen.layers["dust"], 1, out=specimen.layers["dust"])


def _draw_stain_deposit(patch: Patch, rng: np.random.Generator) -> None:
    """Precipitated dye: one grain the size of a chromatin dot, or a few together."""
    grains = patch.grains(
        rng,
        int(rng.geometric(0.5)),
        radius_um=rng.uniform(0.2, 0.6),
        within_um=rng.uniform(0.4, 1.6),
    )
    patch.add(
        grains * rng.uniform(0.4, 1.4),
        purple=rng.uniform(0.4, 0.9),
        azure=rng.uniform(0.1, 0.6),
        path_um=rng.uniform(0.01, 0.05),
    )


def _draw_debris(patch: Patch, rng: np.random.Generator) -> None:
    """A refractile speck, from clear to brown."""
    size_um = rng.uniform(0.3, 1.2)
    speck = patch.grains(rng, 3, radius_um=size_um, within_um=size_um)
    patch.add(speck, path_um=rng.uniform(-0.1, 0.2) * size_um, pigment=rng.uniform(0, 0.5))


def _draw_dust(patch: Patch, rng: np.random.Generator) -> None:
    size_um = rng.uniform(0.8, 3.4)
    patch.add(patch.grains(rng, 4, radius_um=size_um, within_um=size_um), dust=rng.uniform(0.5, 1))
