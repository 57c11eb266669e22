"""Plasmodium falciparum at each stage. Each function draws one parasite and returns its outline."""

import numpy as np

from hemolux.simulate.specimen import Map, Patch, point_within, soft_step

LATE_STAGES = ("trophozoite", "schizont", "gametocyte")
LATE_STAGE_SHARES = (0.6, 0.25, 0.15)
CHROMATIN = {"purple": 0.8, "path_um": 0.02}
CYTOPLASM = {"azure": 0.3, "purple": 0.08, "path_um": 0.015}
# About 0.3 µm of haemozoin, whose index is far above the protein's.
PIGMENT = {"pigment": 0.8, "path_um": 0.06}


def draw_ring(
    patch: Patch, rng: np.random.Generator, at: complex, *, is_collapsed: bool = False
) -> Map:
    """A band of cytoplasm round a vacuole, with one or two chromatin dots on it.

    Without its host cell, a ring may collapse to a comma, and its chromatin rounds up.
    """
    radius_um = rng.uniform(0.8, 1.4)
    band_um = rng.uniform(0.3, 0.55)
    towards_dot = complex(np.exp(2j * np.pi * rng.random()))
    body = patch.disc(radius_um, at)
    # The band is widest opposite the chromatin.
    vacuole = patch.disc(radius_um - band_um, at + 0.4 * band_um * towards_dot)
    band = body * (1 - vacuole)
    if is_collapsed:
        across_um = (patch.v - at.imag) * towards_dot.real - (patch.u - at.real) * towards_dot.imag
        band *= soft_step(across_um * int(rng.choice((-1, 1))) + rng.uniform(0, 1.5) * radius_um)
    patch.add(band * rng.uniform(0.7, 1.3), **CYTOPLASM)

    dot_um = rng.uniform(0.4, 0.65) if is_collapsed else rng.uniform(0.35, 0.55)
    to_dot = (radius_um - band_um / 2) * towards_dot
    if rng.random() < 0.2:
        to_second = to_dot * complex(np.exp(1j * rng.uniform(0.9, 2.0)))
        chromatin = np.maximum(*(patch.disc(0.8 * dot_um, at + to) for to in (to_dot, to_second)))
    else:
        chromatin = patch.disc(dot_um, at + to_dot, aspect=rng.uniform(1, 1.4))
    patch.add(chromatin * rng.uniform(0.75, 1.25), **CHROMATIN)
    return np.maximum(body, chromatin)


def draw_trophozoite(patch: Patch, rng: np.random.Generator, at: complex) -> Map:
    """Compact cytoplasm, one larger nucleus and a clump of pigment."""
    radius_um = rng.uniform(1.4, 2.1)
    body = patch.disc(radius_um, at, aspect=rng.uniform(1, 1.4))
    patch.add(body * rng.uniform(1, 1.5), **CYTOPLASM)
    nucleus_at, pigment_at = (at + point_within(rng, radius_um / 2) for _ in range(2))
    patch.add(patch.disc(rng.uniform(0.5, 0.75), nucleus_at), **CHROMATIN)
    patch.add(patch.grains(rng, 4, radius_um=0.25, within_um=0.4, at=pigment_at), **PIGMENT)
    return body


def draw_schizont(patch: Patch, rng: np.random.Generator, at: complex) -> Map:
    """8 to 24 nuclei round a mass of pigment."""
    radius_um = rng.uniform(2.2, 2.8)
    body = patch.disc(radius_um, at)
    patch.add(body, **CYTOPLASM)
    nuclei = int(rng.integers(8, 25))
    patch.add(
        patch.grains(rng, nuclei, radius_um=0.38, within_um=radius_um - 0.4, at=at), **CHROMATIN
    )
    patch.add(patch.disc(rng.uniform(0.55, 0.8), at + point_within(rng, 0.8)), **PIGMENT)
    return body


def draw_gametocyte(patch: Patch, rng: np.random.Generator) -> Map:
    """A crescent 9 to 12 µm long, with chromatin and rods of pigment in its middle."""
    half_length_um, half_width_um = rng.uniform(4.5, 6), rng.uniform(1.2, 1.6)
    along_um = np.maximum(np.abs(patch.u) - (half_length_um - half_width_um), 0)
    body = soft_step(half_width_um - np.hypot(along_um, patch.v - 0.05 * patch.u**2))
    patch.add(body * 1.5, **CYTOPLASM)
    patch.add(body * patch.disc(1.1, aspect=1.8) * 0.6, **CHROMATIN)
    patch.add(body * patch.grains(rng, 12, radius_um=0.22, within_um=1.6), **PIGMENT)
    return body
