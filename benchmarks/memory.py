"""Peak memory of training on simulated stacks of 12 megapixels and 123 frames."""

import csv
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import tifffile

import hemolux
from benchmarks.measure import at_most, in_new_process, timed
from hemolux.simulate import write_folder

TILE_PX = 504
DOWN, ACROSS = 6, 8
SLIDES = 3


def run() -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "stacks")
        _write_large_stacks(folder)
        size_gb = sum(path.stat().st_size for path in folder.glob("*.tif")) / 1e9
        cost, peak_mb = in_new_process(_train, folder)
    click.echo(f"Simulated: {SLIDES} stacks, {size_gb:.1f} GB in all, trained in {cost}")
    at_most("peak memory, MB", peak_mb, 3000)


def _train(folder: Path) -> str:
    return str(timed(lambda: hemolux.train("thick", folder))[1])


def _write_large_stacks(folder: Path) -> None:
    """Each is a small simulated field, repeated across the frame with its labels."""
    for path in write_folder("thick", folder, slides=SLIDES, size_px=TILE_PX):
        frames = tifffile.imread(path)
        tifffile.imwrite(
            path,
            (np.tile(frame, (DOWN, ACROSS)) for frame in frames),
            shape=(len(frames), DOWN * TILE_PX, ACROSS * TILE_PX),
            dtype=frames.dtype,
            bigtiff=True,
        )
    with (folder / "labels.csv").open(newline="") as stream:
        labels = list(csv.DictReader(stream))
    with (folder / "labels.csv").open("w", newline="") as stream:
        writer = csv.DictWriter(stream, labels[0].keys())
        writer.writeheader()
        writer.writerows(
            label | {"x": float(label["x"]) + x * TILE_PX, "y": float(label["y"]) + y * TILE_PX}
            for label in labels
            for y, x in np.ndindex(DOWN, ACROSS)
        )
