"""Simulated red cells, cut out one by one as paper 000 did."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from hemolux.fields import Label, LabelledField
from hemolux.simulate import SimulatedMicroscope, SimulatedSlide, simulate_field

SIDE_PX = 32


def cut_out_cells(slides: Iterable[SimulatedSlide]) -> list[LabelledField]:
    """Every cell that lies whole in one field of each slide.

    The frames are free of noise, so that each pattern gets that of its own exposures alone.
    """
    microscope = SimulatedMicroscope.for_film("thin", seed=0)
    cells = []
    for slide in slides:
        field = simulate_field(microscope, slide, noisy=False)
        capture = field.capture
        for number, label in enumerate(field.labels):
            left, top = (round((centre or 0) - SIDE_PX / 2) for centre in (label.x, label.y))
            if 0 <= left <= capture.width - SIDE_PX and 0 <= top <= capture.height - SIDE_PX:
                pixels = capture.read(
                    rows=slice(top, top + SIDE_PX), columns=slice(left, left + SIDE_PX)
                ).copy()
                cells.append(
                    LabelledField(
                        f"{slide.seed}#{number}",
                        partial(replace, replace(capture, pixels=pixels)),
                        (Label("uninfected" if label.class_name == "uninfected" else "infected"),),
                        slide=str(slide.seed),
                    )
                )
    return cells


def training_and_test_cells() -> tuple[list[LabelledField], list[LabelledField]]:
    """Training cells from 50 slides, and test cells from 60 others."""
    training, test = (
        cut_out_cells(SimulatedSlide.from_seed("thin", seed) for seed in seeds)
        for seeds in (range(50), range(1000, 1060))
    )
    return training, test
