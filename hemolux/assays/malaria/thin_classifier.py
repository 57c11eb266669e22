"""A thin-film model at work: red cells are found, cut out and classified."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat
from scipy.spatial import KDTree
from scipy.special import expit

from hemolux.assays.malaria.cut_outs import (
    MAX_CUT_OUT_PX,
    centred_square,
    fill_outside,
    on_plain_ground,
)
from hemolux.detect.appearance import CELL_OCTAVES, Appearance, Traits, describe_cells
from hemolux.detect.background import require_detail, require_finite, require_light, survey
from hemolux.detect.cells import cell_masks, estimate_cell_diameter_px, find_cells
from hemolux.detect.graphs import in_parallel, run_graph
from hemolux.detect.imaging import MAX_ENLARGEMENT, Imaging
from hemolux.detect.quality import (
    Quality,
    QualityLimits,
    fault,
    measure_quality,
    noting,
    require_exposure,
)
from hemolux.detect.scan import PEAK, Peaks, Tile, findings_of, suppress_neighbours, tiles_of
from hemolux.detect.view import Planes, View
from hemolux.errors import UnsuitableError
from hemolux.fields import Finding
from hemolux.formats.model_file import Model
from hemolux.optics.capture import Capture
from hemolux.optics.pattern import Pattern
from hemolux.progress import OnProgress, Progress, ignore_progress

UNINFECTED = "uninfected"
GRAPH_NAME = "classifier"

TILE_PX = 1100
OVERLAP_CELLS = 3
MAX_CUT_OUT_CELLS = 4
BATCH = 32
DESCRIBED_CELLS = 64
ESTIMATE_PX = 1280
# In a field, cells that a first look puts above this logit are also seen turned.
DOUBT_LOGIT = -1.5
# For photographs, where training saw no whole field. Rings fade at a blur of 1/20 of a cell.
MAX_BLUR_CELLS = 0.046
MIN_CONTRAST = 0.18
# Cells whose usual neighbour is nearer than this many widths lie on top of one another.
MIN_SPACING_CELLS = 0.8
MIN_CROWD = 20


class ThinParameters(BaseModel):
    """The network sees squares of `side_px`, in which a cell spans `cell_px`.

    `is_masked` says that the training cells were cut out on black. `logit_offset` moves the
    threshold chosen on validation data to a score of one half.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    imaging: Imaging
    side_px: int = Field(ge=8, le=256)
    cell_px: PositiveFloat
    from_cut_outs: bool
    is_masked: bool
    logit_offset: float = 0
    appearance: Appearance | None = None
    quality: QualityLimits | None = None


@dataclass(frozen=True)
class CellScan:
    """Every cell, in working pixels. Its score is for infection, and its class the likeliest."""

    cells: Peaks
    traits: Traits | None


