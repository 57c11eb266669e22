"""What a sliding-window network takes and gives."""

from dataclasses import dataclass

import numpy as np

from hemolux.detect.view import Planes

STRIDE_PX = 4


@dataclass(frozen=True)
class Outputs:
    """Where each output lies along the channel axis of a detector."""

    classes: int

    @property
    def centre(self) -> slice:
        """Logit, by class, that an object is centred near the window's centre."""
        return slice(0, self.classes)

    @property
    def inside(self) -> slice:
        """Logit, by class, that the window's centre lies within an object."""
        return slice(self.classes, 2 * self.classes)

    @property
    def offset(self) -> slice:
        """From the window's centre to the object's, as x and y in strides."""
        return slice(2 * self.classes, 2 * self.classes + 2)

    @property
    def log_size(self) -> slice:
        """Logarithm of the object's width and height, in strides."""
        return slice(2 * self.classes + 2, self.count)

    @property
    def count(self) -> int:
        return 2 * self.classes + 4


@dataclass(frozen=True)
class WindowNetwork:
    """An unpadded, fully convolutional graph: it judges a window every `STRIDE_PX` pixels.

    `is_isotropic` says that turning the image means the same as turning the specimen, which
    does not hold under oblique light.
    """

    graph: bytes
    window_px: int
    outputs: Outputs
    is_isotropic: bool

    @property
    def margin_px(self) -> int:
        return (self.window_px - STRIDE_PX) // 2


def orientations(squares: Planes) -> Planes:
    """The eight turns and flips of a batch of square images, along a new first axis."""
    flips = [squares, squares[..., ::-1], squares[..., ::-1, :], squares[..., ::-1, ::-1]]
    return np.stack(flips + [flip.swapaxes(-1, -2) for flip in flips])
