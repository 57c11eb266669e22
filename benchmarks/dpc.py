"""Phase contrast of half pupils: speed beside plain NumPy, and resolution on a real target."""

from collections.abc import Callable
from functools import partial

import click
import numpy as np
from numpy.typing import NDArray

from benchmarks.measure import Result, at_least, public_data, timed
from benchmarks.pictures import RAYLEIGH_DIP, RETINEX_10_2, bar_dip
from hemolux.formats.setup import Setup
from hemolux.optics.capture import Capture
from hemolux.reconstruct.dpc import DpcSettings, reconstruct_dpc
from hemolux.reconstruct.dpc.settings import AMPLITUDE_REGULARISATION, USUAL_DIRECTIONS
from hemolux.reconstruct.inputs import open_input

SIZE_PX = 2048
PIXEL_UM, NA, WAVELENGTH_UM = 0.1465, 0.75, 0.532
DAMAGED_ROWS = 9

Spectra = NDArray[np.complex128]


def run() -> None:
    setup = Setup(pixel_size_um=PIXEL_UM, objective_na=NA, wavelength_nm=1000 * WAVELENGTH_UM)
    capture = open_input("dpc", [public_data("dpc-usaf-retinex")], setup)
    result = reconstruct_dpc(capture)
    dip = bar_dip(result.phase_rad[0], result.region, RETINEX_10_2)
    at_least("shallowest dip in element 10-2", dip, RAYLEIGH_DIP)

    frames = np.tile(capture.read()[:, DAMAGED_ROWS:], (1, 2, 2))[:, :SIZE_PX, :SIZE_PX].copy()
    ours, ours_s = _fastest(partial(reconstruct_dpc, Capture(frames, capture.optics)))
    transfers, setup_s = _fastest(partial(plain_transfers, SIZE_PX))
    (_, plain_phase), solve_s = _fastest(partial(plain_solve, frames, *transfers))
    click.echo(
        f"{SIZE_PX}², in core-s: Hemolux {ours_s:.3g}; plain float64 NumPy {setup_s:.3g} for the "
        f"transfer functions and {solve_s:.3g} for the solve"
    )
    alike = np.corrcoef(ours.phase_rad.ravel(), plain_phase.ravel())[0, 1]
    at_least("correlation of the two phases", alike, 0.97)
    at_least("speed from frames to result, ×", (setup_s + solve_s) / ours_s, 8)
    at_least("the same, with NumPy's transfer functions for free, ×", solve_s / ours_s, 8)


def _fastest(work: Callable[[], Result]) -> tuple[Result, float]:
    core_s = min(timed(work)[1].core_s for _ in range(3))
    return work(), core_s


def plain_transfers(size: int) -> tuple[Spectra, Spectra]:
    """Each half pupil's weak-object transfer of amplitude and of phase."""
    axis = np.fft.fftfreq(size, PIXEL_UM / WAVELENGTH_UM)
    pupil = np.hypot(axis[:, None], axis) <= NA
    sources = [pupil * (1 + np.sign(y * axis[:, None] + x * axis)) for y, x in USUAL_DIRECTIONS]
    of_pupil = np.fft.fft2(pupil).conj()
    products = [np.fft.fft2(source) * of_pupil / source.sum() for source in sources]
    return 2 * np.fft.ifft2(np.real(products)), -2 * np.fft.ifft2(np.imag(products))


def plain_solve(
    frames: NDArray[np.uint8], of_amplitude: Spectra, of_phase: Spectra
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Tikhonov's least squares for the amplitude and the phase, as it is usually written."""
    seen = np.fft.fft2(frames / frames.mean(axis=(1, 2), keepdims=True) - 1)
    amplitude_power = (np.abs(of_amplitude) ** 2).sum(axis=0) + 4 * AMPLITUDE_REGULARISATION
    phase_power = (np.abs(of_phase) ** 2).sum(axis=0) + 2 * DpcSettings().regularisation
    cross = (of_amplitude.conj() * of_phase).sum(axis=0)
    amplitude_pull = (of_amplitude.conj() * seen).sum(axis=0)
    phase_pull = (of_phase.conj() * seen).sum(axis=0)
    determinant = amplitude_power * phase_power - np.abs(cross) ** 2
    amplitude = np.fft.ifft2((phase_power * amplitude_pull - cross * phase_pull) / determinant)
    phase = np.fft.ifft2(
        (amplitude_power * phase_pull - cross.conj() * amplitude_pull) / determinant
    )
    return 1 + amplitude.real, phase.real
