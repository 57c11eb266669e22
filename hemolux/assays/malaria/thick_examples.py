"""Training examples for the thick-film detector: labels, background and hard negatives."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.spatial import KDTree
from torch import Tensor
from torch.nn import functional

from hemolux.assays.malaria.thick_detector import ThickDetector, ThickParameters
from hemolux.detect.background import survey
from hemolux.detect.window import STRIDE_PX, Outputs
from hemolux.fields import UNSURE, LabelledField
from hemolux.learning.augment import MAX_ZOOM, Warps
from hemolux.learning.learner import Batch
from hemolux.learning.lighting import Stack
from hemolux.learning.patches import FieldPatches, Patch
from hemolux.optics.capture import Capture

JITTER_PX = 6
INSIDE_WEIGHT = 1.5
NEAREST_LABELS = 5
HARD_NEGATIVE_SCORE = 0.08
BACKGROUND_SITES = 150
# How often each kind of site is drawn.
SHARES = {"label": 0.42, "hard": 0.40, "background": 0.18}


@dataclass(frozen=True, slots=True)
class Site:
    """A patch, and rows of (class, x, y, width, height) for the labels nearest its centre."""

    patch: Patch
    levels: NDArray[np.float32]
    nearby: NDArray[np.float32]


def example_side_px(parameters: ThickParameters, windows: int) -> int:
    return parameters.window_px + STRIDE_PX * (windows - 1)


class ThickExamples:
    """Each example holds `windows` × `windows` neighbouring windows, which share their work."""

    def __init__(
        self,
        parameters: ThickParameters,
        classes: Sequence[str],
        stack: Stack | None,
        *,
        windows: int,
        bytes_per_field: int,
    ) -> None:
        self._parameters, self._stack, self._bytes_per_field = parameters, stack, bytes_per_field
        self._class_numbers = {name: number for number, name in enumerate([*classes, UNSURE])}
        self._outputs = Outputs(len(classes))
        self._size_px = parameters.object_size_px / parameters.imaging.scale
        # A photograph turns freely, so its patch must reach past the corners.
        reach = math.sqrt(2) * MAX_ZOOM if parameters.imaging.is_photograph else 1
        self._drawn_px = 2 * math.ceil(example_side_px(parameters, windows) * reach / 2)
        steps = (np.arange(windows, dtype=np.float32) - (windows - 1) / 2) * STRIDE_PX
        self._window_centres = np.stack(np.meshgrid(steps, steps))
        self._fields: list[tuple[LabelledField, FieldPatches, NDArray[np.float32]]] = []
        self._sites: dict[str, list[Site]] = {kind: [] for kind in SHARES}

    @property
    def fields_to_mine(self) -> int:
        return len(self._fields)

    def add(self, field: LabelledField, capture: Capture, rng: np.random.Generator) -> None:
        patches = FieldPatches(
            capture,
            self._parameters.imaging,
            self._stack,
            side_px=self._drawn_px + 2 * JITTER_PX,
            bytes_=self._bytes_per_field,
        )
        labels = self._label_rows(field, patches)
        self._fields.append((field, patches, labels))
        labelled = rng.permutation(labels[labels[:, 0] < self._outputs.classes, 1:3])
        background = rng.random((BACKGROUND_SITES, 2)) * (patches.width, patches.height)
        if not patches.is_whole:
            labelled = labelled[: patches.max_patches // 2]
            background = background[: max(patches.max_patches // 6, 1)]
        sites = self._cut(capture, patches, labels, np.concatenate([labelled, background]))
        self._sites["label"] += sites[: len(labelled)]
        self._sites["background"] += sites[len(labelled) :]

    def mine(self, index: int, detector: ThickDetector, rng: np.random.Generator) -> None:
        """Scan a whole field, and keep what the detector wrongly finds: dust, stain, debris."""
        field, patches, labels = self._fields[index]
        capture = field.open()
        view = detector.view(capture, noise=rng)
        peaks = detector.scan(view, survey(view)).peaks
        peaks = peaks[peaks["score"] >= HARD_NEGATIVE_SCORE]
        places = np.column_stack([peaks["x"], peaks["y"]])
        distances, _ = KDTree(labels[:, 1:3]).query(places)
        wrong = places[distances > max(self._size_px / 2, STRIDE_PX)]
        wrong = wrong[: BACKGROUND_SITES if patches.is_whole else max(patches.max_patches // 6, 1)]
        self._sites["hard"] += self._cut(capture, patches, labels, wrong)

    def draw(self, rng: np.random.Generator, warps: Warps) -> Batch:
        pools = [self._sites[kind] or self._sites["background"] for kind in SHARES]
        kinds = rng.choice(len(pools), len(warps), p=list(SHARES.values()))
        picks = rng.random(len(warps))
        sites = [pools[k][int(pick * len(pools[k]))] for k, pick in zip(kinds, picks, strict=True)]
        corners = rng.integers(0, 2 * JITTER_PX + 1, (len(sites), 2))
        frames = [
            site.patch[:, top : top + self._drawn_px, left : left + self._drawn_px]
            for site, (left, top) in zip(sites, corners.tolist(), strict=True)
        ]
        nearby = np.stack([site.nearby for site in sites])
        inverses = np.linalg.inv(warps)
        nearby[..., 1:3] -= corners[:, None] - JITTER_PX
        nearby[..., 1:3] = np.einsum("bij,bnj->bni", inverses, nearby[..., 1:3])
        nearby[..., 3:] = np.sqrt(np.einsum("bij,bnj->bni", inverses**2, nearby[..., 3:] ** 2))
        return Batch(frames, np.stack([site.levels for site in sites]), self._targets(nearby))

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        layout = self._outputs
        maps, boxes = slice(layout.inside.stop), slice(layout.offset.start, layout.count)
        is_sure, closeness = targets[:, -2:-1], targets[:, -1:]
        map_loss = functional.binary_cross_entropy_with_logits(
            outputs[:, maps], targets[:, maps], weight=is_sure, reduction="none"
        ).mean(dim=(0, 2, 3))
        box_loss = functional.smooth_l1_loss(
            outputs[:, boxes], targets[:, boxes], beta=0.2, reduction="none"
        )
        return (
            map_loss[layout.centre].sum()
            + INSIDE_WEIGHT * map_loss[layout.inside].sum()
            + 0.3 * torch.mean(box_loss * closeness)
        )

    def _targets(self, nearby: NDArray[np.float32]) -> NDArray[np.float32]:
        """The outputs, then whether each window counts, then how much its box counts."""
        offsets = nearby[..., 1:3, None, None] - self._window_centres
        sizes = nearby[..., 3:, None, None]
        # Flat on top, since labels are not centred to the pixel. Large objects get a wider top.
        radii = np.maximum(0.35 * np.maximum(sizes.mean(axis=2), self._size_px), 3.2)
        closeness = np.exp(-np.minimum(((offsets**2).sum(axis=2) / radii**2) ** 2, 50))
        is_inside = ((2 * offsets / sizes) ** 2).sum(axis=2) <= 1
        of_class = nearby[:, None, :, 0] == np.arange(self._outputs.classes + 1)[:, None]
        centres = (closeness[:, None] * of_class[..., None, None]).max(axis=2)
        insides = (is_inside[:, None] & of_class[..., None, None]).any(axis=2)
        boxes = np.concatenate(np.broadcast_arrays(offsets, sizes), axis=2) / STRIDE_PX
        boxes[:, :, 2:] = np.log(boxes[:, :, 2:])
        nearest = np.take_along_axis(boxes, closeness.argmax(axis=1)[:, None, None], axis=1)[:, 0]
        box_weights = centres[:, :-1].max(axis=1, keepdims=True)
        parts = [centres[:, :-1], insides[:, :-1], nearest, centres[:, -1:] < 0.01, box_weights]
        return np.concatenate(parts, axis=1, dtype=np.float32)

    def _label_rows(self, field: LabelledField, patches: FieldPatches) -> NDArray[np.float32]:
        """A label with no place is a cut-out, whose object lies in the middle."""
        rows = [
            (
                self._class_numbers[label.class_name],
                patches.width / 2 if label.x is None else label.x / patches.scale,
                patches.height / 2 if label.y is None else label.y / patches.scale,
                label.width / patches.scale if label.width else self._size_px,
                label.height / patches.scale if label.height else self._size_px,
            )
            for label in field.labels
        ]
        return np.array(rows, np.float32).reshape(-1, 5)

    def _cut(
        self,
        capture: Capture,
        patches: FieldPatches,
        labels: NDArray[np.float32],
        places: NDArray[np.floating],
    ) -> list[Site]:
        centres = patches.centres(places)
        _, nearest = KDTree(labels[:, 1:3]).query(centres, NEAREST_LABELS)
        nothing = np.array([[-1, -1e4, -1e4, 1, 1]], np.float32)
        nearby = np.concatenate([labels, nothing])[nearest]
        nearby[..., 1:3] -= centres[:, None]
        return [
            Site(patch, patches.levels, rows)
            for patch, rows in zip(patches.cut(capture, centres), nearby, strict=True)
        ]
