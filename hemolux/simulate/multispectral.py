"""A microscope that sees an unstained film in transmission, reflection and scattering.

Each mode is an incoherent picture of absorption and single scattering. Its strengths are assumed.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from hemolux.fields import Label
from hemolux.optics.bands import MODES, PAPER_BANDS, SORET_NM
from hemolux.optics.camera import Camera
from hemolux.optics.capture import Capture, Light, Optics
from hemolux.progress import OnProgress, Progress
from hemolux.simulate import folder
from hemolux.simulate.slide import SimulatedSlide
from hemolux.simulate.specimen import Map, Specimen, unit_phasor
from hemolux.simulate.unstained import absorption_per_um, draw_unstained_film, oxygen_saturation

OBJECTIVE_NA = 0.28
# The paper's 2.2 µm pixels behind its 15× objective, and the same binned by three.
PAPER_PIXEL_UM = 2.2 / 15
PIXEL_UM = 0.44
ELECTRONS_PER_COUNT = 2.5
BLACK_LEVEL = 64
# Exposures are set so that the middle of a bright reference fills this share of the well.
REFERENCE_FILL = 0.7
# Of the ring light, an empty slide sends in this share of what the diffuser does.
STRAY_SHARE = 0.04
Mounted = Literal["blank", "diffuser"]


@dataclass(frozen=True)
class Faults:
    """For each band: its time to fill the well, its shift, and the shape of its light."""

    exposure_ms: float
    shift_um: complex
    defocus_um: float
    tilt: complex
    vignetting: float


@dataclass(frozen=True, eq=False)
class MultispectralMicroscope:
    """`seed` selects its faults."""

    shape: tuple[int, int]
    bands: tuple[Light, ...] = PAPER_BANDS
    pixel_size_um: float = PIXEL_UM
    seed: int = 0
    camera: Camera = field(default_factory=Camera)

    @property
    def optics(self) -> Optics:
        return Optics(
            pixel_size_um=self.pixel_size_um,
            objective_na=OBJECTIVE_NA,
            electrons_per_count=ELECTRONS_PER_COUNT,
            full_well_electrons=self.camera.full_well_electrons,
            simulated=True,
        )

    @cached_property
    def faults(self) -> list[Faults]:
        rng = np.random.default_rng([self.seed, *b"multispectral"])
        colour_um, *mode_shifts_um = rng.normal(0, 0.5, (4, 2)) @ np.array([1, 1j])
        # Labels lie where the cells show best: in transmission, at the Soret band.
        origin_um = colour_um * (SORET_NM - 600) / 300 + mode_shifts_um[0]
        focal_slope_um = rng.normal(0, 0.7)
        faults = []
        for band in self.bands:
            mode, redness = MODES.index(band.mode), ((band.wavelength_nm or 0) - 600) / 300
            faults.append(
                Faults(
                    # The sensor is weak at both ends, and reflection and scattering are dim.
                    round((5, 20, 40)[mode] * (1 + 2 * redness**2) * rng.lognormal(0, 0.2), 2),
                    complex(colour_um * redness + mode_shifts_um[mode] - origin_um),
                    focal_slope_um * redness,
                    complex(*rng.normal(0, 0.04, 2)),
                    rng.uniform(0.05, 0.25),
                )
            )
        return faults

    def empty(self, band: int, mounted: Mounted) -> Map:
        """Electrons in the band's own exposure, with no specimen."""
        is_ring = self.bands[band].mode == "scattering"
        shares = {"blank": STRAY_SHARE if is_ring else 1, "diffuser": 1 if is_ring else 0.3}
        return self._light(band) * np.float32(shares[mounted])

    def expose(
        self, film: Specimen, bands: Sequence[int], slide: SimulatedSlide, focus_um: float
    ) -> Iterator[Map]:
        """Electrons in each band's own exposure, in the film's first pixels."""
        smooth = ndimage.gaussian_filter(film.layers["protein"], 0.3 / film.pitch_um, mode="wrap")
        slope2 = sum(np.square(slope) for slope in np.gradient(smooth, film.pitch_um))
        oxygen = oxygen_saturation(slide)
        for band in bands:
            light, faults = self.bands[band], self.faults[band]
            scene = _scene(film, np.asarray(slope2), light, oxygen)
            seen = _blurred(scene, film.pitch_um, light, faults, focus_um)
            yield np.maximum(seen[: self.shape[0], : self.shape[1]], 0) * self._light(band)

    def read(self, electrons: Map, rng: np.random.Generator) -> NDArray[np.uint16]:
        counts = self.camera.read(electrons, rng) / np.float32(ELECTRONS_PER_COUNT)
        return np.maximum(counts + np.float32(BLACK_LEVEL + 0.5), 0).astype(np.uint16)

    @cached_property
    def references(self) -> NDArray[np.uint16]:
        """Dark, then bright, for each band. As at a real bench, they serve many fields."""
        rng = np.random.default_rng([self.seed, *b"references"])
        darks, brights = [], []
        for band, light in enumerate(self.bands):
            is_ring = light.mode == "scattering"
            darks.append(self.read(self.empty(band, "blank") * is_ring, rng))
            brights.append(self.read(self.empty(band, "diffuser" if is_ring else "blank"), rng))
        return np.array(darks + brights)

    def film(
        self, slide_seed: int, index: int, *, infected_share: float
    ) -> tuple[Specimen, tuple[Label, ...]]:
        slide = SimulatedSlide.from_seed("thin", slide_seed)
        rng = np.random.default_rng([slide_seed, index, *b"unstained"])
        return draw_unstained_film(
            self.shape, self.pixel_size_um, slide, rng, infected_share=infected_share
        )

    def field(
        self, slide_seed: int, index: int = 0, *, infected_share: float
    ) -> tuple[Capture, tuple[Label, ...]]:
        """One field of a slide: every band, then their dark and their bright references."""
        film, labels = self.film(slide_seed, index, infected_share=infected_share)
        slide = SimulatedSlide.from_seed("thin", slide_seed)
        rng = np.random.default_rng([slide_seed, index, *b"camera"])
        count = len(self.bands)
        # The LEDs have drifted since the references were taken.
        drifts = np.random.default_rng([slide_seed, *b"drift"]).normal(1, 0.02, count).tolist()
        pixels = np.empty((3 * count, *self.shape), np.uint16)
        images = self.expose(film, range(count), slide, focus_error_um(slide))
        for band, electrons in enumerate(images):
            pixels[band] = self.read(electrons * drifts[band], rng)
        pixels[count:] = self.references
        lights = tuple(
            band.model_copy(update={"role": role, "exposure_ms": faults.exposure_ms})
            for role in ("sample", "dark", "bright")
            for band, faults in zip(self.bands, self.faults, strict=True)
        )
        return Capture(pixels, self.optics, lights, name=f"sim-{slide_seed}-{index}"), labels

    def _light(self, band: int) -> Map:
        faults, level = self.faults[band], REFERENCE_FILL * self.camera.full_well_electrons
        down, across = (
            np.exp(tilt * place - faults.vignetting * place**2 / 2)
            for size, tilt in zip(self.shape, (faults.tilt.imag, faults.tilt.real), strict=True)
            for place in [np.linspace(-1, 1, size, dtype=np.float32)]
        )
        return np.outer(level * down, across) * self._pixel_response

    @cached_property
    def _pixel_response(self) -> Map:
        rng = np.random.default_rng([self.seed, *b"sensor"])
        return rng.normal(1, 0.008, self.shape).astype(np.float32)


