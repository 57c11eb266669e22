"""A capture plan: the light that a microscope must give for one field."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from hemolux.optics.capture import Light
from hemolux.optics.pattern import Pattern


class CapturePlan(BaseModel):
    """The plan names no LED of any one array, so that every microscope can follow it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    light: Literal["pattern", "each_led", "bright_field", "point"] = Field(
        description="A frame for each exposure of `pattern`, one for each LED, a photograph, "
        "or one frame by the source on the axis"
    )
    pattern: Pattern | None = Field(None, description="On the LEDs that it was made for")
    objective_na: float | None = Field(None, description="The aperture that it was made for")
    is_recording: bool = Field(False, description="Frames follow one another for a time")
    is_colour: bool = Field(False, description="The photograph has red, green and blue frames")
    bands: tuple[Light, ...] = Field(
        (), description="LEDs by mode and wavelength. Each exposure then comes with references."
    )
