"""Settings of the spectral assay."""

from typing import Annotated, Literal

from pydantic import Field

from hemolux.assays.interface import SimulationSettings, TrainingSettings
from hemolux.optics.bands import MODES, WAVELENGTHS_NM


class SpectralSettings(TrainingSettings):
    steps: int | None = Field(
        None, ge=20, le=1_000_000, description="Training steps; by default they follow the data"
    )
    exposures: int | None = Field(
        None, ge=1, le=8, description="Exposures in the pattern; by default 2, or every band"
    )
    read_noise_electrons: float = Field(3, ge=0, description="The camera's read noise")


class SpectralSimulation(SimulationSettings):
    slides: int = Field(
        12, ge=1, le=10_000, description="Slides, which differ in focus and density"
    )
    fields_per_slide: int = Field(1, ge=1, description="Fields of each slide")
    size_px: int | None = Field(None, ge=96, le=2600, description="Side of a field")
    microscope_seed: int = Field(0, ge=0, description="Chooses the microscope's faults")
    infected_share: float | None = Field(
        None, ge=0, le=1, description="Thin or unstained film: share of infected cells"
    )
    wavelengths_nm: list[Annotated[float, Field(ge=380, le=935)]] = Field(
        list(WAVELENGTHS_NM), min_length=1, max_length=100, description="Spectral: the LEDs"
    )
    modes: list[Literal["transmission", "reflection", "scattering"]] = Field(
        list(MODES), min_length=1, description="Spectral: the modes"
    )
