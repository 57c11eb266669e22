"""A lens-free hologram of diluted blood, with the truth about it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.fft import next_fast_len

from hemolux.errors import InputError
from hemolux.fields import Label
from hemolux.optics.capture import Capture, Optics
from hemolux.optics.overview import block_means
from hemolux.optics.propagation import Sampling, Workspace
from hemolux.simulate import diluted_blood
from hemolux.simulate.diluted_blood import Blood, Map
from hemolux.simulate.field import MAX_FIELD_PIXELS
from hemolux.simulate.specimen import unit_phasor

# The wave is sampled finer than the sensor, so that reconstruction does not invert its own model.
OVERSAMPLING = 3
LAYER_UM = 10
PLATELET_BOX_UM = 4.5
ECLIPSE_RADIUS_UM = 5
BACKGROUND_COUNTS = 8000


@dataclass(frozen=True)
class Sensor:
    """The defaults are paper 001's. `distance_um` is from the middle of the channel."""

    pixel_size_um: float = 1.12
    wavelength_nm: float = 637
    medium_index: float = 1
    distance_um: float = 800
    dilution: float = 200
    channel_depth_um: float = 50
    # As a share of the background.
    noise: float = 0.02
    # The light lost from the middle to the corners.
    vignetting: float = 0.1

    @property
    def optics(self) -> Optics:
        """All but the distance, which is for autofocus to find."""
        return Optics(
            pixel_size_um=self.pixel_size_um,
            wavelength_nm=self.wavelength_nm,
            medium_index=self.medium_index,
            dilution=self.dilution,
            channel_depth_um=self.channel_depth_um,
            simulated=True,
        )


@dataclass(frozen=True)
class Walls:
    """A straight channel. Its middle lies `offset_um` from that of the field."""

    width_um: float = 1000
    offset_um: float = 0
    tilt_rad: float = 0
    path_um: float = 0.4

    def distance_outside_um(self, x_um: Map, y_um: Map) -> Map:
        across = y_um * math.cos(self.tilt_rad) - x_um * math.sin(self.tilt_rad)
        return np.asarray(np.abs(across - self.offset_um) - self.width_um / 2, np.float32)


@dataclass(frozen=True)
class SimulatedHologram:
    """Places are x + iy in pixels."""

    capture: Capture
    platelets: NDArray[np.complex128]
    red_cells: NDArray[np.complex128]

    @property
    def labels(self) -> tuple[Label, ...]:
        box = round(PLATELET_BOX_UM / (self.capture.optics.pixel_size_um or 1), 2)
        return tuple(
            Label("platelet", at.real, at.imag, box, box) for at in self.platelets.round(2).tolist()
        )


