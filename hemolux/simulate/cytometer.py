"""Beads that cross a pinhole's beam in a channel, seen by a bare sensor (paper 003).

The sensor lies in each bead's far field, so a bead adds one spherical wave to the beam, with the
amplitude that anomalous diffraction gives it. Lengths are in µm.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import j0, j1

WAVELENGTH_UM = 0.6328
WAVENUMBER = 2 * math.pi / WAVELENGTH_UM
PINHOLE_UM = 25
PINHOLE_TO_CHANNEL_UM = 5_000
CHANNEL_TO_SENSOR_UM = 50_000
CHANNEL_UM = 100
INDEX_STEP = 1.48 - 1.333
FLOW_ML_PER_S = 0.2 / 60
SPEED_UM_PER_S = FLOW_ML_PER_S * 1e12 / CHANNEL_UM**2
EXPOSURE_S = 29e-6
# Farther from the beam's axis than this, a bead is in the dark.
REACH_UM = 450

SENSOR_SHAPE = (508, 632)
SENSOR_PIXEL_UM = 4.8
PEAK_ELECTRONS = 6_000
READ_NOISE_ELECTRONS = 10
PEAK_COUNTS = 30_000
FLICKER = 0.001
# A reflection between the channel's walls, as a share of the beam's amplitude.
STRAY_AMPLITUDE = 0.1
# The grating's first orders miss the sensor. What arrives is dimmed, with four faint copies.
GRATING_ORDERS = ((0.55, 0), (0.15, 700), (0.15, -700), (0.15, 700j), (0.15, -700j))

_RADII = (np.arange(64) + 0.5) / 64
_ANGLES = np.linspace(0, 24, 97)
_HANKEL = 2 * j0(np.outer(_ANGLES, _RADII)) * _RADII / len(_RADII)
_BLUR_STEPS = np.array([-1, 0, 1]) / 3
_BATCH_PIXELS = 1 << 20

Frames = NDArray[np.uint16]


@dataclass(frozen=True)
class Beads:
    """A suspension with the paper's solid fraction, so that larger beads are fewer."""

    diameter_um: float
    solid_fraction: float = 3.1e-5

    @property
    def name(self) -> str:
        return f"bead_{self.diameter_um:g}um"

    @property
    def per_second(self) -> float:
        return self.solid_fraction * 1e12 / (math.pi / 6 * self.diameter_um**3) * FLOW_ML_PER_S


@dataclass(frozen=True)
class Conditions:
    """What drifts. Offsets are x + iy."""

    power: float
    sensor_offset_um: complex
    channel_offset_um: float
    stray_phase_rad: float


