"""Simulated thick films, rendered field by field and read by a model that was trained on others."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

import hemolux
from hemolux.fields import JudgedField, LabelledField
from hemolux.formats.model_file import Model
from hemolux.optics.led_array import LedArray
from hemolux.simulate import SimulatedMicroscope, SimulatedSlide, simulate_field
from hemolux.simulate.imaging import Lens
from hemolux.simulate.microscope import MicroscopeDesign

# The paper's lens of NA 0.28 cannot tell enough stain deposits from rings: see docs/figures.md.
MICROSCOPE = SimulatedMicroscope.from_design(
    MicroscopeDesign(Lens(na=0.9, pixel_size_um=0.185), LedArray.rings([(1, 0)]), 1), seed=0
)
FIELD_PX = 1992


@dataclass(frozen=True)
class ReadSlide:
    slide: SimulatedSlide
    fields: list[JudgedField]
    true_white_cells: int
    volume_ul: float

    def white_cells(self, threshold: float) -> int:
        return sum(cell.score >= threshold for field in self.fields for cell in field.others)


def rendered(
    slide: SimulatedSlide, seed: int, parasites_per_ul: float, size_px: int
) -> LabelledField:
    field = simulate_field(
        MICROSCOPE, slide, seed=seed, size_px=size_px, parasites_per_ul=parasites_per_ul
    )
    name = f"{slide.seed}-{seed}"
    return LabelledField(
        name,
        partial(replace, field.capture, lights=(), is_colour=True),
        field.labels,
        str(slide.seed),
    )


def trained_model() -> Model:
    """Half the fields are healthy, since a slide has a hundred specks for each parasite."""
    fields = [
        rendered(SimulatedSlide.from_seed("thick", seed), 0, 40_000 * (seed % 2), 1224)
        for seed in range(100)
    ]
    return hemolux.train("thick", fields, steps=14_000)


def read_slide(
    model: Model, seed: int, parasites_per_ul: float, *, white_cells: int, threshold: float
) -> ReadSlide:
    """Add fields until the model has counted `white_cells`. Unsuitable ones don't count."""
    read = ReadSlide(SimulatedSlide.from_seed("thick", seed), [], 0, 0)
    field_ul = (FIELD_PX * MICROSCOPE.lens.pixel_size_um) ** 2 * read.slide.blood_depth_um / 1e9
    for place in range(int(np.ceil(2 * white_cells / read.slide.white_cells_per_ul / field_ul))):
        field = rendered(read.slide, place, parasites_per_ul, FIELD_PX)
        (judged,) = hemolux.evaluate(model, [field]).judged
        if judged.examined:
            planted = sum(label.class_name == "white_cell" for label in field.labels)
            read = ReadSlide(
                read.slide,
                [*read.fields, judged],
                read.true_white_cells + planted,
                read.volume_ul + field_ul,
            )
        if read.white_cells(threshold) >= white_cells:
            break
    return read
