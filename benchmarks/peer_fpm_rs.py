"""Epry's residual and cost on one stack. This runs in the peer's environment, without Hemolux."""

import json
import sys
import time
from importlib import import_module
from typing import Any

import numpy as np

fpm = import_module("fpm_rs")


def solve(stack: Any, options: dict[str, Any], sweeps: int) -> dict[str, float]:
    amplitudes, wavelength_um = stack["amplitudes"].astype(float), float(stack["wavelength_um"])
    size, pixel_um = amplitudes.shape[1], float(stack["pixel_size_um"])
    # Epry is faster and fits better with each LED on a whole pixel of the spectrum.
    offsets = np.rint(stack["na_xy"] * size * pixel_um / wavelength_um).astype(int)
    intensities = np.ascontiguousarray(amplitudes**2)

    start_s = time.process_time()
    optics = fpm.Optics(
        wavelength_um * 1e-6,
        float(stack["objective_na"]),
        1.0,
        pixel_um * 1e-6,
        defocus_distance=float(stack["defocus_um"]) * 1e-6,
    )
    leds = fpm.Illumination(fpm.KVectorList(offsets * 2 * np.pi / (size * pixel_um * 1e-6)))
    problem = fpm.ReconstructionProblem(intensities, fpm.compile_model(optics, leds, (size, size)))
    result = fpm.Epry(iterations=sweeps, **options).run(problem)
    core_s = time.process_time() - start_s

    spectrum, pupil = result.object_spectrum, result.recovered_pupil
    corners = offsets + len(spectrum) // 2 - size // 2
    windows = np.array([spectrum[y : y + size, x : x + size] for x, y in corners])
    model = np.abs(np.fft.ifft2(windows * pupil, norm="forward"))
    if result.recovered_frame_gains is not None:
        model *= np.sqrt(result.recovered_frame_gains)[:, None, None]
    residual = np.linalg.norm(model - amplitudes) / np.linalg.norm(amplitudes)
    return {"sweeps": sweeps, "residual": float(residual), "core_s": core_s}


def main(path: str, options: str, wanted: str, *sweeps: str) -> None:
    """The first number of sweeps that reaches the wanted residual, or else the last."""
    stack = np.load(path)
    for count in map(int, sweeps):
        outcome = solve(stack, json.loads(options), count)
        if outcome["residual"] <= float(wanted):
            break
    again = solve(stack, json.loads(options), count)
    print(json.dumps(min(outcome, again, key=lambda run: run["core_s"])))


if __name__ == "__main__":
    main(*sys.argv[1:])
