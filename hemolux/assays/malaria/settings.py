"""Settings of the malaria assays."""

from pydantic import Field

from hemolux.assays.interface import SimulationSettings, TrainingSettings
from hemolux.learning.settings import LearningSettings


class FilmSettings(LearningSettings, TrainingSettings):
    pass


class ThickSettings(FilmSettings):
    object_size_px: float | None = Field(
        None, ge=3, le=1000, description="Thick film: a parasite's box; by default from the labels"
    )


class FilmSimulation(SimulationSettings):
    slides: int = Field(12, ge=1, description="Slides, which differ in stain, focus and density")
    fields_per_slide: int = Field(1, ge=1, description="Fields of each slide")
    size_px: int | None = Field(None, description="Side of a field")
    microscope_seed: int = Field(0, ge=0, description="Chooses the microscope's faults")
    leds: str | None = Field(None, description="An LED array other than the paper's")
    infected_share: float | None = Field(None, description="Thin film: share of infected cells")
    parasites_per_ul: float | None = Field(None, description="Thick film: parasite density")
    noise_free: bool = Field(False, description="Frames without camera noise, as floats")
