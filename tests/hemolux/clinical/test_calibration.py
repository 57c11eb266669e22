import numpy as np
import pytest

from hemolux.clinical.calibration import ExpectedFindings, SlideCount, calibrate
from hemolux.errors import InputError


def slide(rng, parasites_per_ul, volume_ul=0.25):
    """60 ± 30 false findings per µL, and 85% of parasites found."""
    parasites = rng.poisson(parasites_per_ul * volume_ul)
    false = rng.poisson(rng.gamma(4, 15) * volume_ul)
    return SlideCount(volume_ul, parasites, rng.binomial(parasites, rng.beta(85, 15)), false)


def test_planted_errors_are_recovered_and_hold_on_new_slides():
    rng = np.random.default_rng(0)
    calibration = calibrate([slide(rng, d) for d in [0] * 300 + [800] * 60], simulated=True)
    assert calibration.false_per_ul == pytest.approx(60, rel=0.1)
    assert calibration.false_sd_per_ul == pytest.approx(30, rel=0.15)
    assert calibration.sensitivity == pytest.approx(0.85, abs=0.02)

    expected = ExpectedFindings(calibration, 0.25)
    threshold, limit = expected.threshold(0.975), expected.detection_limit_per_ul(0.975)

    def findings(density):
        return np.array([s.found + s.false for s in (slide(rng, density) for _ in range(1000))])

    assert np.mean(findings(0) <= threshold) == pytest.approx(0.975, abs=0.015)
    assert np.mean(findings(limit) > threshold) == pytest.approx(0.95, abs=0.025)
    intervals = [expected.objects(count).interval for count in findings(600)]
    assert np.mean([low <= 150 <= high for low, high in intervals]) == pytest.approx(
        0.95, abs=0.025
    )


def test_small_clean_slides_do_not_promise_a_clean_large_one():
    slides = [SlideCount(0.002, 0, 0, 0)] * 10 + [SlideCount(0.002, 20, 18, 0)] * 3
    assert ExpectedFindings(calibrate(slides, simulated=True), 0.25).threshold(0.975) > 30


def test_too_few_negative_slides_are_refused():
    with pytest.raises(InputError, match="has 9 and 3"):
        calibrate([SlideCount(1, 0, 0, 2)] * 9 + [SlideCount(1, 9, 9, 2)] * 3, simulated=False)
