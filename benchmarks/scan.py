"""From pixels in memory to findings on 12 megapixels, against paper 000's network in torch."""

import os
from pathlib import Path
from statistics import median

import click
import numpy as np
from numpy.typing import NDArray

import hemolux
from benchmarks.measure import Cost, at_least, at_most, in_new_process, public_data, timed
from hemolux.formats.folder import labelled_fields
from hemolux.optics.capture import Capture
from hemolux.optics.exposure import digital_sums
from hemolux.simulate import Film, SimulatedMicroscope, SimulatedSlide, simulate_field

HEIGHT, WIDTH = 3036, 4024
REPEATS = 5
DEMO_MODELS = Path(__file__).parents[1] / "backend" / "demo" / "models"


def run() -> None:
    baseline, _ = in_new_process(_paper_network_cost)
    click.echo(f"Paper 000's network, dense at stride 4, on {os.cpu_count()} cores: {baseline}")
    cases: list[tuple[str, str | Path, Capture, float]] = [
        ("Thick film, two exposures (simulated)", *_exposures("thick"), 25),
        ("Thin film, two exposures (simulated)", *_exposures("thin"), 25 / 3),
    ]
    if os.environ.get("HEMOLUX_DATA"):
        cases += [
            ("Thick film, real photographs", "thick", _mosaic("makerere-thick-smear"), 25),
            ("Thin film, real photographs", "thin", _mosaic("iml-thin-smear"), 25 / 3),
        ]
    else:
        click.echo("Photographs are left out, since HEMOLUX_DATA is not set.")
    for title, model, capture, speed_up in cases:
        (cost, findings), peak_mb = in_new_process(_analysis_cost, model, capture)
        click.echo(f"{title}: {cost}, {findings:,} findings")
        at_least("times as fast", baseline.wall_s / cost.wall_s, round(speed_up, 2))
        at_most("peak memory, MB", peak_mb, 500)


def _analysis_cost(model_name: str | Path, capture: Capture) -> tuple[Cost, int]:
    model = hemolux.load_model(model_name)
    runs = [timed(lambda: hemolux.analyse(model, capture)) for _ in range(REPEATS)]
    analysis = runs[0][0]
    if not analysis.suitable:
        raise click.ClickException(f"Nothing was scanned: {analysis.faults[0].message}")
    cost = Cost(median(cost.wall_s for _, cost in runs), median(cost.core_s for _, cost in runs))
    return cost, len(analysis.findings)


def _paper_network_cost() -> Cost:
    """At its best: one input channel, torch's quickest layout, and tiles that fit the cache."""
    import torch

    from hemolux.learning.networks import PAPER_WINDOW_PX, paper_network

    network = paper_network(1, 2).eval()
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    field = torch.rand(1, 1, HEIGHT, WIDTH)
    tile_px, overlap_px = 512, PAPER_WINDOW_PX - 4

    def scan() -> None:
        for top in range(0, HEIGHT - overlap_px, tile_px):
            for left in range(0, WIDTH - overlap_px, tile_px):
                rows = slice(top, top + tile_px + overlap_px)
                network(field[..., rows, left : left + tile_px + overlap_px])

    with torch.inference_mode():
        network(field[..., :tile_px, :tile_px])
        return timed(scan)[1]


def _exposures(film: Film) -> tuple[Path, Capture]:
    path = DEMO_MODELS / f"{film}.hemolux"
    pattern = hemolux.load_model(path).manifest.pattern
    assert pattern
    slide = SimulatedSlide.from_seed(film, 5000)
    stack = simulate_field(SimulatedMicroscope.for_film(film, seed=0), slide, size_px=760).capture
    exposures = digital_sums(stack, pattern.frame_weights())
    counts = (exposures * (4000 / exposures.max(axis=(1, 2), keepdims=True))).astype(np.uint16)
    return path, Capture(_filled([counts]), stack.optics)


def _mosaic(name: str) -> Capture:
    """Real fields side by side, stored as a decoder gives them: colour by colour in each pixel."""
    fields = labelled_fields(public_data(name))[:30]
    planes = _filled([field.open().read() for field in fields])
    return Capture.from_rgb(np.ascontiguousarray(np.moveaxis(planes, 0, 2)))


def _filled(tiles: list[NDArray[np.integer]]) -> NDArray[np.integer]:
    _, height, width = tiles[0].shape
    across, down = -(-WIDTH // width), -(-HEIGHT // height)
    rows = [[tiles[(y * across + x) % len(tiles)] for x in range(across)] for y in range(down)]
    return np.block(rows)[:, :HEIGHT, :WIDTH].copy()
