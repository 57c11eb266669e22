"""Train on one simulated thick-film microscope, and scan whole fields on another."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import hemolux
from benchmarks.measure import at_least, timed
from hemolux.simulate import write_folder


def run() -> None:
    with TemporaryDirectory() as scratch:
        first, second = Path(scratch, "first"), Path(scratch, "second")
        write_folder("thick", first, seed=0, slides=36, microscope_seed=0)
        # Free of noise, so that the exposures made from these frames have only their own.
        write_folder("thick", second, seed=1, size_px=1024, microscope_seed=1, noisy=False)
        for scheme in ("all", "learned"):
            model, cost = timed(partial(hemolux.train, "thick", first, scheme=scheme))
            findings = hemolux.evaluate(model, second)
            f1 = findings.scores["f1"]
            pixels = hemolux.evaluate(model, second, pixels=True).scores
            click.echo(
                f"Simulated, {scheme}: trained in {cost}. F1 {f1:.3f}, IoU {pixels['iou']:.3f}, "
                f"pixel accuracy {pixels['pixel_accuracy']:.4f}, {findings.counts}"
            )
    at_least("F1", f1, 0.9)
    at_least("IoU against the planted outlines", pixels["iou"], 2 * 0.284)
