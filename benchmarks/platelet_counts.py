"""The platelet starter on simulated holograms that lie outside its training draw."""

from collections import Counter
from itertools import count

import click
import numpy as np

import hemolux
from benchmarks.measure import at_least, at_most
from hemolux.assays import get_assay
from hemolux.assays.platelets.validation.alignment import matches_within
from hemolux.clinical.platelets import BLOOD_UL, PLATELET, RED_CELLS
from hemolux.clinical.result import Tally
from hemolux.learning.metrics import Confusion
from hemolux.simulate.diluted_blood import Blood
from hemolux.simulate.lens_free import Sensor, SimulatedHologram, simulate_hologram

LEVELS_PER_UL = (800_000, 250_000, 80_000, 20_000, 0)
PLATELETS = 1000
EMPTY_HOLOGRAMS = 20


def unseen(platelets_per_ul: float, seed: int) -> SimulatedHologram:
    """Indices, noise and red-cell density each lie just below or just above the training range.

    Platelets are only ever denser, since at the range's lower end they are near invisible.
    """
    rng = np.random.default_rng([seed, int(platelets_per_ul), *b"unseen"])
    blood = Blood(
        red_cells_per_ul=rng.choice([1.8e6, 7.8e6]),
        platelets_per_ul=platelets_per_ul,
        red_cell_index_excess=rng.choice([0.042, 0.078]),
        platelet_index_excess=0.052,
    )
    sensor = Sensor(distance_um=rng.uniform(400, 1200), noise=rng.choice([0.003, 0.055]))
    return simulate_hologram(sensor, blood, seed=int(rng.integers(2**62)))


def run() -> None:
    model, overall = hemolux.load_model("platelets"), Confusion(0, 0, 0)
    for level in LEVELS_PER_UL:
        totals: Counter[str] = Counter()
        examined: Counter[str] = Counter()
        for seed in count():
            hologram = unseen(level, seed)
            analysis = hemolux.analyse(model, hologram.capture)
            found = np.array([complex(finding.x, finding.y) for finding in analysis.findings])
            right, planted = matches_within(found, hologram.platelets, 5), len(hologram.platelets)
            overall += Confusion(right, len(found) - right, planted - right)
            totals.update(found=len(found), planted=planted, red=len(hologram.red_cells))
            totals.update(holograms=1, unsuitable=not analysis.suitable)
            examined.update(analysis.examined)
            if totals["planted"] >= PLATELETS if level else seed + 1 == EMPTY_HOLOGRAMS:
                break
        tally = Tally(
            examined, {PLATELET: totals["found"]}, calibration=model.manifest.card.calibration
        )
        per_ul = get_assay("platelets").summarise(tally).lines[0].value
        red_share = examined[RED_CELLS] / totals["red"]
        click.echo(f"Simulated, {level:,} per µL: {dict(totals)}, {red_share:.1%} of red cells")
        if level:
            at_most("error of the count", abs(totals["found"] / totals["planted"] - 1), 0.05)
            corrected = per_ul * examined[BLOOD_UL] / totals["planted"]
            at_most("error of the corrected count", abs(corrected - 1), 0.05)
        else:
            at_most("findings per µL", totals["found"] / examined[BLOOD_UL], 5000)
    at_least("F within 5 pixels", overall.f1, 0.95)
