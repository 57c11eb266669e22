"""Simulated specimens and instruments. docs/simulator.md gives the basis of every parameter."""

from hemolux.simulate.field import SimulatedField, simulate_field
from hemolux.simulate.folder import write_folder
from hemolux.simulate.microscope import SimulatedMicroscope
from hemolux.simulate.slide import Film, SimulatedSlide

__all__ = [
    "Film",
    "SimulatedField",
    "SimulatedMicroscope",
    "SimulatedSlide",
    "simulate_field",
    "write_folder",
]
