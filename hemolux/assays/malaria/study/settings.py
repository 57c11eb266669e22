"""What the illumination study varies and repeats."""

from typing import Any, Literal

from pydantic import Field, field_validator

from hemolux.assays.interface import StudySettings
from hemolux.optics.schemes import SCHEMES, Scheme

Colours = Literal["all", "red", "green", "blue"]


class IlluminationStudy(StudySettings):
    trials: int = Field(5, ge=1, le=100, description="Trainings of each scheme, with other seeds")
    schemes: list[Scheme] = Field([], description=f"By default all of {', '.join(SCHEMES)}")
    colour_rows: list[Colours] = Field(
        [], description="Repeat the study for each of these: red, green, blue, all"
    )
    test_share: float = Field(0.3, gt=0, le=0.8, description="Share of slides kept for scoring")

    @field_validator("schemes", "colour_rows", mode="before")
    @classmethod
    def _tidy(cls, names: Any) -> Any:
        names = names.split(",") if isinstance(names, str) else names
        return list(dict.fromkeys(str(name).strip().casefold() for name in names))