def simulate_hologram(
    sensor: Sensor,
    blood: Blood,
    *,
    seed: int,
    size_px: int | tuple[int, int] = 1024,
    walls: Walls | None = None,
    unseen_px: int = 128,
    depth_share: float = 1,
    eclipsed_share: float = 0,
) -> SimulatedHologram:
    """The specimen repeats after `unseen_px` beyond the sensor, whose cells also send fringes in.

    Cells lie in `depth_share` of the channel's depth: at 0 they have settled into one plane.
    Beyond those that chance puts there, `eclipsed_share` of the platelets lie over a red cell.
    """
    shape = (size_px, size_px) if isinstance(size_px, int) else size_px
    if min(shape) < 32 or math.prod(shape) > MAX_FIELD_PIXELS:
        raise InputError(
            f"A simulated hologram has 32 pixels a side to {MAX_FIELD_PIXELS:,} in all."
        )
    rng = np.random.default_rng([seed, *b"hologram"])
    pitch_um = sensor.pixel_size_um / OVERSAMPLING
    rows, columns = (
        OVERSAMPLING * (next_fast_len(side + unseen_px) if unseen_px else side) for side in shape
    )
    middle_um = complex(shape[1], shape[0]) * sensor.pixel_size_um / 2
    blood_ul = rows * columns * pitch_um**2 * sensor.channel_depth_um / 1e9 / sensor.dilution

    kinds = []
    for per_ul, draw in (
        (blood.platelets_per_ul, diluted_blood.platelet_path),
        (blood.red_cells_per_ul, diluted_blood.red_cell_path),
        (diluted_blood.WHITE_CELLS_PER_UL, diluted_blood.white_cell_path),
    ):
        count = rng.poisson(per_ul * blood_ul)
        places = rng.integers(columns, size=count) + 1j * rng.integers(rows, size=count)
        if walls:
            from_middle = places * pitch_um - middle_um
            places = places[walls.distance_outside_um(from_middle.real, from_middle.imag) < -3]
        shapes = [draw(blood, pitch_um, rng) for _ in range(min(len(places), diluted_blood.SHAPES))]
        kinds.append((places, shapes))
    (platelets_at, _), (red_cells_at, _), _ = kinds
    if moved := min(round(eclipsed_share * len(platelets_at)), len(red_cells_at)):
        offsets = np.sqrt(rng.random(moved)) * np.exp(2j * math.pi * rng.random(moved))
        at = rng.choice(red_cells_at, moved) + (offsets * ECLIPSE_RADIUS_UM / pitch_um).round()
        platelets_at[:moved] = at.real % columns + 1j * (at.imag % rows)

    depth_um = depth_share * sensor.channel_depth_um
    layers = max(math.ceil(depth_um / LAYER_UM), 1)
    sampling = Sampling.of(pitch_um, sensor.wavelength_nm, sensor.medium_index)
    workspace = Workspace((rows, columns), sampling)
    workspace.wave[:] = 1
    wavenumber = 2000 * math.pi / sensor.wavelength_nm
    for layer in range(layers):
        for places, shapes in kinds:
            plates = [unit_phasor(wavenumber * path) for path in shapes]
            for place in places[layer::layers].tolist():
                plate = np.rot90(plates[rng.integers(len(plates))], int(rng.integers(4)))
                _multiply_at(workspace.wave, plate, int(place.imag), int(place.real))
        if walls and layer == layers // 2:
            _add_walls(workspace.wave, walls, pitch_um, middle_um, wavenumber)
        is_last = layer == layers - 1
        spacing_um = depth_um / layers
        workspace.propagate(
            sensor.distance_um - (depth_um - spacing_um) / 2 if is_last else spacing_um
        )

    seen = workspace.wave[: OVERSAMPLING * shape[0], : OVERSAMPLING * shape[1]]
    counts = _recorded(block_means(np.abs(seen) ** 2, OVERSAMPLING), sensor, rng)
    platelets, red_cells = ((places + 0.5 + 0.5j) / OVERSAMPLING for places, _ in kinds[:2])
    return SimulatedHologram(
        Capture(counts[None], sensor.optics, name="simulated hologram"),
        *(at[(at.real < shape[1]) & (at.imag < shape[0])] for at in (platelets, red_cells)),
    )


def _multiply_at(
    wave: NDArray[np.complex64], plate: NDArray[np.complex64], row: int, column: int
) -> None:
    steps = np.arange(len(plate)) - len(plate) // 2
    wave[((row + steps) % wave.shape[0])[:, None], (column + steps) % wave.shape[1]] *= plate


def _add_walls(
    wave: NDArray[np.complex64],
    walls: Walls,
    pitch_um: float,
    middle_um: complex,
    wavenumber: float,
) -> None:
    """A rough face that scatters most light away, and then material of another index."""
    y, x = (np.arange(side, dtype=np.float32) * pitch_um for side in wave.shape)
    outside_um = walls.distance_outside_um(x - middle_um.real, y[:, None] - middle_um.imag)
    wave *= unit_phasor(wavenumber * walls.path_um * np.clip(outside_um / 3, 0, 1))
    wave *= np.clip(np.abs(outside_um - 2) / 3, 0.3, 1)


def _recorded(intensity: Map, sensor: Sensor, rng: np.random.Generator) -> NDArray[np.uint16]:
    y, x = (np.linspace(-1, 1, side, dtype=np.float32) for side in intensity.shape)
    intensity *= 1 - sensor.vignetting / 2 * (x**2 + y[:, None] ** 2)
    intensity += sensor.noise * rng.standard_normal(intensity.shape, dtype=np.float32)
    return np.rint(intensity * BACKGROUND_COUNTS).clip(0, 65535).astype(np.uint16)
