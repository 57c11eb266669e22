"""Defocus from parallax: out of focus, each oblique LED shifts the picture its own way.

A weak specimen's frequency reaches a bright-field frame through one sideband or both. Frames that
pass the same sidebands agree there once the shifts are undone, whether the specimen absorbs or only
delays, so their agreement peaks at the true defocus. No measure of sharpness is involved.
"""

import numpy as np
from scipy import fft

from hemolux.reconstruct.fpm.spectra import contrast_spectra
from hemolux.reconstruct.led_stack import Angles, Frames, LedStack

FEWEST_FREQUENCIES, FREQUENCIES = 50, 1000
STEPS_PER_DEPTH = 4
# The peak's rise over the curve's lower quartile, as a share of the frames' power.
CLEAR_RISE = 0.08


def find_defocus_um(
    stack: LedStack,
    frames: Frames,
    angles: Angles,
    objective_na: float,
    *,
    around_um: float = 0.0,
    depths: float = 10.0,
) -> float | None:
    """From bright-field frames, within so many depths of field. `None` if no peak is clear."""
    size = max(frames.shape[1:])
    axis = fft.fftfreq(size) / stack.cycles_per_px
    reach = np.hypot(axis[:, None], axis) / objective_na
    rows, columns = np.nonzero((reach > 0.1) & (reach < 1.2) & (axis > 0))
    if len(frames) < 3 or len(rows) < FEWEST_FREQUENCIES:
        return None
    stride = len(rows) // FREQUENCIES + 1
    rows, columns = rows[::stride], columns[::stride]
    seen = contrast_spectra(frames, size)[:, rows, columns].T
    power = (np.abs(seen) ** 2).sum(axis=1, keepdims=True)
    # Strong frequencies count for more than empty ones, but none for much more than the rest.
    seen /= np.sqrt(power + power.mean() / 10 + 1e-20)

    detail = np.stack([axis[rows], axis[columns]], axis=1)
    upper, lower = (
        np.linalg.norm(angles + sign * detail[:, None], axis=2) < objective_na for sign in (1, -1)
    )
    groups = np.stack([upper & lower, upper & ~lower, lower & ~upper], axis=1)
    groups = (groups / np.sqrt(np.maximum(groups.sum(axis=2, keepdims=True), 1))).astype("c8")

    wavelength_um, index = stack.wavelength_nm / 1000, stack.medium_index
    step_um = wavelength_um * index / objective_na**2 / STEPS_PER_DEPTH
    steps = round(depths * STEPS_PER_DEPTH)
    slopes = angles / np.sqrt(np.maximum(index**2 - (angles**2).sum(1, keepdims=True), 0.1))
    rad_per_um = -2 * np.pi / wavelength_um * detail @ slopes.T
    seen *= np.exp(1j * rad_per_um * (around_um - steps * step_um))
    advance = np.exp(1j * rad_per_um * step_um).astype(np.complex64)
    agreement = np.empty(2 * steps + 1)
    for at in range(len(agreement)):
        summed = groups @ seen[:, :, None]
        agreement[at] = np.vdot(summed, summed).real
        seen *= advance

    peak = int(agreement.argmax())
    rise = agreement[peak] - np.quantile(agreement, 0.25)
    if peak in (0, 2 * steps) or rise <= CLEAR_RISE * np.vdot(seen, seen).real:
        return None
    before, top, after = agreement[peak - 1 : peak + 2]
    offset = (before - after) / (2 * (before - 2 * top + after))
    return float(around_um + (peak - steps + offset) * step_um)
