"""The two microscopes of the learned-sensing paper, and the faults of one built to its design."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from hemolux.optics.camera import Camera
from hemolux.optics.capture import Optics
from hemolux.optics.led_array import LedArray
from hemolux.simulate.imaging import REFERENCE_NM, Lens, form_images
from hemolux.simulate.slide import Film, check_film
from hemolux.simulate.specimen import Map, Specimen

ELECTRONS_PER_COUNT = 2.5
# The exposure time is set once, on an empty slide. Cells focus light to well above that level.
EMPTY_FIELD_SHARE_OF_WELL = 0.45


@dataclass(frozen=True)
class MicroscopeDesign:
    lens: Lens
    leds: LedArray
    # Light on the slide falls as this power of the cosine of the LED's angle: 4 for a flat
    # board, 1 for a bowl whose LEDs all face the specimen from the same distance.
    falloff_power: float


DESIGNS = {
    "thin": MicroscopeDesign(
        Lens(na=0.5, pixel_size_um=0.275),
        LedArray.rings([(1, 0), (8, 0.33), (8, 0.55), (12, 0.643)]),
        falloff_power=4,
    ),
    "thick": MicroscopeDesign(
        Lens(na=0.28, pixel_size_um=0.185),
        LedArray.rings([(1, 0), (4, 0.11), (8, 0.22), (8, 0.36), (8, 0.53), (12, 0.707)]),
        falloff_power=1,
    ),
}


@dataclass(frozen=True, eq=False)
class SimulatedMicroscope:
    """`leds` is what the microscope reports; `true_leds` and `brightness` are what it does."""

    leds: LedArray
    true_leds: LedArray
    brightness: NDArray[np.float64]
    lens: Lens
    # The loss of light in the corners, and the share of it that is spread over the whole frame.
    vignetting: float = 0
    glare: float = 0
    # Selects the sensor's fixed pattern. `None` is a perfect sensor.
    sensor_seed: int | None = None
    camera: Camera = field(default_factory=Camera)

    @classmethod
    def for_film(
        cls, film: Film, *, seed: int | None = 0, leds: LedArray | None = None
    ) -> "SimulatedMicroscope":
        """The paper's microscope for this film. `seed` selects its faults; `None` gives none."""
        check_film(film)
        design = DESIGNS[film]
        return cls.from_design(design if leds is None else replace(design, leds=leds), seed=seed)

    @classmethod
    def from_design(cls, design: MicroscopeDesign, *, seed: int | None) -> "SimulatedMicroscope":
        leds = design.leds
        brightness = (1 - leds.na**2) ** (design.falloff_power / 2)
        if seed is None:
            return cls(leds, leds, brightness, design.lens)
        # The array's faults come last, so that another array leaves the rest as it was.
        rng = np.random.default_rng([seed, *b"microscope"])
        lens = _with_aberrations(design.lens, rng)
        vignetting, glare = rng.uniform(0.03, 0.15), rng.uniform(0.005, 0.02)
        true_leds, output = _with_led_faults(leds, rng)
        return cls(leds, true_leds, brightness * output, lens, vignetting, glare, seed)

    @property
    def optics(self) -> Optics:
        return Optics(
            pixel_size_um=self.lens.pixel_size_um,
            objective_na=self.lens.na,
            electrons_per_count=ELECTRONS_PER_COUNT,
            full_well_electrons=self.camera.full_well_electrons,
            simulated=True,
        )

    def expose(
        self, specimen: Specimen, shape: tuple[int, int], *, focus_um: float
    ) -> Iterator[Map]:
        """Expected electrons under each source, in the specimen's first `shape` pixels."""
        empty_field_electrons = EMPTY_FIELD_SHARE_OF_WELL * self.camera.full_well_electrons
        levels = self.brightness / self.brightness.max() * empty_field_electrons
        response = self._pixel_response(shape)
        images = form_images(specimen, self.lens, self.true_leds, focus_um=focus_um)
        for level, image in zip(levels.tolist(), images, strict=True):
            seen = image[: shape[0], : shape[1]] * (level * (1 - self.glare))
            seen += level * self.glare * float(image.mean())
            yield seen * response

    def _pixel_response(self, shape: tuple[int, int]) -> Map:
        y, x = np.ix_(*(np.arange(n, dtype=np.float32) - (n - 1) / 2 for n in shape))
        response = 1 - self.vignetting * (x**2 + y**2) / ((shape[0] ** 2 + shape[1] ** 2) / 4)
        if self.sensor_seed is not None:
            rng = np.random.default_rng([self.sensor_seed, *b"sensor"])
            response *= rng.normal(1, rng.uniform(0.005, 0.012), shape)
            response *= rng.normal(1, 0.002, shape[1])
            is_defective = rng.random(shape) < 3e-5
            response[is_defective] *= rng.uniform(0, 1.5, is_defective.sum())
        return response


def _normal_pair(rng: np.random.Generator, spread: float) -> complex:
    return complex(*rng.normal(0, spread, 2))


def _with_aberrations(lens: Lens, rng: np.random.Generator) -> Lens:
    # Five terms of 0.025 waves make a lens that is just within the diffraction limit.
    term_um = 0.025 * REFERENCE_NM / 1000
    return replace(
        lens,
        astigmatism_um=_normal_pair(rng, term_um),
        coma_um=_normal_pair(rng, term_um),
        spherical_um=rng.normal(0, term_um),
        focal_slope_um=rng.normal(0, 0.15) * lens.depth_of_field_um,
        focal_curvature_um=rng.uniform(0.05, 0.25) * lens.depth_of_field_um,
        lateral_colour_um=_normal_pair(rng, 0.15),
    )


def _with_led_faults(
    leds: LedArray, rng: np.random.Generator
) -> tuple[LedArray, NDArray[np.float64]]:
    """Where the sources really are, and their relative output."""
    places, led_of = np.unique(leds.na_x + 1j * leds.na_y, return_inverse=True)
    colours, colour_of = np.unique(leds.wavelength_nm, return_inverse=True)
    # Mounting errors move the board, so they act on the tangent of the angle.
    tangents = places / np.sqrt(1 - np.abs(places) ** 2)
    tangents *= rng.normal(1, 0.01) * np.exp(1j * np.radians(rng.normal(0, 0.7)))
    tangents += _normal_pair(rng, 0.006)
    colour_output = rng.lognormal(0, 0.1, len(colours))
    tangents += [_normal_pair(rng, 0.002) for _ in places]
    true_places = (tangents / np.sqrt(1 + np.abs(tangents) ** 2))[led_of]

    output = colour_output[colour_of] * rng.lognormal(0, 0.06, len(leds))
    output[led_of == rng.integers(len(places))] *= rng.uniform(0.4, 0.7)
    return LedArray(true_places.real, true_places.imag, leds.wavelength_nm), output
