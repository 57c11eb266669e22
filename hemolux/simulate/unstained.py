"""An unstained thin film, as haemoglobin, haemozoin and what scatters light.

Haemoglobin's extinction is from Prahl's table. That of haemozoin, and all amounts, are assumed.
"""

import math

import numpy as np

from hemolux.fields import UNSURE, Label
from hemolux.optics.bands import WAVELENGTHS_NM
from hemolux.simulate import cells
from hemolux.simulate.films import HOWELL_JOLLY_SHARE, RED_CELLS_PER_UL, pack_discs
from hemolux.simulate.slide import SimulatedSlide
from hemolux.simulate.specimen import Map, Patch, Specimen, point_within

# Decadic, in 1/cm per mol/L at `WAVELENGTHS_NM`. Haemoglobin is per tetramer, haemozoin per haem.
EXTINCTION = {
    "oxy": (109564, 331462, 246072, 26629, 30883, 3200, 610, 320, 290, 586, 864, 1058, 1216),
    "deoxy": (145232, 261958, 528600, 14550, 35171, 14677, 5149, 3227, 1794, 1549, 717, 691, 730),
    "haemozoin": (40000, 38000, 28000, 14000, 11000, 6000, 7500, 9000, 3000, 1200, 1200, 1400, 800),
}
HAEMOGLOBIN_MOLAR = 5.12e-3
HAEMOZOIN_MOLAR = 2.35
# `haemoglobin` and `haemozoin` are thicknesses in µm, `protein` is the thickness of all dry matter
# before drying, `granules` scatter without absorbing, and `dirt` is absorbance at 500 nm.
LAYERS = ("haemoglobin", "haemozoin", "protein", "granules", "dirt")

# For each stage: its share, its radius, the depth that it displaces, and the share digested.
STAGES = {
    "ring": (0.7, (0.8, 1.4), (0.4, 0.9), (0.0, 0.05)),
    "trophozoite": (0.22, (1.4, 2.1), (1.0, 1.5), (0.2, 0.5)),
    "schizont": (0.08, (2.2, 2.8), (1.5, 2.0), (0.5, 0.7)),
}
# Beyond the field on each side, so that cells at its edge are cut off as on a real slide.
MARGIN_UM = 6.0


def absorption_per_um(absorber: str, wavelength_nm: float) -> float:
    """Between the table's wavelengths, the logarithm is interpolated."""
    extinction = math.exp(np.interp(wavelength_nm, WAVELENGTHS_NM, np.log(EXTINCTION[absorber])))
    molar = HAEMOZOIN_MOLAR if absorber == "haemozoin" else HAEMOGLOBIN_MOLAR
    return 2.303e-4 * extinction * molar


def oxygen_saturation(slide: SimulatedSlide) -> float:
    return np.random.default_rng([slide.seed, *b"oxygen"]).uniform(0.7, 1)


def draw_unstained_film(
    shape: tuple[int, int],
    pixel_size_um: float,
    slide: SimulatedSlide,
    rng: np.random.Generator,
    *,
    infected_share: float,
) -> tuple[Specimen, tuple[Label, ...]]:
    """The field is the film's first `shape` pixels. A cell that its edge cuts is `unsure`."""
    from scipy.fft import next_fast_len

    rows, columns = (next_fast_len(n + round(2 * MARGIN_UM / pixel_size_um), True) for n in shape)
    film = Specimen({name: np.zeros((rows, columns), np.float32) for name in LAYERS}, pixel_size_um)
    low_um, high_um = (slide.red_cell_scale * d / 2 for d in cells.RED_CELL_DIAMETER_UM)
    red_per_mm2 = slide.red_cell_cover * 1e6 / (np.pi * ((low_um + high_um) / 2) ** 2)
    ul_per_mm2 = red_per_mm2 / RED_CELLS_PER_UL
    white_count = film.count_for(rng, slide.white_cells_per_ul * ul_per_mm2)
    red_count = film.count_for(rng, red_per_mm2)
    radii_um = np.r_[np.full(white_count, 6.0), rng.uniform(low_um, high_um, 10 * red_count)]

    labels = []
    for index, centre_um in pack_discs(film, rng, radii_um, white_count + red_count):
        radius_um = float(radii_um[index])
        patch = film.patch(rng, cells.RED_CELL_REACH * radius_um, centre_um)
        if index < white_count:
            _draw_colourless_cell(patch, rng, radius_um, thickness_um=2.5)
        else:
            stage = _draw_red_cell(patch, rng, radius_um, slide, infected_share, pixel_size_um)
            labels += _labels(stage, centre_um, radius_um, film, shape)
        film.place(patch)

    for _ in range(film.count_for(rng, slide.platelets_per_ul * ul_per_mm2)):
        patch = film.patch(rng, cells.PLATELET_REACH_UM)
        _draw_colourless_cell(patch, rng, rng.uniform(1, 1.5), thickness_um=0.8)
        film.place(patch)
    for _ in range(film.count_for(rng, slide.debris_per_mm2)):
        patch = film.patch(rng, 3.0)
        size_um = rng.uniform(0.3, 1.2)
        speck = patch.grains(rng, 3, radius_um=size_um, within_um=size_um)
        patch.add(speck, protein=2 * size_um, granules=rng.uniform(0, 2), dirt=rng.uniform(0, 0.8))
        film.place(patch)
    film.layers["protein"] += 0.1 * np.exp(0.3 * film.texture(rng, 3.0))  # Dried plasma.
    return film, tuple(labels)


