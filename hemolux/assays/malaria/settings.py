"""Training settings of the malaria assays."""

from pydantic import Field

from hemolux.assays.interface import TrainingSettings
from hemolux.learning.settings import LearningSettings


class ThickSettings(LearningSettings, TrainingSettings):
    object_size_px: float | None = Field(
        None, ge=3, le=1000, description="Size of a parasite's box; by default from the labels"
    )
