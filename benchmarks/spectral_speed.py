"""One field of the paper's size, from files to per-cell results, against the paper's steps."""

import csv
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import tifffile
from numpy.typing import NDArray
from scipy.cluster import hierarchy
from skimage import draw, filters, morphology

import hemolux
from benchmarks.measure import Cost, at_least, at_most, in_new_process, timed
from hemolux.optics.bands import PAPER_BANDS
from hemolux.progress import ignore_progress
from hemolux.simulate.multispectral import (
    PAPER_PIXEL_UM,
    MultispectralMicroscope,
    write_multispectral_folder,
)

SHAPE = (1944, 2592)
# The baseline fits its surface to one cell-free pixel in this many, along each axis.
FIT_STEP = 8


def run(shape: tuple[int, int] = SHAPE) -> None:
    with TemporaryDirectory() as scratch:
        write_multispectral_folder(
            MultispectralMicroscope(shape, pixel_size_um=PAPER_PIXEL_UM),
            Path(scratch),
            seed=104,
            slides=1,
            fields_per_slide=1,
            infected_share=0.03,
            on_progress=ignore_progress,
        )
        [stack] = Path(scratch).glob("*.tif")
        (cells, ours), peak_mb = in_new_process(_ours, stack)
        (picked, paper), paper_mb = in_new_process(_papers, stack)
    click.echo(f"Simulated: 39 × {shape[1]} × {shape[0]}, with 78 references")
    click.echo(f"  Hemolux finds and classifies {cells} cells: {ours}")
    click.echo(f"  the paper's steps on {picked} given cells: {paper}, {paper_mb:.0f} MB")
    at_least("times faster", paper.wall_s / ours.wall_s, 5)
    at_least("times faster in core-seconds", paper.core_s / ours.core_s, 5)
    at_most("peak memory, MB", peak_mb, 1500)


def _ours(stack: Path) -> tuple[int, Cost]:
    model = hemolux.load_model("spectral")
    analysis, cost = timed(lambda: hemolux.analyse(model, stack))
    assert analysis.suitable, analysis.faults
    return len(analysis.findings), cost


def _papers(stack: Path) -> tuple[int, Cost]:
    """The cells' centres are given, as the paper's were picked by hand."""
    with stack.with_name("labels.csv").open(newline="") as stream:
        centres = [(float(row["y"]), float(row["x"])) for row in csv.DictReader(stream)]
    clusters, cost = timed(lambda: _papers_steps(stack, centres))
    return len(clusters), cost


def _papers_steps(stack: Path, centres: list[tuple[float, float]]) -> NDArray[np.int32]:
    frames, count = tifffile.memmap(stack, mode="r"), len(PAPER_BANDS)
    soret = frames[1] - frames[count + 1].astype(np.float32)
    is_free = (soret > filters.threshold_otsu(soret))[::FIT_STEP, ::FIT_STEP]
    is_free = morphology.erosion(is_free, morphology.disk(1))
    y, x = np.meshgrid(*(np.linspace(-1, 1, n, dtype="f4") for n in soret.shape), indexing="ij")
    terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=-1)
    free_terms = terms[::FIT_STEP, ::FIT_STEP][is_free]
    discs = [draw.disk(centre, 3, shape=soret.shape) for centre in centres]
    spectra = np.empty((len(centres), count))
    for band, light in enumerate(PAPER_BANDS):
        dark = frames[count + band].astype(np.float32)
        sample = frames[band] - dark
        if light.mode == "scattering":
            bright = frames[2 * count + band] - dark
        else:
            bright = terms @ np.linalg.lstsq(free_terms, sample[::FIT_STEP, ::FIT_STEP][is_free])[0]
        filtered = filters.median(sample / bright, np.ones((3, 3), bool))
        spectra[:, band] = [filtered[disc].mean() for disc in discs]
    scores = np.linalg.svd(spectra, full_matrices=False)[0]
    return hierarchy.fcluster(hierarchy.linkage(scores[:, :3], "ward"), 3, "maxclust")
