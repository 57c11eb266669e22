"""Calls and counts on a simulated cohort of thick films.

The cohort's cells are drawn from a detector's errors, which are measured on rendered fields. A
dozen other slides are rendered in full, to see whether they agree with the draws.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import click
import numpy as np

from benchmarks.measure import at_least, at_most
from benchmarks.rendered_slides import ReadSlide, read_slide, trained_model
from hemolux.assays import get_assay
from hemolux.assays.malaria.slide_scores import THRESHOLDS
from hemolux.clinical.calibration import ExpectedFindings, SlideCount, calibrate
from hemolux.clinical.malaria import MalariaRules
from hemolux.clinical.result import Call, SlideResult, Tally
from hemolux.errors import InputError
from hemolux.formats.model_file import Model, SlideCalibration
from hemolux.learning.scorecard import ranking_of
from hemolux.simulate import SimulatedSlide

WHITE_CELLS = 2000
# Assumed: how far a slide's false findings stray from what its stain deposits explain.
UNEXPLAINED_SPREAD = 0.3
RENDERED_PER_UL = (0, 0, 0, 0, 110, 140, 170, 200, 300, 600, 1200, 2000)


@dataclass(frozen=True)
class Errors:
    false_per_deposit: float
    sensitivities: list[float]
    white_cell_share: float

    @classmethod
    def measured(cls, slides: Sequence[ReadSlide], threshold: float) -> "Errors":
        counts = [ranking_of(read.fields).at(threshold) for read in slides]
        deposits = sum(_deposits_per_ul(read.slide) * read.volume_ul for read in slides)
        counted = sum(read.white_cells(threshold) for read in slides)
        return cls(
            # Half a finding keeps a clean sample from passing for a perfect detector.
            (sum(count.false_positives for count in counts) + 0.5) / deposits,
            [count.recall or 0 for count in counts],
            counted / sum(read.true_white_cells for read in slides),
        )

    def draw(self, slide: SimulatedSlide, per_ul: float, rng: np.random.Generator) -> SlideCount:
        """The blood is examined until `WHITE_CELLS` are counted. Its volume is as they imply."""
        true_ul = rng.gamma(WHITE_CELLS) / (self.white_cell_share * slide.white_cells_per_ul)
        false_per_ul = self.false_per_deposit * _deposits_per_ul(slide)
        false = rng.poisson(true_ul * false_per_ul * rng.lognormal(0, UNEXPLAINED_SPREAD))
        parasites = rng.poisson(true_ul * per_ul)
        found = rng.binomial(parasites, rng.choice(self.sensitivities))
        return SlideCount(WHITE_CELLS / slide.white_cells_per_ul, parasites, found, false)

    def calibration(self) -> SlideCalibration:
        rng = np.random.default_rng(0)
        densities = enumerate([0] * 100 + [1000] * 50, 10_000)
        slides = [self.draw(_slide(seed), per_ul, rng) for seed, per_ul in densities]
        return calibrate(slides, simulated=True)


def measured_slides(model: Model) -> list[ReadSlide]:
    return [read_slide(model, 500 + n, 3000, white_cells=150, threshold=0.5) for n in range(12)]


def best_threshold(slides: Sequence[ReadSlide]) -> float:
    def detection_limit_per_ul(threshold: float) -> float:
        try:
            expected = ExpectedFindings(Errors.measured(slides, threshold).calibration(), 0.25)
        except InputError:
            return np.inf
        return expected.detection_limit_per_ul(MalariaRules().specificity)

    threshold = min(THRESHOLDS, key=detection_limit_per_ul)
    click.echo(
        f"At a score of {threshold}, {detection_limit_per_ul(threshold):.0f} per µL are detected."
    )
    return threshold


def score_cohort(errors: Errors) -> None:
    calibration, rng = errors.calibration(), np.random.default_rng(1)
    click.echo(f"Simulated, drawn from measured errors. Calibration: {calibration}")
    densities = np.r_[np.zeros(300), rng.uniform(100, 200, 100), 200 * 10 ** rng.random(100)]
    results = []
    for seed, per_ul in enumerate(densities, 20_000):
        drawn = errors.draw(_slide(seed), per_ul, rng)
        results.append(_result(_slide(seed), drawn.found + drawn.false, WHITE_CELLS, calibration))
    calls = np.array([result.call for result in results])
    value, low, high = np.array([_density(result) for result in results]).T
    is_positive = calls == Call.POSITIVE
    at_least("specificity", float(np.mean(calls[:300] == Call.NEGATIVE)), 0.95)
    at_least("sensitivity", float(is_positive[300:].mean()), 0.95)
    low_group, high_group = is_positive[300:].reshape(2, -1).mean(axis=1)
    click.echo(f"  at 100 to 200 per µL: {low_group:.2f}; above: {high_group:.2f}")
    is_close = np.abs(value[400:] / densities[400:] - 1) <= 0.25
    at_least("counts within 25%, at 200 to 2,000 per µL", float(is_close.mean()), 0.75)
    is_covered = (low <= densities) & (densities <= high)
    coverage = float(is_covered[300:][is_positive[300:]].mean())
    at_least("coverage of the intervals given for infected slides", coverage, 0.92)
    at_most("the same", coverage, 0.98)


def agrees(model: Model, errors: Errors, threshold: float, number: int) -> bool:
    """Whether a rendered slide's findings lie in the middle 95% of its draws."""
    per_ul, rng = RENDERED_PER_UL[number], np.random.default_rng(number)
    read = read_slide(model, 30_000 + number, per_ul, white_cells=WHITE_CELLS, threshold=threshold)
    counts = ranking_of(read.fields).at(threshold)
    findings, white_cells = (
        counts.true_positives + counts.false_positives,
        read.white_cells(threshold),
    )
    draws = [errors.draw(read.slide, per_ul, rng) for _ in range(2000)]
    low, high = np.quantile([draw.found + draw.false for draw in draws], [0.025, 0.975])
    result = _result(read.slide, findings, white_cells, errors.calibration())
    click.echo(
        f"  Rendered at {per_ul} per µL: {findings} findings ({counts.false_positives} false) and "
        f"{white_cells} white cells; draws give {low:.0f} to {high:.0f}. "
        f"{result.call}, {_density(result)[0]:.0f} per µL"
    )
    return bool(low <= findings * WHITE_CELLS / white_cells <= high)


