"""A lens-free sensor with no hardware: one laser, and diluted blood in a channel."""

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
from hemolux.optics.capture import Light
from hemolux.optics.pattern import DRIVE_STEPS
from hemolux.simulate import lens_free
from hemolux.simulate.diluted_blood import Blood, Map

FULL_SCALE = 4095
BLACK_LEVEL = 64
COUNTS_PER_MS = 80
READ_NOISE_COUNTS = 2
ELECTRONS_PER_COUNT = 3
# The camera adds the noise, which depends on the exposure.
SENSOR = lens_free.Sensor(distance_um=600, noise=0, vignetting=0)


class SimulatedLensFree(LightSource, Camera, Stage, Operator):
    """Each position of its stage shows other blood, as when the sample has flowed on."""

    max_total_drive = 1
    lights = (Light(na_x=0, na_y=0, wavelength_nm=SENSOR.wavelength_nm),)
    optics = SENSOR.optics.model_copy(update={"distance_um": SENSOR.distance_um})

    def __init__(self, settings: SimulatedSettings) -> None:
        self._settings = settings
        self.sensor = Sensor(
            height=settings.size_px,
            width=settings.size_px,
            full_scale=FULL_SCALE,
            black_level=BLACK_LEVEL,
            exposure_range_ms=(0.05, 500),
        )
        self._drive, self._position, self._accession_number = 0.0, Position(), ""
        self._mounted: Mount | None = None
        self._noise = np.random.default_rng([settings.seed, *b"camera"])
        # Metering and the preview ask for the same image again and again.
        self._cached_intensity = lru_cache(1)(self._intensity)

    def show(self, levels: Levels) -> None:
        self._drive = levels[0] / DRIVE_STEPS

    def off(self) -> None:
        self._drive = 0

    def position(self) -> Position:
        return self._position

    def move_to(self, position: Position) -> None:
        self._position = position

    def load_slide(self, accession_number: str) -> None:
        self._accession_number = accession_number

    def mount(self, what: Mount | None) -> None:
        self._mounted = what

    def expose(self, exposure_ms: float) -> Image:
        expected = np.full(self.sensor.shape, self._drive * exposure_ms * COUNTS_PER_MS)
        if self._drive and not self._mounted:
            at = self._position
            place = f"{self._settings.seed}/{self._accession_number}/{at.x_um}/{at.y_um}"
            expected *= self._cached_intensity(zlib.crc32(place.encode()))
        spread = np.sqrt(expected / ELECTRONS_PER_COUNT + READ_NOISE_COUNTS**2)
        counts = np.rint(self._noise.normal(BLACK_LEVEL + expected, spread))
        return Image(counts.clip(0, FULL_SCALE).astype(np.uint16), exposure_ms)

    def _intensity(self, seed: int) -> Map:
        blood = Blood(platelets_per_ul=self._settings.platelets_per_ul)
        hologram = lens_free.simulate_hologram(
            SENSOR, blood, seed=seed, size_px=self._settings.size_px
        )
        return np.divide(hologram.capture.read(), lens_free.BACKGROUND_COUNTS, dtype=np.float32)
