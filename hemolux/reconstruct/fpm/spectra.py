"""The spectra of bright-field frames, in which the pupil and the defocus show."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from hemolux.reconstruct.led_stack import Frames

MOST_FRAMES = 24
# A bright-field frame has at least this share of the light of the brightest ones.
BRIGHT_SHARE = 0.6


def bright_leds(frames: Frames) -> NDArray[np.intp]:
    """The frames that hold unscattered light, going by their pixels and not by the geometry."""
    means = frames.mean(axis=(1, 2))
    level = np.median(means[means >= 0.3 * means.max()]) if means.max() > 0 else np.inf
    return np.flatnonzero(means >= BRIGHT_SHARE * level)


def some_of(leds: NDArray[np.intp]) -> NDArray[np.intp]:
    return leds[np.linspace(0, len(leds) - 1, min(len(leds), MOST_FRAMES)).round().astype(int)]


def contrast_spectra(frames: Frames, size: int) -> NDArray[np.complex64]:
    """Of each frame's relative departure from its mean, tapered and padded to size × size."""
    tapers = [np.sqrt(np.hanning(length)).astype(np.float32) for length in frames.shape[1:]]
    contrast = frames / np.maximum(frames.mean(axis=(1, 2), keepdims=True), 1e-30) - 1
    return fft.fft2(contrast * np.outer(*tapers), (size, size))
