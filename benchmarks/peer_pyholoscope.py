"""PyHoloscope's side of the `holograms` benchmark. It runs in an environment of its own."""

import json
import sys
import time
from importlib import import_module

import numpy as np

path, *numbers = sys.argv[1:]
pixel_um, wavelength_um, nearest_um, furthest_um = map(float, numbers)
peer = import_module("pyholoscope")
amplitude = np.load(path)
# Its fastest way: single precision, compiled propagators, and the spectrum made once.
spectrum = np.fft.fft2(amplitude).astype(np.complex64)


def refocus(depth_um: float) -> None:
    propagator = peer.propagator(amplitude, wavelength_um, pixel_um, depth_um, use_numba=True)
    peer.refocus(spectrum, propagator, fourier_domain=True)


refocus(nearest_um)
refocus_s = []
for depth_um in np.linspace(nearest_um, furthest_um, 5):
    started = time.process_time()
    refocus(float(depth_um))
    refocus_s.append(time.process_time() - started)

focus_s, found_um = {}, {}
for metric in ("peak", "brenner", "dark_focus"):
    started = time.process_time()
    found_um[metric] = peer.find_focus(
        amplitude, wavelength_um, pixel_um, (nearest_um, furthest_um), metric, numba=True
    )
    focus_s[metric] = time.process_time() - started
print(
    json.dumps(
        {
            "refocus_s": min(refocus_s),
            "focus_s": min(focus_s.values()),
            "found_um": {metric: float(found) for metric, found in found_um.items()},
        }
    )
)