def run() -> None:
    model = trained_model()
    slides = measured_slides(model)
    threshold = best_threshold(slides)
    errors = Errors.measured(slides, threshold)
    score_cohort(errors)
    agreeing = sum(agrees(model, errors, threshold, n) for n in range(len(RENDERED_PER_UL)))
    at_least("rendered slides that agree with the draws, of 12", agreeing, 10)


def _slide(seed: int) -> SimulatedSlide:
    return SimulatedSlide.from_seed("thick", seed)


def _deposits_per_ul(slide: SimulatedSlide) -> float:
    return slide.deposits_per_mm2 / (slide.blood_depth_um / 1000)


def _result(
    slide: SimulatedSlide, findings: int, white_cells: int, calibration: SlideCalibration
) -> SlideResult:
    tally = Tally(
        {},
        unreviewed={"parasite": findings, "white_cell": white_cells},
        measured={"white_cells_per_ul": slide.white_cells_per_ul},
        model_classes=frozenset({"parasite", "white_cell"}),
        calibration=calibration,
    )
    return get_assay("thick").summarise(tally)


def _density(result: SlideResult) -> tuple[float, float, float]:
    """With its interval, or NaN if the slide was not called positive."""
    for line in result.lines:
        if line.name.code == "parasites_per_ul" and line.interval:
            return line.value, *line.interval
    return np.nan, np.nan, np.nan
