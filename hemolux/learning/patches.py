"""Patches of training fields, held within a memory allowance however large the fields are."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray

from hemolux.detect.background import Levels, require_light, survey
from hemolux.detect.imaging import Imaging
from hemolux.detect.view import Planes, View
from hemolux.learning.lighting import Stack
from hemolux.optics.capture import Capture
from hemolux.optics.exposure import BATCH_PIXELS

Patch = NDArray[np.float16]

MEMORY_BYTES = 1_400_000_000
FLOAT16_MAX = 60_000


def training_views(capture: Capture, imaging: Imaging, stack: Stack | None) -> Iterator[View]:
    """A photograph whole, or a stack a few frames at a time."""
    if stack is None:
        yield imaging.view(capture, None)
    else:
        scale = imaging.scale * imaging.enlargement(capture)
        frames = stack.frames_of(capture)
        at_once = max(BATCH_PIXELS // (capture.height * capture.width), 1)
        while batch := list(islice(frames, at_once)):
            yield View(np.stack(batch), scale)


def frame_levels(levels: Levels, stack: Stack | None) -> Levels:
    if stack is None:
        require_light(levels)
        return levels
    # A dead LED's frame has no level of its own to be relative to.
    return np.maximum(levels, np.float32(1e-4 * stack.typical_levels.max()))


def compact(planes: Planes, levels: Levels) -> Patch:
    relative = torch.from_numpy(planes / levels[..., None, None])
    # Several times faster than in NumPy.
    return relative.clamp_(-FLOAT16_MAX, FLOAT16_MAX).half().numpy()


class FieldPatches:
    """Cuts square patches from one field, relative to its background.

    A field that fits its allowance is held whole, and its patches cost nothing more.
    """

    def __init__(
        self, capture: Capture, imaging: Imaging, stack: Stack | None, *, side_px: int, bytes_: int
    ) -> None:
        self._imaging, self._stack, self._side_px = imaging, stack, side_px
        self.scale = imaging.scale * imaging.enlargement(capture)
        extent = View(capture.pixels, self.scale)
        self.height, self.width = extent.height, extent.width
        self.levels = np.ones(len(stack.usable) if stack else capture.frames, np.float32)
        bytes_per_px = self.levels.size * np.dtype(np.float16).itemsize
        self.is_whole = (self.height + side_px) * (self.width + side_px) * bytes_per_px <= bytes_
        self.max_patches = max(bytes_ // (side_px**2 * bytes_per_px), 5)
        self._whole: Patch | None = None

    def centres(self, places: NDArray[np.number]) -> NDArray[np.intp]:
        """The pixel corner inside the field that lies nearest to each (x, y)."""
        return np.clip(np.round(places), 0, (self.width, self.height)).astype(np.intp)

    def cut(self, capture: Capture, places: NDArray[np.number]) -> list[Patch]:
        centres = self.centres(places)
        side_px, half_px = self._side_px, self._side_px // 2
        if not self.is_whole:
            corners = (centres[:, ::-1] - half_px).tolist()
            return list(self._read(capture, corners, side_px, side_px)) if corners else []
        if self._whole is None:
            padded = (self.height + side_px, self.width + side_px)
            (self._whole,) = self._read(capture, [[-half_px, -half_px]], *padded)
        return [self._whole[:, y : y + side_px, x : x + side_px] for x, y in centres]

    def _read(self, capture: Capture, corners: list[list[int]], height: int, width: int) -> Patch:
        # With frames innermost in memory, a row of a patch is one long run to copy.
        shape = (len(corners), height, width, len(self.levels))
        patches = np.empty(shape, np.float16).transpose(0, 3, 1, 2)
        channels = slice(0, 0)
        for view in training_views(capture, self._imaging, self._stack):
            channels = slice(channels.stop, channels.stop + view.channels)
            self.levels[channels] = levels = frame_levels(survey(view).levels, self._stack)
            for patch, (top, left) in zip(patches, corners, strict=True):
                patch[channels] = compact(view.read(top, left, height, width), levels)
        return patches