def focus_error_um(slide: SimulatedSlide) -> float:
    return slide.focus_error * 0.5 / OBJECTIVE_NA**2


def write_multispectral_folder(
    microscope: MultispectralMicroscope,
    out: Path,
    *,
    seed: int,
    slides: int,
    fields_per_slide: int,
    infected_share: float,
    on_progress: OnProgress,
) -> None:
    """One TIFF stack for each field. Folders with different seeds share no slide."""
    folder.require_empty(out)
    labelled = []
    for slide, index in np.ndindex(slides, fields_per_slide):
        slide_seed = seed * folder.MAX_SLIDES + slide
        capture, labels = microscope.field(slide_seed, index, infected_share=infected_share)
        slide_name = f"sim-unstained-{seed}-{slide + 1:02}"
        name = f"{slide_name}-field-{index + 1:02}.tif"
        folder.write_capture_file(capture, out / name)
        labelled.append((name, labels, slide_name))
        on_progress(Progress("simulating", len(labelled), slides * fields_per_slide))
    folder.write_labels(out, labelled)
    rows = [(each.role, each.mode, each.wavelength_nm, each.exposure_ms) for each in capture.lights]
    folder.write_csv(out / "frames.csv", "role,mode,wavelength_nm,exposure_ms", rows)


def _scene(film: Specimen, slope2: Map, light: Light, oxygen: float) -> Map:
    """Relative to the bright reference, before the lens."""
    layers, wavelength_nm = film.layers, light.wavelength_nm or 0
    oxy, deoxy, haemozoin = (
        absorption_per_um(name, wavelength_nm) for name in ("oxy", "deoxy", "haemozoin")
    )
    blueness = 500 / wavelength_nm
    passed = np.exp(
        layers["haemoglobin"] * -(oxygen * oxy + (1 - oxygen) * deoxy)
        - layers["haemozoin"] * haemozoin
        - layers["dirt"] * math.sqrt(blueness)
    )
    # Slopes refract light aside, and grains smaller than the wavelength scatter it.
    deflected = 0.06 * slope2 + (0.08 * layers["granules"] + 1.5 * layers["haemozoin"]) * blueness
    deflected /= 1 + deflected
    if light.mode == "transmission":
        return passed * (1 - deflected)
    if light.mode == "scattering":
        return passed * (STRAY_SHARE + 2 * deflected)
    # The top surface is a mirror where it is flat. The glass below is seen through the cell twice.
    return 0.5 / (1 + 0.5 * slope2) + 0.5 * passed * (passed + deflected)


def _blurred(scene: Map, pitch_um: float, light: Light, faults: Faults, focus_um: float) -> Map:
    """A Gaussian stands for the Airy disc and for defocus."""
    sigma_um = math.hypot(
        0.21 * (light.wavelength_nm or 0) / 1000 / OBJECTIVE_NA,
        (focus_um + faults.defocus_um) * OBJECTIVE_NA / 2,
    )
    spectrum = fft.rfft2(scene)
    for frequencies, shift_um in (
        (fft.fftfreq(scene.shape[0], pitch_um)[:, None], faults.shift_um.imag),
        (fft.rfftfreq(scene.shape[1], pitch_um), faults.shift_um.real),
    ):
        damping = np.exp(-2 * (np.pi * sigma_um * frequencies) ** 2, dtype=np.float32)
        spectrum *= damping * unit_phasor(-2 * np.pi * shift_um * frequencies)
    return fft.irfft2(spectrum, scene.shape)
