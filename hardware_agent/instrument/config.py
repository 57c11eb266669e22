"""The TOML file that names a microscope's devices and optics."""

import tomllib
from pathlib import Path

from pydantic import ValidationError, model_validator

from hardware_agent.drivers.settings import (
    AnyCamera,
    AnyLight,
    SimulatedSettings,
    StageSettings,
    Table,
)
from hemolux.errors import InputError
from hemolux.optics.capture import Optics


class InstrumentConfig(Table):
    optics: Optics = Optics()
    light: AnyLight | None = None
    camera: AnyCamera | None = None
    stage: StageSettings | None = None
    simulated: SimulatedSettings | None = None

    @model_validator(mode="after")
    def _check_parts(self) -> "InstrumentConfig":
        # A lens-free sensor has a distance where others have an objective.
        has_geometry = self.optics.objective_na or self.optics.distance_um
        if self.simulated:
            if self.model_fields_set != {"simulated"}:
                raise ValueError("[simulated] is a whole microscope, so remove the other tables")
        elif not self.camera:
            raise ValueError("add a [camera] table, or [simulated] for a simulated microscope")
        elif self.light and not has_geometry:
            raise ValueError(
                "[light] needs objective_na in [optics], to tell bright field from dark"
            )
        elif self.stage and not (self.optics.pixel_size_um and has_geometry):
            raise ValueError("[stage] needs pixel_size_um and objective_na in [optics]")
        return self


def load_config(path: Path) -> InstrumentConfig:
    try:
        return InstrumentConfig(**tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from error
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, each['loc']))}: {each['msg']}".lstrip(": ")
            for each in error.errors()
        )
        raise InputError(f"{path}: {'; '.join(problems)}".replace("Value error, ", "")) from error
    except ValueError as error:
        raise InputError(f"{path}: not TOML in UTF-8: {error}") from error
