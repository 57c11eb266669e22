"""The forward model: the frames that LEDs give of a thin specimen. It shares no solver code."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import fft

Map = NDArray[np.float64]


def led_frames(
    specimen: NDArray[np.complexfloating],
    na_xy: Map,
    *,
    upsampling: int,
    pixel_size_um: float,
    wavelength_nm: float,
    objective_na: float,
    defocus_um: float = 0.0,
    aberration_rad: Callable[[Map, Map], Map] | None = None,
    led_distance_mm: float | None = None,
) -> Map:
    """Intensities at the centres of the raw pixels, as LEDs × rows × columns.

    `specimen` is periodic, with `upsampling` pixels along each raw one. `aberration_rad` takes x
    and y in pupil radii. LEDs shine plane waves, or spherical ones from `led_distance_mm`.
    """
    step_um, wavelength_um = pixel_size_um / upsampling, wavelength_nm / 1000
    na_y, na_x = np.ix_(*(fft.fftfreq(n, step_um / wavelength_um) for n in specimen.shape))
    y_um, x_um = np.ix_(*((np.arange(n) - (n - 1) / 2) * step_um for n in specimen.shape))
    if led_distance_mm:
        path_um = (x_um**2 + y_um**2) / (2000 * led_distance_mm)
        specimen = specimen * np.exp(2j * np.pi * path_um / wavelength_um)
    to_centres_um = (upsampling - 1) / 2 * step_um
    spectrum = fft.fft2(specimen)
    spectrum *= np.exp(2j * np.pi * (na_x + na_y) * to_centres_um / wavelength_um)
    height, width = (n // upsampling for n in specimen.shape)
    frames = np.empty((len(na_xy), height, width))
    for frame, (led_x, led_y) in zip(frames, na_xy, strict=True):
        rows, columns = np.nonzero(np.hypot(na_x - led_x, na_y - led_y) <= objective_na)
        x, y = na_x[0, columns] - led_x, na_y[rows, 0] - led_y
        phase = 2 * np.pi * defocus_um / wavelength_um * np.sqrt(np.maximum(1 - x**2 - y**2, 0))
        if aberration_rad:
            phase += aberration_rad(x / objective_na, y / objective_na)
        # Sampling at the raw pixels folds the spectrum onto their grid.
        folded = np.zeros((height, width), complex)
        passed = spectrum[rows, columns] * np.exp(1j * phase)
        np.add.at(folded, (rows % height, columns % width), passed)
        frame[:] = np.abs(fft.ifft2(folded) / upsampling**2) ** 2
    return frames
