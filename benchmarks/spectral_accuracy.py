"""The spectral assay on unseen simulated slides and microscopes: cells, exposures and calls."""

from collections import Counter

import click
import numpy as np

import hemolux
from benchmarks.measure import at_least, at_most
from benchmarks.unstained_slides import microscope_of, slides, training_slides
from hemolux.assays import get_assay
from hemolux.assays.labelling import judge_candidates
from hemolux.assays.malaria.thin_scores import INFECTED_CLASSES
from hemolux.clinical.result import Call, Tally
from hemolux.clinical.unstained import UnstainedRules
from hemolux.fields import Finding, LabelledField
from hemolux.formats.model_file import Model
from hemolux.simulate.folder import MAX_SLIDES

# No training, calibration or choice of a setting has seen these seeds.
CELLS_SEED, HEALTHY_SEED, INFECTED_SEED = 101, 105, 106
SIDE_PX = 512
SLIDES = 20
# Each slide is given up after this many fields, should they be unsuitable.
MAX_FIELDS = 25


def run() -> None:
    training = training_slides()
    compare_cells(
        hemolux.train("spectral", training), hemolux.train("spectral", training, exposures=4)
    )
    for seed, share, wanted in (
        (HEALTHY_SEED, 0, Call.NEGATIVE),
        (INFECTED_SEED, 0.01, Call.POSITIVE),
    ):
        call_slides(hemolux.load_model("spectral"), seed, share, wanted)


def compare_cells(every_band: Model, few: Model) -> None:
    """Fields are about as large in cells as the paper's, and each is clustered by itself."""
    fields = slides(CELLS_SEED, count=16, fields=1, side_px=SIDE_PX, infected_share=0.1)
    full, learned = (hemolux.evaluate(model, fields) for model in (every_band, few))
    errors = full.counts["false_positives"] + full.counts["false_negatives"]
    by_clusters = sum(map(_clustering_errors, fields))
    click.echo(f"Simulated: {len(fields)} slides, a tenth of the cells infected")
    for name, evaluation in ("39 bands", full), ("4 exposures", learned):
        click.echo(f"  {name}: {evaluation.counts}, {evaluation.scores['balanced_accuracy']:.4f}")
    click.echo(f"  errors: the classifier {errors}, the paper's clustering {by_clusters}")
    at_least("share of cells found", full.scores["cells_found"], 0.98)
    at_most("classifier's errors over the clustering's", errors / by_clusters, 0.5)
    lost = (full.scores["balanced_accuracy"] or 0) - (learned.scores["balanced_accuracy"] or 0)
    at_most("points of balanced accuracy lost with 4 exposures", 100 * lost, 2)


def call_slides(model: Model, seed: int, infected_share: float, wanted: Call) -> None:
    slide_seeds = range(seed * MAX_SLIDES, seed * MAX_SLIDES + SLIDES)
    calls = Counter(_call(model, slide, infected_share).value for slide in slide_seeds)
    click.echo(f"Simulated: {SLIDES} slides at {infected_share:.0%} parasitaemia: {dict(calls)}")
    at_least(f"share called {wanted}", calls[wanted] / SLIDES, 0.95)


def _call(model: Model, slide: int, infected_share: float) -> Call:
    """Fields are added until there are the cells that a negative needs."""
    found: Counter[str] = Counter()
    for index in range(MAX_FIELDS):
        capture, _ = microscope_of(slide, SIDE_PX).field(
            slide, index, infected_share=infected_share
        )
        found.update(each.class_name for each in hemolux.analyse(model, capture).findings)
        if found.total() >= UnstainedRules().red_cells_for_negative:
            break
    calibration = model.manifest.card.calibration
    tally = Tally({"cells": found.total()}, unreviewed=found, calibration=calibration)
    return get_assay("spectral").summarise(tally).call


def _clustering_errors(field: LabelledField) -> int:
    """Each cluster is given the class of most of its cells, the best that an expert could do."""
    figures = get_assay("spectral").explore(field.open()).figures
    cells = {
        Finding("", x, y, width, height, 0): cluster
        for (x, y, width, height), cluster in zip(figures.boxes, figures.clusters, strict=True)
    }
    radius_px = float(np.median([cell.width for cell in cells])) / 2
    pairs = judge_candidates(list(cells), field.labels, INFECTED_CLASSES, radius_px=radius_px)
    counts = Counter((cells[cell], label is not None) for cell, label in pairs)
    infected = sum(label.class_name in INFECTED_CLASSES for label in field.labels)
    unfound = infected - sum(label is not None for _, label in pairs)
    return unfound + sum(min(counts[n, True], counts[n, False]) for n in set(figures.clusters))
