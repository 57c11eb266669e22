"""Reading a recording in batches, so that memory follows the batch."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from hemolux.assays.flow.kernels import Pixels, block_means
from hemolux.errors import InputError
from hemolux.optics.capture import Capture

BATCH_PIXELS = 1 << 22
BACKGROUND_FRAMES = 31


def binned_shape(height: int, width: int, binning: int) -> tuple[int, int]:
    return -(-height // binning), -(-width // binning)


def binned(frames: Pixels, binning: int) -> Pixels:
    """Frames × pixels, in a type that single precision holds exactly."""
    if frames.dtype not in (np.uint8, np.uint16, np.float32):
        frames = frames.astype(np.float32)
    frames = np.ascontiguousarray(frames)
    return (block_means(frames, binning) if binning > 1 else frames).reshape(len(frames), -1)


def batches(capture: Capture, binning: int) -> Iterator[tuple[int, Pixels]]:
    """The number of each batch's first frame, which is the last batch's last, and the batch."""
    size = max(BATCH_PIXELS // (capture.height * capture.width), 1)
    for start in range(0, capture.frames - 1, size):
        frames = binned(capture.read(slice(start, start + size + 1)), binning)
        if frames.dtype.kind == "f" and not np.isfinite(frames).all():
            raise InputError(f"{capture.name}: some of its pixels are not numbers")
        yield start, frames


def background_of(capture: Capture, binning: int) -> NDArray[np.float32]:
    """The beam with no particle in it. Of an excerpt, every other frame shows one."""
    frames = binned(capture.read(slice(BACKGROUND_FRAMES)), binning)
    return np.asarray(np.median(frames[::2], axis=0), np.float32)


def is_excerpt(capture: Capture) -> bool:
    return bool(capture.recording and capture.recording.excerpt_of_frames)