class Cytometer:
    """`seed` fixes the drift. `binning` is how many of the sensor's pixels make one, each way."""

    def __init__(
        self, *, seed: int = 0, binning: int = 20, grating: bool = False, drift: float = 1
    ) -> None:
        self.shape = (-(-SENSOR_SHAPE[0] // binning), -(-SENSOR_SHAPE[1] // binning))
        self._binning, self._drift = binning, drift
        self._samples = -(-binning // 10)
        pitch_um = SENSOR_PIXEL_UM * binning / self._samples
        y, x = (
            (np.arange(side * self._samples) - (side * self._samples - 1) / 2) * pitch_um
            for side in self.shape
        )
        self._places = (x + 1j * y[:, None]).astype(np.complex64)
        self._orders = GRATING_ORDERS if grating else ((1.0, 0),)
        rng = np.random.default_rng([seed, *b"drift"])
        self._periods_s = rng.uniform(1800, 14_400, (5, 4))
        self._phases = rng.uniform(0, 2 * math.pi, (5, 4))

    def conditions_at(self, time_s: float) -> Conditions:
        """Each wanders over half an hour to four hours."""
        waves = np.sin(2 * math.pi * time_s / self._periods_s + self._phases)
        power, x, y, across, phase = (self._drift * waves.sum(axis=1) / math.sqrt(2)).tolist()
        return Conditions(math.exp(0.03 * power), 40 * complex(x, y), 5 * across, 1.5 * phase)

    def record(
        self, beads: Beads, frames: int, start: Conditions, end: Conditions, seed: list[int]
    ) -> Iterator[Frames]:
        """Frames × rows × columns, in batches. No bead is slow enough to show in two frames."""
        rng = np.random.default_rng(seed)
        beams = [self._beam(conditions) for conditions in (start, end)]
        first, last = (self._binned(np.abs(beam) ** 2) for beam in beams)
        batch = max(_BATCH_PIXELS // first.size, 1)
        for done in range(0, frames, batch):
            shares = (np.arange(done, min(done + batch, frames)) / frames).astype(np.float32)
            light = first + shares[:, None, None] * (last - first)
            arrivals = rng.poisson(beads.per_second * 2 * REACH_UM / SPEED_UM_PER_S, len(shares))
            for frame in np.flatnonzero(arrivals):
                nearer = round(float(shares[frame]))
                conditions, beam = (start, end)[nearer], beams[nearer]
                wave = sum(self._bead(beads, conditions, rng) for _ in range(arrivals[frame]))
                exposed = (np.abs(beam + wave) ** 2).mean(axis=0)
                light[frame] += self._binned(exposed) - (first, last)[nearer]
            yield self._read_out(light, rng)

    def _beam(self, conditions: Conditions) -> NDArray[np.complex64]:
        """On the sensor, relative to the spherical wave from the pinhole."""
        beam = np.zeros(self._places.shape, np.complex64)
        for amplitude, shift_um in self._orders:
            places = self._places - conditions.sensor_offset_um - shift_um
            stray_rad = places.real / 260 + places.imag / 410 + conditions.stray_phase_rad
            envelope = _airy(np.abs(places) / (PINHOLE_TO_CHANNEL_UM + CHANNEL_TO_SENSOR_UM))
            beam += amplitude * envelope * (1 + STRAY_AMPLITUDE * np.exp(1j * stray_rad))
        return beam * np.float32(math.sqrt(conditions.power))

    def _bead(
        self, beads: Beads, conditions: Conditions, rng: np.random.Generator
    ) -> NDArray[np.complex64]:
        """The wave of one bead at three moments of the exposure."""
        radius = beads.diameter_um / 2 * (1 + 0.033 * rng.standard_normal())
        across, depth = rng.uniform(-1, 1, 2) * (CHANNEL_UM / 2 - radius)
        along = rng.uniform(-REACH_UM, REACH_UM) + _BLUR_STEPS * SPEED_UM_PER_S * EXPOSURE_S
        path = along + 1j * (across + conditions.channel_offset_um)
        before, after = PINHOLE_TO_CHANNEL_UM + depth, CHANNEL_TO_SENSOR_UM - depth
        magnification = (before + after) / before
        delay_rad = 2 * WAVENUMBER * radius * INDEX_STEP * np.sqrt(1 - _RADII**2)
        scattered = math.pi * radius**2 * (_HANKEL @ (np.exp(1j * delay_rad) - 1))
        lit = _airy(np.abs(path) / before) * magnification * math.sqrt(conditions.power)
        wave = np.zeros((len(path), *self._places.shape), np.complex64)
        for amplitude, shift_um in self._orders:
            shadows = magnification * path + conditions.sensor_offset_um + shift_um
            distances = np.abs(self._places - shadows.astype(np.complex64)[:, None, None])
            phase = distances**2 * np.float32(WAVENUMBER / (2 * after * magnification))
            envelope = np.interp(distances * (WAVENUMBER * radius / after), _ANGLES, scattered)
            wave += amplitude * envelope * (np.cos(phase) + 1j * np.sin(phase))
        return wave * (lit / (1j * WAVELENGTH_UM * after)).astype(np.complex64)[:, None, None]

    def _binned(self, fine: NDArray[np.floating]) -> NDArray[np.float32]:
        steps = range(self._samples)
        parts = [fine[y :: self._samples, x :: self._samples] for y in steps for x in steps]
        return np.mean(parts, axis=0, dtype=np.float32)

    def _read_out(self, light: NDArray[np.float32], rng: np.random.Generator) -> Frames:
        flicker = 1 + FLICKER * rng.standard_normal((len(light), 1, 1), np.float32)
        electrons = light.clip(min=0) * flicker * PEAK_ELECTRONS
        spread = np.sqrt(electrons + READ_NOISE_ELECTRONS**2) / self._binning
        electrons += spread * rng.standard_normal(light.shape, np.float32)
        return np.rint(electrons * (PEAK_COUNTS / PEAK_ELECTRONS)).clip(0, 65535).astype(np.uint16)


def _airy(angles_rad: NDArray[np.floating]) -> NDArray[np.floating]:
    u = np.maximum(WAVENUMBER * PINHOLE_UM / 2 * angles_rad, 1e-6)
    return np.asarray(2 * j1(u) / u)
