"""A trained model at work: on a camera's frames one by one, or on a recording in batches."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, PositiveInt
from scipy.special import softmax

from hemolux.assays.flow import kernels
from hemolux.assays.flow.kernels import REJECTED, Pixels, decide
from hemolux.assays.flow.logistic import logits_of
from hemolux.assays.flow.network import network_logits
from hemolux.assays.flow.stream import background_of, batches, binned, binned_shape, is_excerpt
from hemolux.assays.interface import Analysis, Watch
from hemolux.clinical.particles import DROPPED_FRAMES, FRAMES, SECONDS, UNVALIDATED_FRAMES
from hemolux.errors import InputError, UnsuitableError
from hemolux.fields import Finding
from hemolux.formats.model_file import Model
from hemolux.optics.capture import Capture, Recording
from hemolux.progress import OnProgress, Progress

# Of the beam from that of the training recordings, as a share of the latter.
MAX_BEAM_CHANGE = 0.5
# The gate can accept half of the frames at most.
MAX_ACCEPTED_SHARE = 0.42
_FRAMES_TO_JUDGE_SHARE = 100


class FlowParameters(BaseModel):
    height: PositiveInt
    width: PositiveInt
    binning: PositiveInt
    gate_threshold: float = Field(ge=0)
    is_linear: bool
    is_validated: bool


class Sorter:
    def __init__(self, model: Model) -> None:
        self.classes = model.manifest.classes
        self.parameters = own = model.parameters(FlowParameters)
        self.shape = binned_shape(own.height, own.width, own.binning)
        self._model = model
        weights, self._beam = model.array("linear"), model.array("beam")
        margins = len(self.classes) if len(self.classes) > 2 else 1
        pixels = math.prod(self.shape)
        if weights.shape != (margins, pixels + 1) or self._beam.shape != (pixels,):
            raise InputError("model: damaged, since its weights do not fit its frames")
        self.table = np.column_stack([weights, np.full(margins, own.gate_threshold)])

    @staticmethod
    @lru_cache(maxsize=4)
    def of(model: Model) -> "Sorter":
        return Sorter(model)

    def require_size(self, height: int, width: int) -> None:
        own = self.parameters
        if (height, width) != (own.height, own.width):
            raise UnsuitableError(
                "frame_size",
                f"The frames are {width} × {height} pixels, but the model is for {own.width} × "
                f"{own.height}. Record at that size, or train a model at this one.",
            )

    def sift(self, frames: Pixels, first: int = 1) -> tuple[NDArray[np.intp], NDArray[np.floating]]:
        """The events among binned frames × pixels, and a logit for each class."""
        accepted, margins = kernels.sift(frames, first, self.table)
        if self.parameters.is_linear or not len(accepted):
            return accepted, logits_of(margins)
        patterns = np.subtract(frames[accepted], frames[accepted - 1], dtype=np.float32)
        return accepted, network_logits(self._model.arrays, patterns, self.shape)

    def analyse(self, capture: Capture, min_score: float, on_progress: OnProgress) -> Analysis:
        self.require_size(capture.height, capture.width)
        if capture.frames < 2 or capture.is_colour:
            raise UnsuitableError("still", "This is one picture, and a recording has many frames.")
        change = self._beam_change(capture)
        if change > MAX_BEAM_CHANGE:
            raise UnsuitableError(
                "beam",
                "The beam is unlike the one that the model was trained on. Check the laser and "
                "the exposure, or train a model on this instrument.",
            )
        box = (capture.width / 2, capture.height / 2, capture.width, capture.height)
        findings = [
            Finding(self.classes[label], *box, score, frame)
            for frame, label, score in self._events(capture, on_progress)
        ]
        recording = capture.recording or Recording()
        frames = recording.excerpt_of_frames or capture.frames
        _require_usual_share(len(findings), frames)
        is_trusted = self.parameters.is_validated and (
            capture.optics.simulated or not self._model.manifest.card.simulated
        )
        examined = {
            FRAMES: frames,
            DROPPED_FRAMES: recording.dropped_frames,
            SECONDS: recording.seconds or 0,
            UNVALIDATED_FRAMES: 0 if is_trusted else frames,
        }
        return Analysis(
            tuple(finding for finding in findings if finding.score >= min_score),
            {unit: amount for unit, amount in examined.items() if amount},
            quality={"particle_ratio": len(findings) / frames, "beam_change": change},
        )

    def _events(
        self, capture: Capture, on_progress: OnProgress
    ) -> Iterator[tuple[int, int, float]]:
        latest = -1
        for start, frames in batches(capture, self.parameters.binning):
            on_progress(Progress("Analysing", start, capture.frames))
            if is_excerpt(capture):
                # Its pairs were not consecutive, so none is subtracted from another.
                pairs = [
                    (at, self.sift(frames[at : at + 2]))
                    for at in range(start % 2, len(frames) - 1, 2)
                ]
            else:
                pairs = [(0, self.sift(frames, 2 if latest == start else 1))]
            for offset, (accepted, logits) in pairs:
                for frame, shares in zip(accepted.tolist(), softmax(logits, axis=1), strict=True):
                    latest = start + offset + frame
                    yield latest, int(shares.argmax()), float(shares.max())

    def _beam_change(self, capture: Capture) -> float:
        change = np.linalg.norm(background_of(capture, self.parameters.binning) - self._beam)
        usual = np.linalg.norm(self._beam) + math.sqrt(self.parameters.gate_threshold)
        return float(change / usual)

    def watch(self) -> Watch:
        """A closure, whose variables are quicker to reach than attributes."""
        table, own, classes = self.table, self.parameters, self.classes
        # Compiling, or loading what was compiled, must not cost the camera any frames.
        for dtype in (np.uint8, np.uint16):
            blank = np.zeros((2, own.height, own.width), dtype)
            small = binned(blank, own.binning)
            decide(small[:1], small[1:], table)
            self.sift(small)
        is_plain = own.binning == 1 and own.is_linear
        previous: Pixels | None = None
        follows_event = True

        def plainly(frame: Pixels) -> str | None:
            nonlocal previous, follows_event
            before, previous = previous, frame
            if follows_event or before is None:
                follows_event = False
                return None
            label = decide(frame, before, table)
            if label == REJECTED:
                return None
            follows_event = True
            return classes[label]

        def with_preparation(frame: Pixels) -> str | None:
            before, small = previous, binned(frame[None], own.binning)
            name = plainly(small)
            if name is None or own.is_linear or before is None:
                return name
            return classes[int(self.sift(np.vstack([before, small]))[1].argmax())]

        return plainly if is_plain else with_preparation


def _require_usual_share(events: int, frames: int) -> None:
    if not events:
        raise UnsuitableError(
            "no_particles",
            "The recording shows no particles. Check that the sample flows through the beam.",
        )
    if frames >= _FRAMES_TO_JUDGE_SHARE and events > MAX_ACCEPTED_SHARE * frames:
        raise UnsuitableError(
            "crowded",
            "Nearly every frame passes the gate. Dilute the sample, and check for vibration "
            "and flicker.",
        )
