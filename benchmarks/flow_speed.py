"""Subtraction, gate and weighted sum against paper 003's NumPy steps, on the same frames."""

from collections.abc import Callable
from typing import Any

import click
import numpy as np

from benchmarks.measure import at_least, at_most, timed
from hemolux.assays.flow import kernels
from hemolux.assays.flow.sorter import FlowParameters, Sorter
from hemolux.formats.model_file import Card, Manifest, Model
from hemolux.simulate.cytometer import Beads, Cytometer

CLASSES = ("a", "b")
REPEATS = 15


def run() -> None:
    single, batched, per_second = _compare(binning=20, count=2000)
    at_least("32 × 26, one frame a call, times faster", single, 10)
    at_least("32 × 26, in batches, times faster", batched, 50)
    at_least("32 × 26, in batches, million frames a second", per_second / 1e6, 5)
    at_least("316 × 254, one frame a call, times faster", _compare(binning=2, count=100)[0], 6)


def _compare(*, binning: int, count: int) -> tuple[float, float, float]:
    cytometer = Cytometer(binning=binning)
    now = cytometer.conditions_at(0)
    stack = np.concatenate(list(cytometer.record(Beads(15.2), count, now, now, [0])))
    frames, flat = list(stack), stack.reshape(count, -1)
    threshold = float(np.quantile(kernels.perturbations(flat), 0.92, method="midpoint"))
    weights = np.random.default_rng(0).standard_normal(flat.shape[1] + 1)
    sorter = _sorter(weights, threshold, cytometer.shape)
    watch = sorter.watch()

    def as_in_the_paper() -> list[str | None]:
        """The weighted sum is spared for frames that the gate rejects."""
        names: list[str | None] = [None]
        for frame, previous in zip(frames[1:], frames, strict=False):
            name = None
            if names[-1] is None:
                change = frame.astype(float) - previous.astype(float)
                if np.sum(change**2) > threshold:
                    name = CLASSES[int(change.ravel() @ weights[:-1] + weights[-1] > 0)]
            names.append(name)
        return names

    expected, (accepted, logits) = as_in_the_paper(), sorter.sift(flat)
    in_batch = dict(zip(accepted.tolist(), logits.argmax(axis=1).tolist(), strict=True))
    events = {at: CLASSES.index(name) for at, name in enumerate(expected) if name}
    differing = sum(watch(frame) != name for frame, name in zip(frames, expected, strict=True))
    at_most("decisions that differ", differing + len(in_batch.items() ^ events.items()), 0)
    paper, single, batched = (
        _least_s(work) / count
        for work in (as_in_the_paper, lambda: list(map(watch, frames)), lambda: sorter.sift(flat))
    )
    click.echo(f"  µs a frame: NumPy {paper * 1e6:.3g}, {single * 1e6:.3g}, {batched * 1e6:.3g}")
    return paper / single, paper / batched, 1 / batched


def _least_s(work: Callable[[], Any]) -> float:
    return min(timed(work)[1].core_s for _ in range(REPEATS))


def _sorter(weights: Any, threshold: float, shape: tuple[int, int]) -> Sorter:
    parameters = FlowParameters(
        height=shape[0],
        width=shape[1],
        binning=1,
        gate_threshold=threshold,
        is_linear=True,
        is_validated=False,
    )
    card = Card(title="Random weights", data="none")
    manifest = Manifest(
        assay="flow",
        classes=list(CLASSES),
        threshold=0,
        card=card,
        parameters=parameters.model_dump(),
    )
    return Sorter(Model(manifest, {}, {"linear": weights[None], "beam": weights[1:]}))
