"""Small simulated captures of known specimens, as the folders that users would upload."""

import numpy as np
from scipy import ndimage

from benchmarks.planted_holograms import cells, noisy_hologram
from hemolux.reconstruct.fpm.forward import led_frames
from tests.support.service import tiff

LED_ANGLES = np.array([(x, y) for x in range(-2, 3) for y in range(-2, 3)]) * 0.055
FINE = 3


def specimen(height, width, *, radius_px):
    """The amplitude of scattered dark cells."""
    return np.exp(
        -cells((height, width), np.random.default_rng(40), radius_px=radius_px, cover=0.15)
    )


def led_stack_files(height=96, width=128, wavelength_nm=520, folder=""):
    """The files by name, and the planted amplitude, FINE times finer than the frames."""
    amplitude = specimen(FINE * height, FINE * width, radius_px=7)
    optics = {"pixel_size_um": 1.5, "wavelength_nm": wavelength_nm, "objective_na": 0.1}
    frames = led_frames(amplitude.astype(complex), LED_ANGLES, upsampling=FINE, **optics)
    counts = np.random.default_rng(41).poisson(20_000 * frames).astype(np.uint16)
    table = "na_x,na_y\n" + "\n".join(f"{x:.3f},{y:.3f}" for x, y in LED_ANGLES)
    files = {"stack.tif": tiff(counts), "frames.csv": table.encode(), "setup.toml": _setup(optics)}
    return {folder + name: content for name, content in files.items()}, amplitude


def hologram_files(height=300, width=600, distance_um=500):
    """The files by name, with no distance stated, and the planted amplitude."""
    amplitude = specimen(height, width, radius_px=4)
    intensity = noisy_hologram(amplitude, distance_um, np.random.default_rng(42))
    setup = _setup({"pixel_size_um": 1.12, "wavelength_nm": 637})
    return {
        "hologram.tif": tiff((5000 * intensity).astype(np.uint16)),
        "setup.toml": setup,
    }, amplitude


def write_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def likeness(picture, planted):
    """The correlation of two pictures of one area, whatever their sizes."""
    zoom = np.divide(picture.shape, planted.shape)
    resized = ndimage.zoom(planted, zoom, order=1, grid_mode=True, mode="nearest")
    return np.corrcoef(picture.ravel(), resized.ravel())[0, 1]


def _setup(optics):
    return "\n".join(f"{name} = {value}" for name, value in optics.items()).encode()
