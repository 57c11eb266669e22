"""A microscope with no hardware, whose light, camera and stage share the library's simulator."""

import zlib
from dataclasses import replace
from functools import cached_property, lru_cache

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
from hemolux.errors import InputError
from hemolux.optics.led_array import LedArray, parse_led_array
from hemolux.optics.pattern import DRIVE_STEPS
from hemolux.simulate.field import LATE_STAGE_SHARE, blank_specimen
from hemolux.simulate.films import draw_thick_film, draw_thin_film
from hemolux.simulate.microscope import ELECTRONS_PER_COUNT, SimulatedMicroscope
from hemolux.simulate.slide import Film, SimulatedSlide
from hemolux.simulate.specimen import Map, Specimen

# The exposure of one frame of the library's simulated stacks.
FRAME_EXPOSURE_MS = 20.0
BLACK_LEVEL = 64
MAX_TOTAL_DRIVE = 100.0
DIFFUSER_TRANSMISSION = 0.2


class SimulatedInstrument(LightSource, Camera, Stage, Operator):
    """A subclass shows another kind of specimen by overriding `draw` and `electrons`."""

    def __init__(self, settings: SimulatedSettings) -> None:
        leds = parse_led_array(settings.leds) if settings.leds else None
        assert settings.film != "unstained", "that is `SimulatedBands`"
        self.settings = settings
        self._film: Film = settings.film
        self.microscope = SimulatedMicroscope.for_film(settings.film, seed=settings.seed, leds=leds)
        self.lights = self.microscope.leds.lights
        self.max_total_drive = MAX_TOTAL_DRIVE
        if not set(settings.dead_leds) <= set(range(len(self.lights))):
            raise InputError(f"dead_leds must lie between 0 and {len(self.lights) - 1}")
        self._output = self.microscope.brightness / self.microscope.brightness.max()
        self._output[list(settings.dead_leds)] = 0
        self._shape = (settings.size_px, settings.size_px)
        self._well_counts = self.microscope.camera.full_well_electrons / ELECTRONS_PER_COUNT
        self.sensor = Sensor(
            height=settings.size_px,
            width=settings.size_px,
            full_scale=round(BLACK_LEVEL + self._well_counts),
            black_level=BLACK_LEVEL,
            exposure_range_ms=(0.05, 500),
        )
        self.levels: Levels = np.zeros(len(self.lights), np.uint8)
        self._position = Position()
        self._mounted: Mount | None = None
        self._noise = np.random.default_rng([settings.seed, *b"camera"])
        self.load_slide("")
        # Metering and the preview ask for the same image again and again.
        self._cached_electrons = lru_cache(4)(self.electrons)
        self._cached_draw = lru_cache(1)(self.draw)

    def show(self, levels: Levels) -> None:
        self.levels = levels.copy()

    def off(self) -> None:
        self.levels = np.zeros_like(self.levels)

    def position(self) -> Position:
        return self._position

    def move_to(self, position: Position) -> None:
        self._position = position

    def load_slide(self, accession_number: str) -> None:
        seed = zlib.crc32(f"{self.settings.seed}/{accession_number}".encode())
        self._slide = SimulatedSlide.from_seed(self._film, seed)

    def mount(self, what: Mount | None) -> None:
        self._mounted = what

    @property
    def best_focus_um(self) -> float:
        depth_um = self.microscope.lens.depth_of_field_um
        return self.settings.focus_um + self._slide.focus_error * depth_um

    def expose(self, exposure_ms: float) -> Image:
        light = self.levels / DRIVE_STEPS * self._output
        if self._mounted or not light.any():
            electrons = self._empty_field * self._share_seen(light)
        else:
            electrons = self._cached_electrons(self._slide, self._position, tuple(light.tolist()))
        expected = electrons * np.float32(exposure_ms / FRAME_EXPOSURE_MS)
        fill = self.microscope.camera.read(expected, self._noise) / (
            self._well_counts * ELECTRONS_PER_COUNT
        )
        if self.settings.gamma != 1:
            fill = np.copysign(np.abs(fill) ** (1 / self.settings.gamma), fill)
        counts = np.maximum(np.rint(fill * self._well_counts + BLACK_LEVEL), 0)
        return Image(counts.astype(np.uint16)[None], exposure_ms)

    def draw(self, slide: SimulatedSlide, column: int, row: int) -> Specimen:
        """The film in one square of the slide, each square being a field wide."""
        rng = np.random.default_rng([slide.seed, column % 2**32, row % 2**32])
        specimen = blank_specimen(self._shape, self.microscope.lens.pixel_size_um)
        if slide.film == "thick":
            draw_thick_film(specimen, slide, rng, parasites_per_ul=self.settings.parasites_per_ul)
        else:
            draw_thin_film(
                specimen,
                slide,
                rng,
                infected_share=self.settings.infected_share,
                late_stage_share=LATE_STAGE_SHARE,
            )
        return specimen

    def electrons(self, slide: SimulatedSlide, position: Position, light: tuple[float, ...]) -> Map:
        """Expected in `FRAME_EXPOSURE_MS`, when each source gives its share of the brightest."""
        field_um = self.settings.size_px * self.microscope.lens.pixel_size_um
        column, row = (round(um / field_um) for um in (position.x_um, position.y_um))
        film = self._cached_draw(slide, column, row)
        shift = [
            round((square * field_um - um) / film.pitch_um)
            for square, um in ((row, position.y_um), (column, position.x_um))
        ]
        layers = {name: np.roll(layer, shift, (0, 1)) for name, layer in film.layers.items()}
        lit, leds = np.flatnonzero(light), self.microscope.true_leds
        return self._image(
            Specimen(layers, film.pitch_um),
            LedArray(leds.na_x[lit], leds.na_y[lit], leds.wavelength_nm[lit]),
            np.array(light)[lit],
            position.z_um - self.best_focus_um,
        )

    def _image(self, specimen: Specimen, leds: LedArray, light: Map, focus_um: float) -> Map:
        microscope = replace(self.microscope, true_leds=leds, brightness=light.astype(float))
        total = np.zeros(self._shape, np.float32)
        for image in microscope.expose(specimen, self._shape, focus_um=focus_um):
            total += image
        # The simulator scales its frames to the brightest source that it is given.
        return total * np.float32(light.max())

    @cached_property
    def _empty_field(self) -> Map:
        blank = blank_specimen(self._shape, self.microscope.lens.pixel_size_um)
        return self._image(blank, LedArray.rings([(1, 0)], [530]), np.ones(1), 0)

    def _share_seen(self, light: Map) -> float:
        """An empty slide passes bright field alone. A diffuser sends some of every LED in."""
        na = self.microscope.true_leds.na
        if self._mounted == "diffuser":
            return float(light @ (DIFFUSER_TRANSMISSION * (1 - na**2)))
        return float(light @ (na < self.microscope.lens.na))
