"""From bands to a normalised, registered field with its red cells."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from hemolux.assays.malaria.thin_classifier import measured_diameter_px
from hemolux.assays.spectral.alignment import band_shifts_px
from hemolux.assays.spectral.frames import (
    ADVICE,
    Band,
    FrameError,
    Signal,
    read_signal,
    require_references,
)
from hemolux.detect.cells import Cells, find_cells
from hemolux.detect.graphs import in_parallel
from hemolux.detect.quality import fault
from hemolux.detect.view import Planes, View
from hemolux.errors import UnsuitableError
from hemolux.optics.bands import MODES, band_name, clearest_band
from hemolux.optics.capture import Capture, Light
from hemolux.optics.registration import register
from hemolux.progress import OnProgress, Progress, ignore_progress

# The paper's pixels, binned by three. Its objective resolves 0.67 µm at best.
WORKING_PIXEL_UM = 0.44
CELL_PX = 7.6 / WORKING_PIXEL_UM
MIN_SCALE = 0.7
MAX_WORKING_VALUES = 1 << 28
MIN_CELLS = 5
# A cell that the field's edge cuts may hide its parasite outside.
EDGE_CELLS = 0.45
# Pixels this many cell widths from every centre are clear of cells and of their blur.
CLEAR_CELLS = 0.75
MIN_CLEAR_SHARE = 0.03
GRID_POINTS = 64


@dataclass(frozen=True)
class SpectralField:
    """`planes` are relative to their bright references, whose `levels` are in counts.

    Planes and cells are in working pixels, each of which is `scale` pixels of the capture.
    Every band has been moved onto the `anchor`.
    """

    planes: Planes
    lights: tuple[Light, ...]
    levels: NDArray[np.float64]
    cells: Cells
    anchor: int
    shifts_px: NDArray[np.int_]
    scale: float

    def squares(self, side_px: int, which: slice | NDArray[np.intp]) -> Planes:
        """Cells × bands × side × side. Beyond the field, its edge is repeated."""
        steps = np.arange(side_px) - side_px // 2
        rows, columns = (
            (np.round(centres[which]).astype(int)[:, None] + steps).clip(0, size - 1)
            for centres, size in zip(
                (self.cells.y, self.cells.x), self.planes.shape[1:], strict=True
            )
        )
        pixels = rows[:, :, None] * self.planes.shape[2] + columns[:, None]
        return self.planes.reshape(len(self.planes), -1).take(pixels, axis=1).swapaxes(0, 1)


def read_signals(
    capture: Capture, bands: Sequence[Band], on_progress: OnProgress = ignore_progress
) -> tuple[list[Signal], float]:
    """At the working scale, with that scale."""
    if not bands:
        raise UnsuitableError("bands", "The field holds only references. Add its sample frames.")
    for band in bands:
        require_references(capture, band)
    scale = _working_scale(capture, bands)
    if min(capture.height, capture.width) < 4 * CELL_PX * scale:
        raise UnsuitableError("size", "The image is too small for a field. Is it one cell?")
    if len(bands) * capture.height * capture.width / scale**2 > MAX_WORKING_VALUES:
        raise UnsuitableError("size", "The field is too large. Cut it into smaller fields.")
    signals = []
    for signal in in_parallel(lambda band: read_signal(capture, band, scale), bands):
        signals.append(signal)
        on_progress(Progress("Reading bands", len(signals), len(bands)))
    return signals, scale


def normalised(signals: Sequence[Signal], scale: float) -> SpectralField:
    """(sample − dark) / (bright − dark), then over the virtual bright unless in scattering."""
    planes = np.empty((len(signals), *signals[0].sample.shape), np.float32)
    levels = np.empty(len(signals))
    for index, signal in enumerate(signals):
        bright = signal.sample if signal.bright is None else signal.bright
        levels[index] = np.quantile(bright[::8, ::8], 0.75)
        if levels[index] <= 0:
            raise FrameError("unlit", band_name(signal.light))
        np.divide(
            signal.sample, levels[index] if signal.bright is None else bright, out=planes[index]
        )
    lights = tuple(signal.light for signal in signals)
    anchor = _anchor(planes, lights)
    shifts_px = band_shifts_px(planes, anchor)
    register(planes, [tuple(shift) for shift in shifts_px.tolist()])

    cells = find_cells(planes[anchor, None], diameter_px=CELL_PX)
    height, width = planes.shape[1:]
    to_edge = np.min([cells.x, cells.y, width - cells.x, height - cells.y], axis=0)
    whole = cells[to_edge >= EDGE_CELLS * CELL_PX]
    if len(whole) < MIN_CELLS:
        raise UnsuitableError(
            "cells",
            "No red cells were found. Check the film type, the focus and the magnification.",
        )
    _divide_by_virtual_bright(planes, lights, cells, anchor)
    return SpectralField(planes, lights, levels, whole, anchor, shifts_px, scale)


def _divide_by_virtual_bright(
    planes: Planes, lights: Sequence[Light], cells: Cells, anchor: int
) -> None:
    """A surface of degree two, fitted to cell-free pixels. All bands share one solution."""
    height, width = planes.shape[1:]
    rows, columns = (
        axis.ravel()
        for axis in np.meshgrid(
            *(np.linspace(0, size - 1, GRID_POINTS).astype(int) for size in (height, width))
        )
    )
    distances, _ = KDTree(np.c_[cells.x, cells.y]).query(np.c_[columns, rows])
    is_clear = distances > CLEAR_CELLS * CELL_PX
    if is_clear.mean() < MIN_CLEAR_SHARE:
        raise fault("crowded")
    rows, columns = rows[is_clear], columns[is_clear]
    down, across = (
        np.vander(np.linspace(-1, 1, size, dtype=np.float32), 3, increasing=True)
        for size in (height, width)
    )
    powers = np.array([(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (2, 0)]).T
    terms = down[rows][:, powers[0]] * across[columns][:, powers[1]]
    values = planes[:, rows, columns].T
    # Platelets, debris and cells that were not found are left out in turn.
    errors = values[:, anchor] - np.median(values[:, anchor])
    for _ in range(3):
        is_plain = np.abs(errors) <= 4 * np.median(np.abs(errors))
        fits = np.linalg.lstsq(terms[is_plain], values[is_plain])[0]
        errors = values[:, anchor] - terms @ fits[:, anchor]
    coefficients = np.zeros((3, 3), np.float32)
    for plane, light, fit, clear in zip(planes, lights, fits.T, values.T, strict=True):
        if light.mode != "scattering":
            coefficients[powers[0], powers[1]] = fit
            surface = down @ coefficients @ across.T
            if surface.min() <= 3 * np.median(np.abs(clear - terms @ fit)):
                raise FrameError("unlit", band_name(light))
            plane /= surface


def _anchor(planes: Planes, lights: Sequence[Light]) -> int:
    """The band that viewers show or, among mixed exposures, that mode's most contrasty."""
    if all(light.wavelength_nm for light in lights):
        return clearest_band(lights)
    contrasts = planes[:, ::4, ::4].std(axis=(1, 2))
    return min(range(len(lights)), key=lambda n: (MODES.index(lights[n].mode), -contrasts[n]))


def _working_scale(capture: Capture, bands: Sequence[Band]) -> float:
    """With no pixel size stated, the red cells are the ruler."""
    if capture.optics.pixel_size_um:
        scale = WORKING_PIXEL_UM / capture.optics.pixel_size_um
    else:
        frame = bands[clearest_band([band.light for band in bands])].frame
        scale = measured_diameter_px(View(capture.read(slice(frame, frame + 1)))) / CELL_PX
    if scale < MIN_SCALE:
        raise UnsuitableError("scale", ADVICE["scale"])
    return max(round(scale), 1) if abs(scale - round(scale)) < 0.04 * scale else scale
