"""Settings of the platelet assay. Those named as in setup.toml are taken from there."""

from typing import Literal, Self

from pydantic import Field, model_validator

from hemolux.assays.interface import SimulationSettings, StudySettings, TrainingSettings

PAPER_DISTANCES_UM = (400.0, 1200.0)
RED_CELLS_PER_UL = (2e6, 7.5e6)
# At 1:200 in 50 µm, normal blood has 1,250. Here cells cover a third of the field.
MAX_RED_CELLS_PER_MM2 = 8000


class PlateletSettings(TrainingSettings):
    recipe: Literal["fast", "paper"] = Field("fast", description="Ours, or the paper's")
    steps: int | None = Field(None, ge=20, le=1_000_000, description="Training steps")
    # Beyond 2.5 µm a platelet is smaller than a pixel.
    pixel_size_um: float = Field(ge=0.4, le=2.5, description="The sensor's pixel pitch")
    wavelength_nm: float = Field(ge=350, le=1000, description="Wavelength in vacuum")
    medium_index: float = Field(1, ge=1, le=2, description="Between the channel and the sensor")
    distance_um: float | tuple[float, float] = Field(
        PAPER_DISTANCES_UM, description="Channel to sensor, or a range"
    )
    dilution: float = Field(200, ge=1, description="200 means 1:200")
    channel_depth_um: float = Field(50, gt=0, le=300, description="Depth of the sample channel")

    @model_validator(mode="after")
    def _check_geometry(self) -> Self:
        if self.densest_per_mm2 > MAX_RED_CELLS_PER_MM2:
            raise ValueError(
                f"at 1:{self.dilution:g} in {self.channel_depth_um:g} µm, red cells would hide "
                "the platelets. Dilute further, or use a shallower channel"
            )
        if not 50 <= self.distances_um[0] <= self.distances_um[1] <= 5000:
            raise ValueError("distance_um must lie from 50 to 5,000 µm")
        return self

    @property
    def densest_per_mm2(self) -> float:
        """Red cells, in the densest training blood."""
        return RED_CELLS_PER_UL[1] * self.channel_depth_um / 1000 / self.dilution

    @property
    def distances_um(self) -> tuple[float, float]:
        stated = self.distance_um
        return (
            (min(stated), max(stated))
            if isinstance(stated, tuple)
            else (0.8 * stated, 1.25 * stated)
        )


class PlateletSimulation(SimulationSettings):
    slides: int = Field(4, ge=1, le=10_000, description="Slides, each of other blood")
    fields_per_slide: int = Field(1, ge=1, description="Fields of each slide")
    size_px: int = Field(1024, description="Side of a field")
    platelets_per_ul: float = Field(250_000, ge=0, le=3e6, description="Platelets: their density")
    fluorescence: bool = Field(
        False, description="Platelets: add a fluorescence image of each field"
    )


class FluorescenceSettings(StudySettings):
    reference_pixel_size_um: float | None = Field(
        None, gt=0, description="Of the fluorescence images, if they don't state it"
    )
    turn_deg: float = Field(
        0, description="Roughly how far to turn them clockwise onto the holograms"
    )
