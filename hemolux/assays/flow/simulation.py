"""A folder of simulated recordings, each of two minutes with two more for flushing."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import tifffile

from hemolux.assays.flow.settings import FlowSimulation
from hemolux.fields import Label
from hemolux.progress import OnProgress, Progress
from hemolux.simulate.cytometer import Beads, Cytometer, Frames
from hemolux.simulate.folder import require_empty, write_labels

RECORDING_S = 120
FLUSHING_S = 120


def recordings(settings: FlowSimulation) -> Iterator[tuple[str, Beads, Iterator[Frames]]]:
    """Each one's round, beads and batches of frames, in order of time."""
    cytometer = _cytometer(settings)
    turns = list(product(range(1, settings.rounds + 1), dict.fromkeys(settings.diameters_um)))
    if settings.in_blocks:
        turns.sort(key=lambda turn: settings.diameters_um.index(turn[1]))
    for place, (number, diameter_um) in enumerate(turns):
        start_s = settings.start_minutes * 60 + place * (RECORDING_S + FLUSHING_S)
        start, end = map(cytometer.conditions_at, (start_s, start_s + RECORDING_S))
        beads, seed = Beads(diameter_um), [settings.seed, round(start_s)]
        # Blocks are no rounds, and must not be validated as if they were.
        name = f"{beads.name}-part" if settings.in_blocks else "round"
        yield (
            f"{name}-{number:02}",
            beads,
            cytometer.record(beads, settings.frames, start, end, seed),
        )


def write_recordings(out: Path, settings: FlowSimulation, on_progress: OnProgress) -> None:
    require_empty(out)
    out.mkdir(parents=True, exist_ok=True)
    (out / "setup.toml").write_text("simulated = true\nrecording = true\n")
    shape, labelled = (settings.frames, *_cytometer(settings).shape), []
    total = settings.rounds * len(set(settings.diameters_um))
    for done, (round_name, beads, batches) in enumerate(recordings(settings)):
        on_progress(Progress("simulating", done, total))
        name = f"{done + 1:03}-{beads.name}.tif"
        tifffile.imwrite(
            out / name,
            (frame for batch in batches for frame in batch),
            shape=shape,
            dtype=np.uint16,
            photometric="minisblack",
            metadata={"axes": "TYX"},
            bigtiff=True,
        )
        labelled.append((name, [Label(beads.name)], f"sim-{settings.seed}-{round_name}"))
    write_labels(out, labelled)


def _cytometer(settings: FlowSimulation) -> Cytometer:
    return Cytometer(**settings.model_dump(include={"seed", "binning", "grating", "drift"}))