@dataclass(frozen=True)
class ThinClassifier:
    """`classes` are `uninfected`, then `infected` or the stages."""

    parameters: ThinParameters
    classes: list[str]
    graph: bytes
    pattern: Pattern | None

    @classmethod
    def of(cls, model: Model) -> "ThinClassifier":
        manifest = model.manifest
        parameters = model.parameters(ThinParameters)
        return cls(parameters, manifest.classes, model.graph(GRAPH_NAME), manifest.pattern)

    def view(self, capture: Capture, *, noise: np.random.Generator | None = None) -> View:
        """Red cells are all of a size, so in a photograph they are the ruler."""
        view = self.parameters.imaging.view(capture, self.pattern, noise=noise)
        if self.pattern:
            return view
        return replace(view, scale=field_scale(view, self.parameters.cell_px))

    def scan(self, view: View, on_progress: OnProgress = ignore_progress) -> CellScan:
        cell_px = self.parameters.cell_px
        if self.pattern and self.parameters.from_cut_outs:
            cell_px = measured_diameter_px(view) / view.scale
        if min(view.height, view.width) < 2 * cell_px:
            raise UnsuitableError("size", "The image is too small for a field. Is it one cell?")
        tiles = [tile for row in tiles_of(view, TILE_PX) for tile in row]
        found, samples = [], []
        for cells, sample in in_parallel(lambda tile: self._scan_tile(view, tile, cell_px), tiles):
            found.append(cells)
            samples.append(sample)
            on_progress(Progress("Classifying cells", len(found), len(tiles)))
        cells = np.concatenate(found)
        if len(tiles) > 1:
            cells = suppress_neighbours(cells, 0.3 * cell_px, by_class=False)
        cells = cells[np.argsort(-cells["score"], kind="stable")]
        is_colour = self.parameters.imaging.is_colour
        traits = (
            describe_cells(np.concatenate(samples), is_colour=is_colour) if len(cells) else None
        )
        return CellScan(cells, traits)

    def checked_cells(
        self, view: View, on_progress: OnProgress = ignore_progress
    ) -> tuple[Peaks, Quality]:
        """Raises `UnsuitableError` unless the field has cells like the training cells."""
        parameters, quality = self.parameters, measure_quality(view, survey(view))
        with noting(quality.as_dict()):
            require_exposure(view, quality)
            scan = self.scan(view, on_progress)
            if scan.traits is None:
                raise _no_cells()
            if parameters.quality:
                parameters.quality.check(quality)
            elif view.is_photograph:
                min_focus = 1 / (MAX_BLUR_CELLS * parameters.cell_px)
                QualityLimits(min_focus=min_focus, min_contrast=MIN_CONTRAST).check(quality)
            if _is_crowded(scan.cells):
                raise fault("crowded")
            if parameters.appearance:
                parameters.appearance.check(scan.traits, octaves=CELL_OCTAVES)
        return scan.cells, quality

    def cut_out(self, capture: Capture, *, noise: np.random.Generator | None = None) -> Planes:
        imaging, side_px = self.parameters.imaging, self.parameters.side_px
        view = imaging.view(capture, self.pattern, noise=noise)
        longest_px = max(
            MAX_CUT_OUT_CELLS * self.parameters.cell_px * view.scale,
            0 if self.pattern else MAX_CUT_OUT_PX,
        )
        if max(capture.height, capture.width) > longest_px:
            raise UnsuitableError("size", "The image is too large for one cell. Is it a field?")
        square = square_of_cut_out(view, self.parameters, side_px=side_px)
        if imaging.is_photograph:
            require_detail(square)
        return square

    def classify(
        self, squares: Planes, *, doubt_logit: float = -np.inf
    ) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """Each cell's score for infection, and the index of its class should it be infected."""
        outputs = self._outputs(squares)
        doubted = np.flatnonzero(outputs[:, 0] + self.parameters.logit_offset > doubt_logit)
        if self.parameters.imaging.is_photograph:
            for start in range(0, len(doubted), BATCH):
                part = doubted[start : start + BATCH]
                turned = (np.rot90(squares[part], turns, axes=(2, 3)) for turns in (1, 2, 3))
                outputs[part] = sum(map(self._outputs, turned), outputs[part]) / 4
        scores = expit(outputs[:, 0].astype(np.float64) + self.parameters.logit_offset)
        return scores, 1 + outputs[:, 1:].argmax(axis=1)

    def findings(self, cells: Peaks, scale: float) -> list[Finding]:
        """A cell's score becomes the confidence that it is, or is not, infected."""
        called = cells.copy()
        is_healthy = cells["score"] < 0.5
        called["class"][is_healthy] = self.classes.index(UNINFECTED)
        called["score"][is_healthy] = 1 - cells["score"][is_healthy]
        return findings_of(called, self.classes, scale)

    def _outputs(self, squares: Planes) -> Planes:
        outputs = np.empty((len(squares), len(self.classes)), np.float32)
        for start in range(0, len(squares), BATCH):
            batch = np.ascontiguousarray(squares[start : start + BATCH])
            outputs[start : start + BATCH] = run_graph(self.graph, batch)[..., 0, 0]
        return outputs

    def _scan_tile(self, view: View, tile: Tile, cell_px: float) -> tuple[Peaks, Planes]:
        side_px, overlap_px = self.parameters.side_px, round(OVERLAP_CELLS * cell_px)
        top, left = max(tile.top - overlap_px, 0), max(tile.left - overlap_px, 0)
        bottom = min(tile.top + tile.height + overlap_px, view.height)
        right = min(tile.left + tile.width + overlap_px, view.width)
        region = view.read(top, left, bottom - top, right - left)
        require_finite(region)
        cells = find_cells(region, diameter_px=cell_px)
        # Two tiles may place a cell on different sides of their seam, so both keep it.
        slack_px = 0.15 * cell_px
        cells = cells[
            (np.abs(left + cells.x - tile.left - tile.width / 2) < tile.width / 2 + slack_px)
            & (np.abs(top + cells.y - tile.top - tile.height / 2) < tile.height / 2 + slack_px)
        ]
        padded = np.pad(region, ((0, 0), *[(side_px // 2,) * 2] * 2), mode="reflect")
        windows = sliding_window_view(padded, (side_px, side_px), axis=(1, 2))
        rows, columns = np.round([cells.y, cells.x]).astype(int)
        squares = windows.transpose(1, 2, 0, 3, 4)[rows, columns]
        if self.parameters.is_masked:
            fill_outside(squares, cell_masks(cells, side_px=side_px, size=side_px))

        found = np.empty(len(cells), PEAK)
        found["x"], found["y"] = left + cells.x, top + cells.y
        found["width"], found["height"] = cells.width, cells.height
        found["score"], found["class"] = self.classify(squares, doubt_logit=DOUBT_LOGIT)
        return found, squares[:: max(len(squares) // DESCRIBED_CELLS, 1)].copy()


def measured_diameter_px(view: View) -> float:
    """The red cells' diameter, in the pixels of the view's source."""
    whole = replace(view, scale=1)
    height, width = min(whole.height, ESTIMATE_PX), min(whole.width, ESTIMATE_PX)
    middle = whole.read((whole.height - height) // 2, (whole.width - width) // 2, height, width)
    require_finite(middle)
    diameter_px = estimate_cell_diameter_px(middle)
    if diameter_px is None:
        raise _no_cells()
    return diameter_px


def field_scale(view: View, cell_px: float) -> float:
    diameter_px = measured_diameter_px(view)
    if diameter_px < cell_px / MAX_ENLARGEMENT:
        raise UnsuitableError(
            "scale",
            f"Red cells are {diameter_px:.0f} pixels wide, and the model needs "
            f"{cell_px / MAX_ENLARGEMENT:.0f} or more. Use a higher magnification.",
        )
    return diameter_px / cell_px


def square_of_cut_out(view: View, parameters: ThinParameters, *, side_px: int) -> Planes:
    """A photographed cell is brought to the usual size. Exposures keep their own scale."""
    if min(view.source.shape[1:]) < 8:
        raise UnsuitableError("size", "The cut-out is too small to judge.")
    if parameters.imaging.budget is None:
        pixels = on_plain_ground(view.source)
        view = View(pixels, np.sqrt(pixels[0].size) / parameters.cell_px)
    square = centred_square(view, side_px, is_masked=parameters.is_masked)
    require_finite(square)
    require_light(square.mean(axis=(1, 2)))
    return square


def _is_crowded(cells: Peaks) -> bool:
    if len(cells) < MIN_CROWD:
        return False
    places = np.column_stack([cells["x"], cells["y"]])
    distances, _ = KDTree(places).query(places, [2])
    return bool(np.median(distances) < MIN_SPACING_CELLS * np.median(cells["width"]))


def _no_cells() -> UnsuitableError:
    return UnsuitableError(
        "cells", "No red cells were found. Check the film type, the focus and the magnification."
    )
