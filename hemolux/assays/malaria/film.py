"""What the thick and thin assays share."""

from pathlib import Path
from typing import ClassVar, Literal

from hemolux.assays.interface import Assay, SimulationSettings
from hemolux.assays.malaria.settings import FilmSimulation
from hemolux.optics.led_array import parse_led_array
from hemolux.progress import OnProgress, ignore_progress


class FilmAssay(Assay):
    name: ClassVar[Literal["thick", "thin"]]
    simulation_settings = FilmSimulation

    def simulate(
        self, out: Path, settings: SimulationSettings, *, on_progress: OnProgress = ignore_progress
    ) -> None:
        from hemolux.simulate import write_folder

        chosen = FilmSimulation(**settings.model_dump())
        write_folder(
            self.name,
            out,
            **chosen.model_dump(exclude={"leds", "noise_free"}, exclude_none=True),
            leds=parse_led_array(chosen.leds) if chosen.leds else None,
            noisy=not chosen.noise_free,
            on_progress=on_progress,
        )
