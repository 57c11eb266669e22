"""Drawn photographs of a thick film, for tests that must run without the public data."""

import numpy as np
from scipy import ndimage

BACKGROUND_RGB = np.array([196, 150, 136])
# How much each thing absorbs in red, green and blue.
STAIN = np.array([0.66, 1.15, 0.8])
CYTOPLASM = np.array([1.0, 1.15, 0.45])


def draw_smear(seed, *, height=750, width=750, parasites=8):
    """Return the photograph and the (x, y) of each ring planted in it."""
    rng = np.random.default_rng(seed)
    haze = sum(
        depth * _smooth_noise(rng, (height, width), size_px)
        for size_px, depth in ((2, 0.004), (5, 0.011), (14, 0.022), (50, 0.04))
    )
    absorbance = haze[..., None] * STAIN
    places = _apart(rng, parasites + 2, height, width)
    for x, y in places[:parasites]:
        turn = rng.uniform(0, 2 * np.pi)
        dx, dy = 5 * np.cos(turn), 5 * np.sin(turn)
        _add(absorbance, x - dx, y - dy, STAIN, lambda r: 0.75 * np.exp(-((r / 4.2) ** 2)))
        _add(absorbance, x + dx / 2, y + dy / 2, CYTOPLASM, lambda r: 0.14 * _ring(r))
    for x, y in places[parasites:]:
        _add(absorbance, x, y, STAIN, lambda r: 0.3 * np.exp(-((r / 16) ** 2)))
    grain = ndimage.gaussian_filter(rng.normal(0, 0.028, (height, width)), 0.9)
    photograph = BACKGROUND_RGB * np.exp(grain[..., None] - absorbance)
    return photograph.clip(0, 255).round().astype(np.uint8), places[:parasites]


def _ring(radius_px):
    return np.exp(-(((radius_px - 7) / 3.5) ** 2))


def _smooth_noise(rng, shape, size_px):
    spectrum = ndimage.fourier_gaussian(np.fft.rfft2(rng.normal(size=shape)), size_px, shape[1])
    noise = np.fft.irfft2(spectrum, shape)
    return noise / noise.std()


def _apart(rng, count, height, width):
    """Random places, in different squares of a 90-pixel grid."""
    rows, columns = height // 90, width // 90
    squares = rng.choice(rows * columns, count, replace=False)
    corners = np.column_stack([squares % columns, squares // columns]) * 90
    return [tuple(place) for place in (corners + rng.uniform(35, 55, (count, 2))).tolist()]


def _add(absorbance, x, y, colour, profile):
    region = np.s_[int(y) - 28 : int(y) + 29, int(x) - 28 : int(x) + 29]
    rows, columns = np.mgrid[region]
    absorbance[region] += profile(np.hypot(columns + 0.5 - x, rows + 0.5 - y))[..., None] * colour
