"""Holograms: autofocus on real ones, and speed against PyHoloscope and plain NumPy."""

import tempfile
from functools import partial
from pathlib import Path

import click
import numpy as np
from numpy.typing import NDArray

from benchmarks.measure import at_least, at_most, in_new_process, public_data, timed
from benchmarks.peers import peer_python, run_peer
from benchmarks.planted_holograms import (
    CONTRASTS,
    LENS_FREE,
    cells,
    noisy_hologram,
    plain_recovery,
    wave_error,
)
from hemolux.optics.capture import Capture, Optics
from hemolux.optics.propagation import Refocuser
from hemolux.reconstruct.hologram.focus import find_focus
from hemolux.reconstruct.hologram.recovery import recover_wave
from hemolux.reconstruct.hologram.settings import ITERATIONS
from hemolux.reconstruct.methods import reconstruct_field

SENSOR_SHAPE = (3072, 4096)
RECOVERY_SHAPE = (1024, 1024)
DISTANCE_UM = 830
RANGE_UM = (400, 1200)


def run() -> None:
    _real_focus()
    _against_pyholoscope()
    _against_plain_recovery()


def _real_focus() -> None:
    def focus_um(name: str, frame: int | None = None) -> float | None:
        result = reconstruct_field("hologram", public_data(name), frame=frame, iterations=0)
        verdict = "sure" if result.is_focus_sure else "unsure"
        click.echo(f"{name}, frame {frame or 0}: {result.distance_um:.5g} µm, {verdict}")
        return result.distance_um if result.is_focus_sure else None

    at_most("error in %", abs((focus_um("holo-usaf-thu") or 0) / 41_400 - 1) * 100, 3)
    at_most("error in µm", abs((focus_um("holo-bead-holopy") or 0) - 17.4), 1.5)
    for frame, known_um in enumerate((300, 375)):
        found_um = focus_um("holo-pap-ozcan", frame)
        at_most("error in %, where it is sure", abs((found_um or known_um) / known_um - 1) * 100, 3)


def _against_pyholoscope() -> None:
    rng = np.random.default_rng(100)
    wave = np.exp(np.complex64(CONTRASTS["phase"]) * cells(SENSOR_SHAPE, rng))
    intensity = noisy_hologram(wave, DISTANCE_UM, rng)
    with tempfile.TemporaryDirectory() as scratch:
        np.save(path := Path(scratch) / "amplitude.npy", np.sqrt(intensity))
        peer = run_peer(
            peer_python("pyholoscope", "pyholoscope==1.1.3"),
            Path(__file__).with_name("peer_pyholoscope.py"),
            *(path, LENS_FREE.pixel_size_um, LENS_FREE.wavelength_um, *RANGE_UM),
        )
    refocuser = Refocuser(np.sqrt(intensity), LENS_FREE)
    refocus_s = min(
        timed(partial(refocuser.at, -depth_um))[1].core_s for depth_um in np.linspace(*RANGE_UM, 5)
    )
    focus, cost = timed(lambda: find_focus(intensity, LENS_FREE, RANGE_UM))
    theirs = ", ".join(f"{um:.0f} ({metric})" for metric, um in peer["found_um"].items())
    click.echo(f"Simulated phase objects at {DISTANCE_UM} µm, {wave.shape[1]} × {wave.shape[0]}")
    click.echo(f"  refocus: {refocus_s:.3g} core-s; PyHoloscope {peer['refocus_s']:.3g}")
    click.echo(f"  autofocus: {cost.core_s:.3g} core-s; PyHoloscope {peer['focus_s']:.3g}")
    click.echo(f"  found: {focus.distance_um:.0f} µm; PyHoloscope {theirs}")
    at_least("refocus, times PyHoloscope's speed", peer["refocus_s"] / refocus_s, 2)
    at_least("autofocus, times PyHoloscope's speed", peer["focus_s"] / cost.core_s, 4)
    whole, peak_mb = in_new_process(_whole_reconstruction, intensity)
    click.echo(f"  flattening, autofocus and recovery: {whole}")
    at_most("peak memory in MB", peak_mb, 2000)


def _whole_reconstruction(intensity: NDArray[np.float32]) -> str:
    optics = Optics(
        pixel_size_um=LENS_FREE.pixel_size_um,
        wavelength_nm=1000 * LENS_FREE.wavelength_um,
        distance_um=RANGE_UM,
    )
    # Cut from the periodic simulation, so that it needs the margins that a real one does.
    capture = Capture(intensity[None, 8:, 8:], optics)
    reconstruct_field("hologram", Capture(intensity[None, :64, :64], optics))
    return str(timed(lambda: reconstruct_field("hologram", capture))[1])


def _against_plain_recovery() -> None:
    rng = np.random.default_rng(101)
    height, width = RECOVERY_SHAPE
    fine = np.exp(CONTRASTS["phase"] * cells((2 * height, 2 * width), rng, radius_px=7))
    planted = fine.reshape(height, 2, width, 2).mean(axis=(1, 3))
    amplitude = np.sqrt(noisy_hologram(fine, DISTANCE_UM + 2, rng, binning=2))
    recover_wave(amplitude[:32, :32], DISTANCE_UM, LENS_FREE)
    found, cost = timed(lambda: recover_wave(amplitude, DISTANCE_UM, LENS_FREE))
    plain, plain_cost = timed(lambda: plain_recovery(amplitude, DISTANCE_UM, LENS_FREE))
    click.echo(f"Sparse recovery of simulated phase objects, {width} × {height}")
    click.echo(f"  {ITERATIONS} iterations: {cost}; 30 in plain float64 NumPy: {plain_cost}")
    at_most("relative error", wave_error(found, planted), round(wave_error(plain, planted), 4))
    at_least("times plain NumPy's speed", plain_cost.core_s / cost.core_s, 5)
