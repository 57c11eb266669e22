"""What can be set when simulating, training and studying."""

from typing import Annotated, Literal

from pydantic import Field

from hemolux.assays.interface import SimulationSettings, StudySettings, TrainingSettings

Ratio = Annotated[float, Field(gt=0, le=0.3)]
Binning = Annotated[int, Field(ge=1, le=1000)]


class FlowSettings(TrainingSettings):
    classifier: Literal["best", "linear", "nonlinear"] = Field(
        "best", description="Best is the one that does better on unseen rounds"
    )
    particle_ratio: Ratio | None = Field(
        None, description="Share of frames to accept. By default 0.04, or more if a class needs it."
    )
    binning: Binning | None = Field(
        None, description="Side of the blocks that are averaged. By default, about 32 fit across."
    )
    max_pixels: int = Field(10_363, ge=1, description="Keep the pixels that separate classes best")
    network_steps: int = Field(600, ge=10, le=100_000, description="Of the non-linear classifier")

    @property
    def ratio(self) -> float:
        return self.particle_ratio or 0.04


class FlowSimulation(SimulationSettings):
    rounds: int = Field(8, ge=1, le=100, description="Each has one recording of every class")
    frames: int = Field(3000, ge=2, le=10_000_000, description="Frames in each recording")
    diameters_um: list[Annotated[float, Field(ge=2, le=40)]] = Field(
        [15.2, 18.6], min_length=1, max_length=10, description="One class of beads for each"
    )
    binning: Binning = Field(
        20, le=200, description="20 gives 32 × 26 pixels, and 1 gives 632 × 508"
    )
    grating: bool = Field(False, description="Put a diffraction grating behind the channel")
    drift: float = Field(
        1, ge=0, le=10, description="How far the instrument drifts; 0 is not at all"
    )
    in_blocks: bool = Field(False, description="Record all of one class before the next")
    start_minutes: float = Field(
        0, ge=0, le=1e6, description="When recording starts, for the drift"
    )


class FlowStudy(StudySettings):
    binnings: list[Binning] = Field(
        [],
        max_length=12,
        description="Resolutions to try. By default, from the frames' own to 2 × 2.",
    )
    particle_ratios: list[Ratio] = Field(
        [0.02, 0.04, 0.06, 0.08], min_length=1, max_length=12, description="Ratios to try"
    )
    particles_per_ml: list[Annotated[float, Field(gt=0)]] = Field(
        [], description="For the field of view: one for each class, in alphabetical order"
    )
    flow_ml_per_min: float = Field(0.2, gt=0, description="For the field of view")
    channel_area_um2: float = Field(10_000, gt=0, description="For the field of view")
    exposure_us: float = Field(29, gt=0, description="For the field of view")
