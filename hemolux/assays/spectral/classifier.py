"""A spectral model at work: a field is normalised, checked, and its cells classified."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict
from scipy.special import expit

from hemolux.assays.malaria.thin_classifier import GRAPH_NAME, UNINFECTED
from hemolux.assays.spectral.exposures import are_exposures, lit_bands, mixed, pick_exposures
from hemolux.assays.spectral.field import SpectralField, normalised, read_signals
from hemolux.assays.spectral.frames import FrameError, bands_of, pick_bands
from hemolux.clinical.films import INFECTED
from hemolux.detect.background import survey
from hemolux.detect.graphs import in_parallel, run_graph
from hemolux.detect.quality import Quality, QualityLimits, measure_quality, noting
from hemolux.detect.view import View
from hemolux.fields import Finding
from hemolux.formats.model_file import Model
from hemolux.optics.bands import band_name
from hemolux.optics.capture import Capture, Light
from hemolux.optics.exposure import PhotonBudget
from hemolux.optics.pattern import Pattern
from hemolux.progress import OnProgress, ignore_progress

CLASSES = [UNINFECTED, INFECTED]
SIDE_PX = 22
BATCH = 64


class SpectralParameters(BaseModel):
    """`bands` are those of the training stacks, and a pattern has a `budget` on them.

    `usual_cell` is the lowest and highest accepted mean of a field's usual cell, in each channel.
    `logit_offset` moves the chosen threshold to a score of one half.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    bands: tuple[Light, ...]
    budget: PhotonBudget | None = None
    logit_offset: float = 0
    usual_cell: tuple[tuple[float, float], ...] = ()
    quality: QualityLimits = QualityLimits()


@dataclass(frozen=True)
class SpectralClassifier:
    parameters: SpectralParameters
    pattern: Pattern | None = None
    graph: bytes = b""

    @classmethod
    def of(cls, model: Model) -> "SpectralClassifier":
        parameters = model.parameters(SpectralParameters)
        return cls(parameters, model.manifest.pattern, model.graph(GRAPH_NAME))

    def field(
        self,
        capture: Capture,
        *,
        noise: np.random.Generator | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> SpectralField:
        """With `noise`, a pattern's sums of a stack are as noisy as real exposures."""
        bands, budget = bands_of(capture), self.parameters.budget
        if not (self.pattern and budget):
            picked = pick_bands(bands, self.parameters.bands)
            return normalised(*read_signals(capture, picked, on_progress))
        if are_exposures(bands):
            picked = pick_exposures(bands, self.pattern)
            return normalised(*read_signals(capture, picked, on_progress))
        lit, drive = lit_bands(self.pattern)
        signals, scale = read_signals(capture, pick_bands(bands, lit), on_progress)
        return normalised(mixed(signals, drive, budget, scale, noise), scale)

    def check(self, field: SpectralField) -> dict[str, float]:
        """The field's quality. Raises `UnsuitableError` unless it is like the training fields."""
        quality = quality_of(field)
        measures = quality.as_dict() | {"brightness": round(float(field.levels[field.anchor]), 1)}
        with noting(measures):
            self.parameters.quality.check(quality)
            limits = zip(field.lights, usual_cell(field), self.parameters.usual_cell, strict=False)
            for light, mean, (lowest, highest) in limits:
                if not lowest <= mean <= highest:
                    raise FrameError("spectrum", band_name(light))
        return measures

    def candidates(self, field: SpectralField) -> list[Finding]:
        """Every cell, in the capture's pixels, with its score for infection, the highest first."""

        def logits(start: int) -> NDArray[np.float32]:
            squares = field.squares(SIDE_PX, slice(start, start + BATCH))
            return run_graph(self.graph, np.ascontiguousarray(squares)).ravel()

        cells = field.cells
        outputs = np.concatenate(list(in_parallel(logits, range(0, len(cells), BATCH))))
        scores = expit(outputs.astype(np.float64) + self.parameters.logit_offset)
        rows = np.column_stack([boxes_of(field), scores])[np.argsort(-scores, kind="stable")]
        return [Finding(INFECTED, *row) for row in rows.tolist()]


def boxes_of(field: SpectralField) -> NDArray[np.float64]:
    """Cells × (x, y, width, height), in the capture's pixels."""
    cells = field.cells
    return np.column_stack([cells.x, cells.y, cells.width, cells.height]) * np.float64(field.scale)


def quality_of(field: SpectralField) -> Quality:
    """Scattering is lifted, so that its dark ground can be measured as a bright one is."""
    lift = np.float32(field.lights[field.anchor].mode == "scattering")
    view = View(field.planes[field.anchor, None] + lift)
    return measure_quality(view, survey(view))


def usual_cell(field: SpectralField) -> NDArray[np.float32]:
    """For each channel, the median over cells of the mean of a square that a cell just fills."""
    some = slice(None, None, max(len(field.cells) // BATCH, 1))
    return np.median(field.squares(14, some).mean(axis=(2, 3)), axis=0)
