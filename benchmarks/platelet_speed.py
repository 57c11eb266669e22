"""A 13-megapixel hologram to a count, against the paper's pipeline in plain NumPy and torch."""

from dataclasses import replace

import click
import numpy as np

import hemolux
from benchmarks.measure import Cost, at_least, at_most, in_new_process, timed
from benchmarks.planted_holograms import LENS_FREE, plain_recovery
from hemolux.assays.platelets.detector import channels_of
from hemolux.assays.platelets.peaks import components
from hemolux.optics.capture import Capture
from hemolux.simulate.diluted_blood import Blood
from hemolux.simulate.lens_free import Sensor, simulate_hologram

SENSOR = Sensor(vignetting=0)


def run() -> None:
    # A specimen that repeats can be tiled without a seam. Cropping then gives it real edges.
    tile = simulate_hologram(SENSOR, Blood(), seed=0, size_px=1120, unseen_px=0).capture
    capture = replace(tile, pixels=np.tile(tile.read(), (1, 3, 4))[:, :3120, :4208].copy())
    (found, ours), peak_mb = in_new_process(_ours, capture)
    theirs, _ = in_new_process(_papers, capture)
    click.echo(f"Simulated, 4208 × 3120: {found} platelets in {ours}; the paper's way {theirs}")
    at_least("times as fast", theirs.wall_s / ours.wall_s, 8)
    at_most("peak MB", peak_mb, 2000)


def _ours(capture: Capture) -> tuple[int, Cost]:
    model = hemolux.load_model("platelets")
    hemolux.analyse(model, replace(capture, pixels=capture.read()[:, :512, :512]))
    analysis, cost = timed(lambda: hemolux.analyse(model, capture))
    return len(analysis.findings), cost


def _papers(capture: Capture) -> Cost:
    """It is told the distance, so it pays for no autofocus. Its network is untrained."""
    import torch

    from hemolux.learning.networks import paper_wave_network

    network = paper_wave_network()

    def count() -> int:
        intensity = capture.read()[0].astype(np.float64)
        wave = plain_recovery(np.sqrt(intensity / intensity.mean()), SENSOR.distance_um, LENS_FREE)
        with torch.no_grad():
            logits = network(torch.from_numpy(channels_of(wave.astype(np.complex64)))[None])
        return len(components(logits.sigmoid()[0, 0].numpy()))

    return timed(count)[1]