def _labels(
    stage: str, centre_um: Map, radius_um: float, film: Specimen, shape: tuple[int, int]
) -> list[Label]:
    x, y = ((centre_um + MARGIN_UM) % film.size_um - MARGIN_UM) / film.pitch_um
    radius_px = radius_um / film.pitch_um
    inside_px = min(x, y, shape[1] - x, shape[0] - y)
    if inside_px < 0:
        return []
    side_px = round(2 * radius_px, 1)
    name = stage if inside_px >= radius_px else UNSURE
    return [Label(name, round(float(x), 1), round(float(y), 1), side_px, side_px)]


def _draw_red_cell(
    patch: Patch,
    rng: np.random.Generator,
    radius_um: float,
    slide: SimulatedSlide,
    infected_share: float,
    pitch_um: float,
) -> str:
    is_crenated = rng.random() < slide.crenated_share
    _, thickness_um = cells.red_cell_shape(patch, rng, radius_um=radius_um, is_crenated=is_crenated)
    thickness_um *= rng.normal(1, 0.07)
    patch.add(thickness_um, protein=1)
    if rng.random() >= infected_share:
        patch.add(thickness_um, haemoglobin=1)
        if rng.random() < HOWELL_JOLLY_SHARE:
            body = patch.disc(0.45, point_within(rng, radius_um - 1))
            patch.add(body, haemoglobin=-0.5, granules=0.5)
        return "uninfected"

    stage = str(rng.choice(list(STAGES), p=[traits[0] for traits in STAGES.values()]))
    size_um, depth_um, digested = (rng.uniform(*limits) for limits in STAGES[stage][1:])
    at = point_within(rng, max(radius_um - size_um - 0.2, 0))
    body = patch.disc(size_um, at, aspect=rng.uniform(1, 1.4))
    left_um = np.maximum(thickness_um - depth_um * body, 0.2 * thickness_um)
    # What was digested is gone from the rest of the cell too, and each tetramer gave four haems.
    patch.add(left_um * min((1 - digested) * thickness_um.sum() / left_um.sum(), 1), haemoglobin=1)
    patch.add(body * depth_um, protein=-0.3, granules=rng.uniform(0.1, 0.3))
    pigment_at = at + point_within(rng, size_um / 2)
    spread_um = max(0.25 * size_um, 0.6 * pitch_um)
    clump = np.exp(-(np.abs(patch.u + 1j * patch.v - pigment_at) ** 2) / (2 * spread_um**2))
    crystal = digested * thickness_um.sum() * 4 * HAEMOGLOBIN_MOLAR / HAEMOZOIN_MOLAR
    patch.add(clump / clump.sum(), haemozoin=crystal)
    return stage


def _draw_colourless_cell(
    patch: Patch, rng: np.random.Generator, radius_um: float, *, thickness_um: float
) -> None:
    body = patch.disc(radius_um, aspect=rng.uniform(1, 1.3))
    patch.add(body, protein=thickness_um)
    grains = patch.grains(rng, round(4 * radius_um), radius_um=0.35, within_um=0.7 * radius_um)
    patch.add(grains + 0.3 * body, granules=rng.uniform(0.2, 0.6))
