"""Thin and thick blood films, with a record of what was planted in them."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from hemolux.simulate import cells, parasites
from hemolux.simulate.artefacts import add_artefacts
from hemolux.simulate.slide import SimulatedSlide
from hemolux.simulate.specimen import Map, Patch, Specimen, point_within

RED_CELLS_PER_UL = 5e6
# Cells may press this far into one another, as a share of the sum of their radii.
OVERLAP = 0.1
DOUBLE_INFECTION_SHARE = 0.1
HOWELL_JOLLY_SHARE = 0.002
# The rest break up as a thick film lyses.
SURVIVING_PLATELET_SHARE = 0.3
EARLY_TROPHOZOITE_SHARE = 0.03


@dataclass
class Planted:
    """Classes with (x, y, width, height) in µm, and parasites' outlines on the specimen's grid."""

    specimen: Specimen
    boxes_um: list[tuple[str, NDArray[np.float64]]] = field(default_factory=list)
    outlines: NDArray[np.bool_] = field(init=False)

    def __post_init__(self) -> None:
        self.outlines = np.zeros(self.specimen.shape, bool)

    def label(self, class_name: str, patch: Patch, shape: Map) -> None:
        inside = shape > 0.5
        spans = [patch.columns[inside.any(axis=0)], patch.rows[inside.any(axis=1)]]
        start, last = np.array([(span[0], span[-1]) for span in spans]).T
        centre_um = (start + last + 1) / 2 * self.specimen.pitch_um % self.specimen.size_um
        size_um = (last + 1 - start) * self.specimen.pitch_um
        self.boxes_um.append((class_name, np.r_[centre_um, size_um]))

    def outline(self, patch: Patch, shape: Map) -> None:
        self.outlines[self.specimen.region(patch)] |= shape > 0.5


def draw_thin_film(
    specimen: Specimen,
    slide: SimulatedSlide,
    rng: np.random.Generator,
    *,
    infected_share: float,
    late_stage_share: float,
) -> Planted:
    """One layer of whole cells. Every red cell is labelled, as `uninfected` or by stage."""
    planted = Planted(specimen)
    low_um, high_um = (slide.red_cell_scale * d / 2 for d in cells.RED_CELL_DIAMETER_UM)
    red_per_mm2 = slide.red_cell_cover * 1e6 / (np.pi * ((low_um + high_um) / 2) ** 2)
    ul_per_mm2 = red_per_mm2 / RED_CELLS_PER_UL
    white_count = specimen.count_for(rng, slide.white_cells_per_ul * ul_per_mm2)
    red_count = specimen.count_for(rng, red_per_mm2)
    radii_um = np.r_[np.full(white_count, 6.0), rng.uniform(low_um, high_um, 30 * red_count)]

    for index, centre_um in pack_discs(specimen, rng, radii_um, white_count + red_count):
        if index < white_count:
            patch = specimen.patch(rng, cells.WHITE_CELL_REACH_UM, centre_um)
            cells.draw_white_cell(patch, rng, is_lysed=False)
        else:
            stage = _choose_stage(rng, infected_share, late_stage_share)
            radius_um = float(radii_um[index])
            reach_um = 6.5 if stage == "gametocyte" else cells.RED_CELL_REACH * radius_um
            patch = specimen.patch(rng, reach_um, centre_um)
            is_crenated = rng.random() < slide.crenated_share
            _draw_red_cell(planted, patch, rng, stage, radius_um, is_crenated)
        specimen.place(patch)

    _add_platelets(specimen, rng, slide.platelets_per_ul * ul_per_mm2)
    plasma = np.exp(0.3 * specimen.texture(rng, 3.0))
    specimen.layers["eosin"] += 0.01 * plasma
    specimen.layers["azure"] += 0.01 * plasma
    _finish(specimen, slide, rng)
    return planted


def draw_thick_film(
    specimen: Specimen, slide: SimulatedSlide, rng: np.random.Generator, *, parasites_per_ul: float
) -> Planted:
    """Parasites and white cells among the remains of lysed red cells."""
    planted = Planted(specimen)
    ul_per_mm2 = slide.blood_depth_um / 1000
    _add_stroma(specimen, slide, rng)
    for _ in range(specimen.count_for(rng, slide.white_cells_per_ul * ul_per_mm2)):
        patch = specimen.patch(rng, cells.WHITE_CELL_REACH_UM)
        planted.label("white_cell", patch, cells.draw_white_cell(patch, rng, is_lysed=True))
        specimen.place(patch)
    for _ in range(specimen.count_for(rng, parasites_per_ul * ul_per_mm2)):
        patch = specimen.patch(rng, 2.6)
        if rng.random() < EARLY_TROPHOZOITE_SHARE:
            outline = parasites.draw_trophozoite(patch, rng, 0)
        else:
            outline = parasites.draw_ring(patch, rng, 0, is_collapsed=True)
        planted.label("parasite", patch, outline)
        planted.outline(patch, outline)
        specimen.place(patch)
    _add_platelets(specimen, rng, slide.platelets_per_ul * ul_per_mm2 * SURVIVING_PLATELET_SHARE)
    _finish(specimen, slide, rng)
    return planted


def pack_discs(
    specimen: Specimen, rng: np.random.Generator, radii_um: NDArray[np.float64], wanted: int
) -> list[tuple[int, NDArray[np.float64]]]:
    """Drop discs in order at random places, and keep those that find room: (index, centre)."""
    from scipy.spatial import KDTree  # Here, to keep an idle agent small.

    size_um = specimen.size_um
    centres_um = rng.random((len(radii_um), 2)) * size_um
    tree = KDTree(centres_um, boxsize=size_um)
    largest_um = radii_um.max(initial=0)
    is_blocked = np.zeros(len(radii_um), bool)
    kept: list[tuple[int, NDArray[np.float64]]] = []
    for index, centre_um in enumerate(centres_um):
        if is_blocked[index] or len(kept) == wanted:
            continue
        kept.append((index, centre_um))
        near = np.array(tree.query_ball_point(centre_um, radii_um[index] + largest_um))
        offsets_um = (centres_um[near] - centre_um + size_um / 2) % size_um - size_um / 2
        room_um = (1 - OVERLAP) * (radii_um[near] + radii_um[index])
        is_blocked[near[np.hypot(*offsets_um.T) < room_um]] = True
    return kept


def _choose_stage(rng: np.random.Generator, infected_share: float, late_stage_share: float) -> str:
    if rng.random() >= infected_share:
        return "uninfected"
    if rng.random() >= late_stage_share:
        return "ring"
    return str(rng.choice(parasites.LATE_STAGES, p=parasites.LATE_STAGE_SHARES))


def _draw_red_cell(
    planted: Planted,
    patch: Patch,
    rng: np.random.Generator,
    stage: str,
    radius_um: float,
    is_crenated: bool,
) -> None:
    if stage == "gametocyte":
        # It has used up its host, and stretched what is left over itself.
        footprint = outline = parasites.draw_gametocyte(patch, rng)
    else:
        footprint, thickness_um = cells.red_cell_shape(
            patch, rng, radius_um=radius_um, is_crenated=is_crenated
        )
        outline, displaced_um = _draw_inclusions(patch, rng, stage, radius_um)
        left_um = np.maximum(thickness_um - displaced_um * outline, 0.2 * thickness_um)
        patch.add(left_um * rng.normal(1, 0.07), **cells.RED_CELL_MATTER)
    planted.label(stage, patch, footprint)
    planted.outline(patch, outline)


def _draw_inclusions(
    patch: Patch, rng: np.random.Generator, stage: str, radius_um: float
) -> tuple[Map, float]:
    """The outline of a cell's parasites, and the depth of haemoglobin that they displace."""
    if stage == "ring":
        count = 2 if rng.random() < DOUBLE_INFECTION_SHARE else 1
        places = [point_within(rng, radius_um - 1.3) for _ in range(count)]
        rings = [parasites.draw_ring(patch, rng, at) for at in places]
        return np.max(rings, axis=0), rng.uniform(0.4, 0.9)
    if stage == "trophozoite":
        return parasites.draw_trophozoite(patch, rng, point_within(rng, radius_um - 2.3)), 1.4
    if stage == "schizont":
        return parasites.draw_schizont(patch, rng, point_within(rng, 0.5)), 2.0
    if rng.random() < HOWELL_JOLLY_SHARE:
        patch.add(patch.disc(0.45, point_within(rng, radius_um - 1)), **parasites.CHROMATIN)
    return np.zeros_like(patch.u), 0.0


