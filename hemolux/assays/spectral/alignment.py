"""Registering bands that show the same cells as dark discs, faint rims or bright rings."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from hemolux.detect.view import Planes

WINDOW_PX = 192
MAX_SHIFT_PX = 10


def band_shifts_px(planes: Planes, anchor: int) -> NDArray[np.int_]:
    """Bands × (x, y): how far each lies from the anchor.

    Two bands' contrasts agree at some spatial frequencies and are opposite at others. Squaring
    their cross-spectrum removes those signs, and leaves one peak at twice the shift.
    """
    top, left = (max(size - WINDOW_PX, 0) // 2 for size in planes.shape[1:])
    window = planes[:, top : top + WINDOW_PX, left : left + WINDOW_PX]
    shape = window.shape[1:]
    taper = np.outer(*map(np.hanning, shape)).astype(np.float32)
    spectra = fft.rfft2((window - window.mean(axis=(1, 2), keepdims=True)) * taper)
    cross = spectra * spectra[anchor].conj()
    cross /= np.abs(cross).max(axis=(1, 2), keepdims=True) + 1e-20
    # Fine detail places the peak, and would otherwise be drowned by the cells' own size.
    frequency = np.hypot(fft.fftfreq(shape[0])[:, None], fft.rfftfreq(shape[1])).astype(np.float32)
    peaks = fft.irfft2(cross * cross * (frequency / (np.abs(cross) + 1e-20)), shape)
    reach = min(2 * MAX_SHIFT_PX, min(shape) // 2 - 1)
    steps = np.arange(-reach, reach + 1)
    near = peaks[:, steps[:, None], steps].reshape(len(planes), -1)
    rows, columns = np.divmod(near.argmax(axis=1), len(steps))
    return np.trunc(np.column_stack([steps[columns], steps[rows]]) / 2).astype(int)
