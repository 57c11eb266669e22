"""A labelled folder of simulated holograms."""

from itertools import product
from pathlib import Path

import numpy as np

from hemolux.assays.platelets.settings import PAPER_DISTANCES_UM, PlateletSimulation
from hemolux.formats.plan import REFERENCES
from hemolux.progress import OnProgress, Progress
from hemolux.simulate.diluted_blood import Blood
from hemolux.simulate.fluorescence import simulate_fluorescence
from hemolux.simulate.folder import require_empty, write_capture_file, write_labels
from hemolux.simulate.lens_free import Sensor, Walls, simulate_hologram


def write_holograms(out: Path, settings: PlateletSimulation, on_progress: OnProgress) -> None:
    require_empty(out)
    places = list(product(range(settings.slides), range(settings.fields_per_slide)))
    labelled = []
    for slide, field in places:
        rng = np.random.default_rng([settings.seed, slide, *b"blood"])
        sensor = Sensor(distance_um=rng.uniform(*PAPER_DISTANCES_UM))
        blood = Blood(rng.uniform(4e6, 5.8e6), settings.platelets_per_ul)
        seed = int(rng.integers(2**48)) + field
        hologram = simulate_hologram(
            sensor, blood, seed=seed, size_px=settings.size_px, walls=Walls()
        )
        slide_name = f"sim-platelets-{settings.seed}-{slide + 1:02}"
        name = f"{slide_name}-field-{field + 1:02}.tif"
        write_capture_file(hologram.capture, out / name)
        if settings.fluorescence:
            write_capture_file(simulate_fluorescence(hologram, seed=seed), out / REFERENCES / name)
        labelled.append((name, hologram.labels, slide_name))
        on_progress(Progress("simulating", len(labelled), len(places)))
    write_labels(out, labelled)
