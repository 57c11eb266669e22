"""What a user can choose about the light and the recipe."""

from typing import Literal

from pydantic import BaseModel, Field

from hemolux.optics.schemes import Scheme


class LearningSettings(BaseModel):
    """All but `recipe` and `steps` concern LED stacks alone."""

    recipe: Literal["fast", "paper"] = Field(
        "fast", description="Ours, or the network, optimiser and augmentations of paper 000"
    )
    steps: int | None = Field(
        None, ge=20, le=1_000_000, description="Training steps; by default they follow the data"
    )
    exposures: int = Field(2, ge=1, le=8, description="Exposures in the pattern")
    scheme: Scheme = Field("learned", description="Learn the pattern, or use a fixed one")
    signed: bool = Field(False, description="Subtract two exposures, as signed LED weights")
    colours: Literal["all", "red", "green", "blue"] = Field("all", description="LEDs to use")
    leave_out_centre: bool = Field(False, description="Never use the LED on the axis")
    leave_out_frames: list[int] = Field([], description="Frames never to use, counted from 0")
    read_noise_electrons: float = Field(3, ge=0, description="The camera's read noise")
    max_exposure_ratio: float = Field(
        2, gt=0, description="Longest exposure, in exposures of one frame of the stack"
    )
    max_total_drive: float = Field(
        100, ge=1, description="The array's current limit, in LED colours at full brightness"
    )

    @property
    def subtracts(self) -> bool:
        """The paper's network sees one image, so two exposures are always subtracted for it."""
        return self.signed or (self.recipe == "paper" and self.exposures == 2)
