"""What a microscope says of itself. The server reads these types too."""

from pydantic import BaseModel, ConfigDict, Field

from hardware_agent.drivers.interfaces import Mount, Position, Sensor
from hemolux.optics.calibration import CalibrationSummary, fit_pattern
from hemolux.optics.capture import Light, Optics
from hemolux.optics.pattern import Pattern
from hemolux.optics.pattern_mapping import MappedPattern


class _Data(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class CalibrationStep(_Data):
    name: Mount
    instruction: str


class Description(_Data):
    lights: tuple[Light, ...] = Field(description="One for each source. A plain lamp has none.")
    max_total_drive: float = Field(description="The current limit, in sources at full brightness")
    optics: Optics
    sensor: Sensor
    has_stage: bool
    position: Position | None
    drivers: dict[str, str]
    calibration: CalibrationSummary | None
    calibration_steps: tuple[CalibrationStep, ...]

    def fitted(self, pattern: Pattern) -> MappedPattern:
        """Raises `InputError` if the pattern cannot be put on these LEDs at all."""
        return fit_pattern(
            pattern,
            self.lights,
            self.calibration,
            objective_na=self.optics.objective_na or 0,
            max_total_drive=self.max_total_drive,
        )


class Meters(_Data):
    focus: float = Field(description="Local contrast in percent. It peaks at the best focus.")
    saturated_share: float
    brightness: float = Field(description="The mean, as a share of the camera's range")
    exposure_ms: float | None
