"""The same platelets, labelled and seen through a fluorescence microscope a few seconds earlier."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from hemolux.optics.capture import Capture, Optics
from hemolux.simulate.lens_free import SimulatedHologram

PIXEL_SIZE_UM = 0.9
SPOT_SIGMA_UM = 1.6
BACKGROUND_PHOTONS = 60
PEAK_PHOTONS = 45
# The second microscope sees this share of the hologram's sides, turned and off centre.
FIELD_SHARE = 0.8
TURN_RAD = 0.03
OFFSET_SHARE = 0.14 - 0.06j


def simulate_fluorescence(
    hologram: SimulatedHologram, *, seed: int, drift_um: float = 2
) -> Capture:
    """Each platelet drifts by `drift_um` along each axis, at one standard deviation."""
    rng = np.random.default_rng([seed, *b"fluorescence"])
    capture = hologram.capture
    hologram_pixel_um = capture.optics.pixel_size_um or 1
    size_um = complex(capture.width, capture.height) * hologram_pixel_um
    size_px = FIELD_SHARE * size_um / PIXEL_SIZE_UM
    drift = rng.normal(0, drift_um, (len(hologram.platelets), 2)) @ [1, 1j]
    from_middle = hologram.platelets * hologram_pixel_um + drift - size_um / 2
    places = (from_middle - OFFSET_SHARE * size_um.real) * np.exp(1j * TURN_RAD) / PIXEL_SIZE_UM
    photons = _spots(places + size_px / 2, (int(size_px.imag), int(size_px.real)), rng)
    counts = rng.poisson(BACKGROUND_PHOTONS + photons).astype(np.uint16)
    return Capture(counts[None], Optics(pixel_size_um=PIXEL_SIZE_UM, simulated=True))


def _spots(
    places: NDArray[np.complex128], shape: tuple[int, int], rng: np.random.Generator
) -> NDArray[np.float64]:
    sigma_px = SPOT_SIGMA_UM / PIXEL_SIZE_UM
    totals = PEAK_PHOTONS * 2 * np.pi * sigma_px**2 * rng.lognormal(0, 0.25, len(places))
    points, *_ = np.histogram2d(
        places.imag, places.real, shape, [(0, shape[0]), (0, shape[1])], weights=totals
    )
    return ndimage.gaussian_filter(points, sigma_px)
