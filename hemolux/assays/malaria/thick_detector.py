"""A thick-film model at work on one field."""

from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat
from scipy.special import expit

from hemolux.assays.interface import Analysis
from hemolux.clinical.films import PARASITE, WHITE_CELL
from hemolux.detect.appearance import MIN_SIDE_PX, Appearance, describe, octaves_of
from hemolux.detect.background import Survey, require_detail, require_light, survey
from hemolux.detect.graphs import run_graph
from hemolux.detect.imaging import Imaging
from hemolux.detect.quality import Quality, QualityLimits, measure_quality, noting, require_exposure
from hemolux.detect.scan import (
    Scan,
    Tile,
    findings_of,
    read_relative,
    scan_field,
    suppress_neighbours,
)
from hemolux.detect.view import View
from hemolux.detect.window import STRIDE_PX, Outputs, WindowNetwork
from hemolux.errors import UnsuitableError
from hemolux.formats.model_file import Model
from hemolux.optics.capture import Capture
from hemolux.optics.pattern import Pattern
from hemolux.progress import OnProgress, ignore_progress

GRAPH_NAME = "detector"
# In widths of a white cell.
WHITE_CELL_SPACING = 0.45


class ThickParameters(BaseModel):
    """`object_size_px` is a parasite's box in the training fields.

    A model trained on cut-outs has seen no whole field, and so has no `appearance`.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    imaging: Imaging
    object_size_px: PositiveFloat
    window_px: int = Field(ge=STRIDE_PX, le=256)
    appearance: Appearance | None = None
    quality: QualityLimits = QualityLimits()


@dataclass(frozen=True)
class ThickDetector:
    parameters: ThickParameters
    classes: list[str]
    graph: bytes
    pattern: Pattern | None

    @classmethod
    def of(cls, model: Model) -> "ThickDetector":
        manifest = model.manifest
        parameters = model.parameters(ThickParameters)
        return cls(parameters, manifest.classes, model.graph(GRAPH_NAME), manifest.pattern)

    @property
    def network(self) -> WindowNetwork:
        return WindowNetwork(
            self.graph,
            self.parameters.window_px,
            Outputs(len(self.classes)),
            is_isotropic=self.parameters.imaging.is_photograph,
        )

    def match_radius_px(self, capture: Capture) -> float:
        """Half a parasite's box, but no finer than the network can place one."""
        imaging = self.parameters.imaging
        radius_px = max(self.parameters.object_size_px / 2, STRIDE_PX * imaging.scale)
        return radius_px * imaging.enlargement(capture)

    def view(self, capture: Capture, *, noise: np.random.Generator | None = None) -> View:
        return self.parameters.imaging.view(capture, self.pattern, noise=noise)

    def checked_survey(self, view: View) -> tuple[Survey, Quality]:
        """Raises `UnsuitableError` unless the field is like the training fields."""
        appearance = self.parameters.appearance
        min_side_px = MIN_SIDE_PX if appearance else STRIDE_PX
        if min(view.height, view.width) < min_side_px:
            raise UnsuitableError(
                "size",
                "The image is too small to judge: "
                f"it needs {min_side_px * view.scale:.0f} pixels a side or more.",
            )
        field = survey(view)
        quality = measure_quality(view, field)
        with noting(quality.as_dict()):
            require_exposure(view, quality)
            if appearance:
                area_px = field.windows[0][0].size
                appearance.check(describe(view, field), octaves=octaves_of(view), area_px=area_px)
            else:
                require_detail(np.concatenate(field.windows, axis=1))
            self.parameters.quality.check(quality)
        return field, quality

    def scan(self, view: View, field: Survey, on_progress: OnProgress = ignore_progress) -> Scan:
        size_px = self.parameters.object_size_px / self.parameters.imaging.scale
        scan = scan_field(
            view,
            field.levels,
            self.network,
            separation_px=max(size_px / 2, STRIDE_PX),
            on_progress=on_progress,
        )
        is_white = np.array(self.classes)[scan.peaks["class"]] == WHITE_CELL
        if not is_white.any():
            return scan
        # Each lobe of a nucleus can give a peak, which would dilute the parasites' density.
        white = scan.peaks[is_white]
        white = suppress_neighbours(white, WHITE_CELL_SPACING * np.median(white["width"]))
        peaks = np.concatenate([scan.peaks[~is_white], white])
        return Scan(peaks[np.argsort(-peaks["score"], kind="stable")], scan.lit_share)

    def analyse(
        self, view: View, *, min_score: float, on_progress: OnProgress = ignore_progress
    ) -> Analysis:
        field, quality = self.checked_survey(view)
        scan = self.scan(view, field, on_progress)
        if not scan.lit_share:
            raise UnsuitableError("dark", "No part of the field is lit. Check the light.")
        findings = findings_of(
            scan.peaks[scan.peaks["score"] >= min_score], self.classes, view.scale
        )
        megapixels = scan.lit_share * view.height * view.width * view.scale**2 / 1e6
        return Analysis(tuple(findings), {"megapixels": megapixels}, quality=quality.as_dict())

    def cut_out_score(self, view: View) -> float:
        """How likely it is that a cut-out holds a parasite."""
        if min(view.height, view.width) < STRIDE_PX:
            raise UnsuitableError("size", "The cut-out is too small to judge.")
        is_field = self.parameters.appearance and min(view.height, view.width) >= MIN_SIDE_PX
        field = self.checked_survey(view)[0] if is_field else survey(view)
        levels = field.levels
        require_light(levels)
        if view.is_photograph:
            require_detail(np.concatenate(field.windows, axis=1))
        whole = Tile(0, 0, view.height, view.width)
        maps = run_graph(
            self.graph, read_relative(view, levels, whole, self.network.margin_px)[None]
        )
        return float(expit(maps[0, self.classes.index(PARASITE)].max()))
