"""Red cells, white cells and platelets, dried, stained and mounted.

Stain amounts are those of an ordinary Giemsa film; each slide scales them.
"""

import numpy as np

from hemolux.simulate.specimen import Map, Patch, point_within, soft_step

# Dry protein (1.588) against an acrylic mountant (1.49).
PROTEIN_INDEX_EXCESS = 0.098
# Haemoglobin at 0.33 g/mL and 0.75 mL/g: what is left of a red cell's thickness once it has dried.
DRY_SHARE = 0.25
# Per µm of the living cell's thickness.
RED_CELL_MATTER = {
    "path_um": DRY_SHARE * PROTEIN_INDEX_EXCESS,
    "haemoglobin": 1.0,
    "eosin": 0.19,
    "azure": 0.10,
}
RED_CELL_DIAMETER_UM = (7.0, 8.6)
RED_CELL_REACH = 1.35  # in radii, allowing for an oval or crenated outline
WHITE_CELL_REACH_UM = 7.5
PLATELET_REACH_UM = 2.4


def biconcave_thickness_um(
    radius_um: Map, *, diameter_um: float, greatest_um: float, central_um: float, ring_share: float
) -> Map:
    """The Kuchel-Fackerell red cell, face on. It is thickest at `ring_share` of its diameter."""
    h2, b2, c2 = (greatest_um / diameter_um) ** 2, (central_um / diameter_um) ** 2, ring_share**2
    t = (c2**2 / (h2 - b2) - h2) / 4
    p, q, r = b2 * t - 1 / 4, t - b2 / 4, -b2 * t / 4
    s = (radius_um / diameter_um) ** 2
    half_linear = -(2 * p + c2) / h2 * s + q / 2
    w2 = np.sqrt(np.maximum(half_linear**2 - (s * s + p * s + r), 0)) - half_linear
    return np.where(s < 1 / 4, 2 * diameter_um * np.sqrt(np.maximum(w2, 0)), 0)


def red_cell_shape(
    patch: Patch, rng: np.random.Generator, *, radius_um: float, is_crenated: bool
) -> tuple[Map, Map]:
    """A red cell's footprint, and its thickness in µm before drying."""
    bearing = np.arctan2(patch.v, patch.u)
    ripples = {2: rng.uniform(0, 0.09), 3: rng.uniform(0, 0.03), 4: rng.uniform(0, 0.02)}
    if is_crenated:
        ripples[int(rng.integers(10, 17))] = rng.uniform(0.03, 0.06)
    outline = 1 + sum(
        depth * np.cos(order * bearing + rng.uniform(0, 2 * np.pi))
        for order, depth in ripples.items()
    )
    distance_um = np.hypot(patch.u, patch.v)
    # Ripples fade towards the centre, which stays smooth.
    from_centre_um = distance_um / (1 + (outline - 1) * np.minimum(distance_um / radius_um, 1))
    # The profile ends in a cliff. The footprint's soft edge takes its place.
    thickness_um = biconcave_thickness_um(
        np.minimum(from_centre_um, radius_um - 0.15),
        diameter_um=2 * radius_um,
        greatest_um=rng.uniform(2.1, 2.7),
        central_um=rng.uniform(0.8, 1.2),
        ring_share=rng.uniform(0.65, 0.75),
    )
    footprint = soft_step(radius_um - from_centre_um)
    return footprint, thickness_um * footprint


def draw_white_cell(patch: Patch, rng: np.random.Generator, *, is_lysed: bool) -> Map:
    """A neutrophil or lymphocyte. In a thick film it shrinks and loses most of its cytoplasm."""
    scale = rng.uniform(0.9, 1.1) * (0.8 if is_lysed else 1)
    if rng.random() < 0.65:
        body = patch.disc(6 * scale, aspect=rng.uniform(1, 1.2))
        bearings = np.cumsum(rng.uniform(1.0, 1.4, rng.integers(3, 6)))
        lobes = [
            patch.disc(rng.uniform(1.6, 2.1) * scale, complex(2.8 * scale * np.exp(1j * bearing)))
            for bearing in bearings
        ]
        nucleus = np.max(lobes, axis=0)
        cytoplasm = {"eosin": 0.15, "azure": 0.08}
        patch.add(patch.grains(rng, 60, radius_um=0.2, within_um=5.3 * scale), purple=0.2)
    else:
        body = patch.disc(4.6 * scale, aspect=rng.uniform(1, 1.2))
        nucleus = patch.disc(3.7 * scale, point_within(rng, 0.5), aspect=rng.uniform(1, 1.2))
        cytoplasm = {"azure": 0.3}
    patch.add(body * (0.4 if is_lysed else 1), path_um=0.03, **cytoplasm)
    clumps = patch.grains(rng, 25, radius_um=0.5, within_um=4.5 * scale)
    patch.add(nucleus * (1 + 0.3 * clumps), purple=1.0, azure=0.3, path_um=0.03)
    return body


def draw_platelet(patch: Patch, rng: np.random.Generator) -> None:
    """A pale disc of 2 to 3 µm with purple granules."""
    radius_um = rng.uniform(1.0, 1.5)
    body = patch.disc(radius_um, aspect=rng.uniform(1, 1.6))
    patch.add(body, azure=0.08, purple=0.12, path_um=0.02)
    granules = patch.grains(
        rng, int(rng.integers(4, 10)), radius_um=0.25, within_um=0.7 * radius_um
    )
    patch.add(granules, purple=rng.uniform(0.15, 0.4), path_um=0.005)
