"""A specimen as maps of optical path and stain, and the small patches that are drawn onto it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from hemolux.simulate.stains import ABSORPTION_BANDS, log_transmission

Map = NDArray[np.floating]

# `path_um` is optical path in excess of the mountant's; `dust` is opacity in the dust's own plane.
LAYERS = ("path_um", *ABSORPTION_BANDS, "dust")
# Edges rise over this distance. It spans two samples, so shapes don't alias on the grid.
EDGE_UM = 0.36


def soft_step(inside_um: Map) -> Map:
    """From 0 outside a shape to 1 inside, given the signed distance from its edge."""
    rise = np.clip(inside_um / EDGE_UM + 0.5, 0, 1)
    return rise * rise * (3 - 2 * rise)


class Patch:
    """The surroundings of one object. `u` and `v` are µm from its centre, along its own axes."""

    def __init__(
        self, x_um: float, y_um: float, *, reach_um: float, angle: float, pitch_um: float
    ) -> None:
        half = math.ceil((reach_um + EDGE_UM) / pitch_um)
        self.rows = np.arange(-half, half + 1) + int(y_um / pitch_um)
        self.columns = np.arange(-half, half + 1) + int(x_um / pitch_um)
        x = ((self.columns + 0.5) * pitch_um - x_um).astype(np.float32)[None, :]
        y = ((self.rows + 0.5) * pitch_um - y_um).astype(np.float32)[:, None]
        self.u = x * math.cos(angle) + y * math.sin(angle)
        self.v = y * math.cos(angle) - x * math.sin(angle)
        self.layers: dict[str, Map] = {}

    def disc(self, radius_um: float, at: complex = 0, *, aspect: float = 1) -> Map:
        """A disc centred on `at` = u + iv, or an ellipse of the same area."""
        stretch = math.sqrt(aspect)
        distance = np.hypot((self.u - at.real) / stretch, (self.v - at.imag) * stretch)
        return soft_step(radius_um - distance)

    def grains(
        self,
        rng: np.random.Generator,
        count: int,
        *,
        radius_um: float,
        within_um: float,
        at: complex = 0,
    ) -> Map:
        """Discs of about `radius_um` strewn round `at`. Where they overlap they merge."""
        discs = [
            self.disc(radius_um * rng.uniform(0.7, 1.3), at + point_within(rng, within_um))
            for _ in range(count)
        ]
        return np.max(discs, axis=0)

    def add(self, shape: Map, **amounts: float) -> None:
        """Add `shape` times each amount to the layer of that name."""
        for name, amount in amounts.items():
            self.layers[name] = self.layers.get(name, 0) + shape * amount


def point_within(rng: np.random.Generator, radius_um: float) -> complex:
    """A point drawn evenly from a disc."""
    return complex(radius_um * np.sqrt(rng.random()) * np.exp(2j * np.pi * rng.random()))


@dataclass
class Specimen:
    """A film that repeats in both directions, as the Fourier transform takes it to."""

    layers: dict[str, Map]
    pitch_um: float

    @classmethod
    def blank(cls, shape: tuple[int, int], pitch_um: float) -> "Specimen":
        return cls({name: np.zeros(shape, np.float32) for name in LAYERS}, pitch_um)

    @property
    def shape(self) -> tuple[int, ...]:
        return next(iter(self.layers.values())).shape

    @property
    def size_um(self) -> NDArray[np.float64]:
        """Width and height."""
        return np.array(self.shape[::-1]) * self.pitch_um

    def count_for(self, rng: np.random.Generator, per_mm2: float) -> int:
        return int(rng.poisson(per_mm2 * self.size_um.prod() / 1e6))

    def patch(
        self,
        rng: np.random.Generator,
        reach_um: float,
        centre_um: NDArray[np.float64] | None = None,
    ) -> Patch:
        """An empty patch at a random angle and, unless a centre is given, a random place."""
        x_um, y_um = rng.random(2) * self.size_um if centre_um is None else centre_um
        angle = rng.uniform(0, 2 * np.pi)
        return Patch(x_um, y_um, reach_um=reach_um, angle=angle, pitch_um=self.pitch_um)

    def region(self, patch: Patch) -> tuple[NDArray[np.intp], ...]:
        """The index of a patch into any map of this specimen."""
        return np.ix_(patch.rows % self.shape[0], patch.columns % self.shape[1])

    def place(self, patch: Patch) -> None:
        region = self.region(patch)
        for name, amounts in patch.layers.items():
            self.layers[name][region] += amounts

    def texture(self, rng: np.random.Generator, grain_um: float) -> Map:
        """Smooth noise of zero mean and unit variance: white noise blurred by `grain_um`."""
        along_y, along_x = (
            np.exp(-2 * (np.pi * grain_um * fft.fftfreq(n, self.pitch_um)) ** 2, dtype=np.float32)
            for n in self.shape
        )
        spectrum = fft.rfft2(rng.standard_normal(self.shape, dtype=np.float32))
        spectrum *= along_y[:, None] * along_x[: spectrum.shape[1]]
        return fft.irfft2(spectrum, self.shape) / np.sqrt(np.mean(along_y**2) * np.mean(along_x**2))

    def transmission(self, wavelength_nm: float) -> NDArray[np.complexfloating]:
        """The film's complex amplitude transmission."""
        exponent = self.layers["path_um"] * (2j * math.pi * 1000 / wavelength_nm)
        for absorber in ABSORPTION_BANDS:
            exponent += self.layers[absorber] * log_transmission(absorber, wavelength_nm)
        return np.exp(exponent.real) * unit_phasor(exponent.imag)


def unit_phasor(phase: NDArray[np.floating]) -> NDArray[np.complexfloating]:
    """exp(i·phase). NumPy vectorises float32 sines and cosines, but not the complex exponential."""
    single = phase.astype(np.float32, copy=False)
    return np.cos(single) + 1j * np.sin(single)