def _add_platelets(specimen: Specimen, rng: np.random.Generator, per_mm2: float) -> None:
    for _ in range(specimen.count_for(rng, per_mm2)):
        patch = specimen.patch(rng, cells.PLATELET_REACH_UM)
        cells.draw_platelet(patch, rng)
        specimen.place(patch)


def _add_stroma(specimen: Specimen, slide: SimulatedSlide, rng: np.random.Generator) -> None:
    """Membranes and plasma of some twenty layers of cells: cloudy at every scale."""
    unevenness = sum(
        spread * specimen.texture(rng, grain_um)
        for grain_um, spread in ((10.0, 0.15), (2.0, 0.2), (0.6, 0.15))
    )
    stroma = slide.blood_depth_um / 53 * np.exp(unevenness)
    specimen.layers["eosin"] += 0.08 * stroma * np.exp(0.2 * specimen.texture(rng, 4.0))
    specimen.layers["azure"] += 0.08 * stroma
    specimen.layers["purple"] += 0.05 * stroma
    specimen.layers["path_um"] += 0.05 * stroma


def _finish(specimen: Specimen, slide: SimulatedSlide, rng: np.random.Generator) -> None:
    add_artefacts(specimen, slide, rng)
    uptake = slide.stain_strength * np.exp(0.05 * specimen.texture(rng, 0.3))
    specimen.layers["eosin"] *= uptake / slide.stain_balance
    specimen.layers["azure"] *= uptake * slide.stain_balance
    specimen.layers["purple"] *= uptake
    # Glass and mountant are not perfectly even, so an empty dark field is not black.
    specimen.layers["path_um"] += 0.001 * specimen.texture(rng, 0.2)
