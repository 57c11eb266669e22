"""A model's errors from slide to slide, and what they mean for the count on a new slide.

Debris and stain vary, so each slide has its own rate of false findings. With that rate drawn
from a gamma distribution, a slide's count is negative binomial.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import betainc, gammaln

from hemolux.clinical.intervals import Estimate
from hemolux.errors import InputError
from hemolux.formats.model_file import SlideCalibration

MIN_NEGATIVE_SLIDES = 10
MIN_POSITIVE_SLIDES = 3
MIN_SENSITIVITY = 0.2


@dataclass(frozen=True)
class SlideCount:
    """One labelled slide: its objects, how many of them were found, and the false findings."""

    volume_ul: float
    labelled: int
    found: int
    false: int


def calibrate(slides: Sequence[SlideCount], *, simulated: bool) -> SlideCalibration:
    negative = [slide for slide in slides if not slide.labelled]
    positive = [slide for slide in slides if slide.labelled]
    if len(negative) < MIN_NEGATIVE_SLIDES or len(positive) < MIN_POSITIVE_SLIDES:
        raise InputError(
            f"Calibration needs {MIN_NEGATIVE_SLIDES} negative and {MIN_POSITIVE_SLIDES} positive "
            f"slides with a count of cells, and has {len(negative)} and {len(positive)}."
        )
    calibration = measured_errors(negative, positive, simulated=simulated)
    if (share := calibration.sensitivity) < MIN_SENSITIVITY:
        raise InputError(f"The model finds {share:.0%} of parasites, too few to count by.")
    return calibration


def measured_errors(
    negative: Sequence[SlideCount], positive: Sequence[SlideCount], *, simulated: bool
) -> SlideCalibration:
    """False findings from the first slides, and sensitivity from the second."""
    sensitivity, sensitivity_sd = _sensitivity(positive)
    false_per_ul, false_sd_per_ul = _false_rate(negative)
    return SlideCalibration(
        false_per_ul=false_per_ul,
        false_sd_per_ul=false_sd_per_ul,
        sensitivity=max(sensitivity, 1e-6),
        sensitivity_sd=sensitivity_sd,
        negative_slides=len(negative),
        positive_slides=len(positive),
        simulated=simulated,
    )


def _false_rate(slides: Sequence[SlideCount]) -> tuple[float, float]:
    """Mean and spread of the next slide's rate, over all the rates that could explain these.

    Few or small slides therefore give a wide spread, where a plain estimate could give none.
    """
    counts = np.array([slide.false for slide in slides])
    volumes = np.array([slide.volume_ul for slide in slides])
    mean = (counts.sum() + 0.5) / volumes.sum() * np.geomspace(1 / 30, 30, 241)[:, None, None]
    shape = np.geomspace(0.05, 2, 40)[:, None] ** -2
    odds = mean * volumes / shape
    likelihoods = gammaln(counts + shape) - gammaln(shape) + counts * np.log(odds)
    likelihoods -= (counts + shape) * np.log1p(odds)
    # The square root is Jeffreys' prior for a rate, on a logarithmic grid.
    belief = likelihoods.sum(axis=2, keepdims=True) + np.log(mean) / 2
    weights = np.exp(belief - belief.max())
    weights /= weights.sum()
    expected = float((weights * mean).sum())
    return expected, math.sqrt((weights * mean**2 * (1 + 1 / shape)).sum() - expected**2)


def _sensitivity(slides: Sequence[SlideCount]) -> tuple[float, float]:
    """The spread is what counting noise leaves unexplained, plus the doubt about the mean."""
    parasites = np.array([slide.labelled for slide in slides])
    shares = np.array([slide.found for slide in slides]) / parasites
    # Beyond some dozens of parasites, a slide says no more about other slides.
    weights = np.minimum(parasites, 50)
    mean = np.average(shares, weights=weights)
    seen = np.average((shares - mean) ** 2, weights=weights) * len(slides) / max(len(slides) - 1, 1)
    counting = np.average(mean * (1 - mean) / parasites, weights=weights)
    doubt = max(seen, counting) / len(slides) + 1 / parasites.sum() ** 2
    return float(mean), math.sqrt(max(seen - counting, 0) + doubt)


@dataclass(frozen=True)
class ExpectedFindings:
    """The count of findings that a calibrated model gives in `volume_ul` of blood."""

    calibration: SlideCalibration
    volume_ul: float

    @property
    def false(self) -> float:
        return self.calibration.false_per_ul * self.volume_ul

    def threshold(self, specificity: float) -> int:
        """The most findings that a negative slide may show."""
        return math.ceil(_root(lambda count: specificity - self._at_most(count, parasites=0)))

    def detection_limit_per_ul(self, specificity: float) -> float:
        """The density at which 95% of slides pass the threshold."""
        threshold = self.threshold(specificity)
        return _root(lambda parasites: self._at_most(threshold, parasites) - 0.05) / self.volume_ul

    def objects(self, findings: int) -> Estimate:
        """The parasites or platelets that would explain a count, with a mid-p interval."""

        def tail(parasites: float) -> float:
            return (self._at_most(findings, parasites) + self._at_most(findings - 1, parasites)) / 2

        sensitivity = self.calibration.sensitivity
        value = max(findings - self.false, 0) / sensitivity
        low, high = (_root(lambda n, p=p: tail(n) - p) for p in (0.975, 0.025))  # type: ignore[misc]
        # A slide with less debris than usual can still hide a few parasites.
        return Estimate(value, min(low, value), max(high, value + 3 / sensitivity))

    def _at_most(self, count: float, parasites: float) -> float:
        if count < 0:
            return 0
        errors = self.calibration
        mean = self.false + errors.sensitivity * parasites
        # Past this, no density is too high to give a count of zero.
        sensitivity_sd = min(errors.sensitivity_sd, errors.sensitivity / 2)
        spread = math.hypot(errors.false_sd_per_ul * self.volume_ul, sensitivity_sd * parasites)
        return float(betainc((mean / spread) ** 2, count + 1, mean / (mean + spread**2)))


def _root(falling: Callable[[float], float]) -> float:
    """Where a falling function of a count crosses zero, or 0 if it starts below."""
    if falling(0) <= 0:
        return 0
    high = 1.0
    while falling(high) > 0:
        high *= 4
    return brentq(falling, 0, high)
