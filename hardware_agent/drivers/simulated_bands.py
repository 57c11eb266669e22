"""The simulated multispectral microscope, with an unstained film on its stage."""

import zlib
from functools import lru_cache

import numpy as np

from hardware_agent.drivers.interfaces import (
    Camera,
    Image,
    Levels,
    LightSource,
    Mount,
    Operator,
    Position,
    Sensor,
    Stage,
)
from hardware_agent.drivers.settings import SimulatedSettings
from hemolux.optics.pattern import DRIVE_STEPS
from hemolux.simulate.multispectral import (
    BLACK_LEVEL,
    ELECTRONS_PER_COUNT,
    MultispectralMicroscope,
    focus_error_um,
)
from hemolux.simulate.slide import SimulatedSlide
from hemolux.simulate.specimen import Map, Specimen


class SimulatedBands(LightSource, Camera, Stage, Operator):
    """Each square of the slide is one field, so the picture moves by whole fields."""

    def __init__(self, settings: SimulatedSettings) -> None:
        self._settings = settings
        self.microscope = MultispectralMicroscope((settings.size_px,) * 2, seed=settings.seed)
        self.lights = self.microscope.bands
        self.max_total_drive = len(self.lights)
        well_counts = self.microscope.camera.full_well_electrons / ELECTRONS_PER_COUNT
        self.sensor = Sensor(
            height=settings.size_px,
            width=settings.size_px,
            full_scale=round(BLACK_LEVEL + well_counts),
            black_level=BLACK_LEVEL,
            exposure_range_ms=(0.05, 500),
        )
        self._position = Position()
        self._mounted: Mount | None = None
        self._noise = np.random.default_rng([settings.seed, *b"camera"])
        self._film = lru_cache(1)(self._draw)
        self.off()
        self.load_slide("")

    def show(self, levels: Levels) -> None:
        self._levels = levels.copy()

    def off(self) -> None:
        self._levels = np.zeros(len(self.lights), np.uint8)

    def position(self) -> Position:
        return self._position

    def move_to(self, position: Position) -> None:
        self._position = position

    def load_slide(self, accession_number: str) -> None:
        seed = zlib.crc32(f"{self._settings.seed}/{accession_number}".encode())
        self._slide = SimulatedSlide.from_seed("thin", seed)

    def mount(self, what: Mount | None) -> None:
        self._mounted = what

    def expose(self, exposure_ms: float) -> Image:
        lit = [
            n for n in np.flatnonzero(self._levels).tolist() if n not in self._settings.dead_leds
        ]
        electrons = np.zeros(self.microscope.shape, np.float32)
        for band, image in zip(lit, self._images(lit), strict=False):
            share = exposure_ms / self.microscope.faults[band].exposure_ms
            electrons += image * (share * int(self._levels[band]) / DRIVE_STEPS)
        return Image(self.microscope.read(electrons, self._noise)[None], exposure_ms)

    def _images(self, bands: list[int]) -> list[Map]:
        if self._mounted == "dark" or not bands:
            return []
        if self._mounted:
            return [self.microscope.empty(band, self._mounted) for band in bands]
        field_um, place = self._settings.size_px * self.microscope.pixel_size_um, self._position
        column, row = (round(um / field_um) % 2**16 for um in (place.x_um, place.y_um))
        focus_um = place.z_um - self._settings.focus_um - focus_error_um(self._slide)
        film = self._film(self._slide.seed, row * 2**16 + column)
        return list(self.microscope.expose(film, bands, self._slide, focus_um))

    def _draw(self, seed: int, square: int) -> Specimen:
        return self.microscope.film(seed, square, infected_share=self._settings.infected_share)[0]
