from datetime import UTC, datetime
from uuid import uuid4

import numpy as np
import pytest

from hemolux.errors import InputError
from hemolux.optics.calibration import Calibration, CalibrationSummary, fit_pattern
from hemolux.optics.capture import Capture, Light
from hemolux.optics.correction import FrameRecord, corrected
from hemolux.optics.led_array import parse_led_array
from hemolux.optics.pattern import Pattern

SHAPE = (1, 10, 14)


def summary_with(**changes):
    plain = {"dark_level": 0, "read_noise_counts": 0, "flat_minimum": 1, "linearity_error": None}
    plain |= {"led_gains": (), "dead_leds": (), "response": (), "electrons_per_count": 3}
    return CalibrationSummary(id=uuid4(), made_at=datetime.now(UTC), shape=SHAPE, **plain | changes)


@pytest.fixture
def calibration():
    rng = np.random.default_rng(0)
    dark, flat = rng.uniform(50, 70, SHAPE), rng.uniform(0.7, 1.1, SHAPE)
    return Calibration.from_bytes(Calibration(summary_with(), dark, flat).to_bytes())


def record(**details):
    return FrameRecord(light=Light(), full_scale=4095, **details)


def test_it_recovers_the_planted_scene_and_leaves_the_raw_pixels(calibration):
    scene = np.random.default_rng(1).uniform(0, 1000, (2, 10, 14))
    raw = scene * calibration.flat / np.reshape([1, 4], (2, 1, 1)) + calibration.dark
    before = raw.copy()
    capture = corrected(Capture(raw), [record(), record(scale=4)], calibration)
    assert capture.read() == pytest.approx(scene, abs=0.01)
    assert capture.optics.electrons_per_count == 3
    assert (raw == before).all()


def test_a_mosaic_vanishes_and_a_pixel_is_the_same_in_every_region(calibration):
    mosaic = np.tile([[110, 210], [210, 50]], (2, 5, 7))
    records = [record(bayer="RGGB", black_level=10)] * 2
    assert (corrected(Capture(mosaic), records, None).read() == 135).all()

    raw = np.random.default_rng(2).integers(4096, size=(2, 10, 14))
    capture = corrected(Capture(raw), records, calibration)
    for region in np.s_[1:, 3:8, :5], np.s_[:, ::3, 13:], np.s_[::-1, 8:1:-2, :], np.s_[:, 4:4, :]:
        assert np.array_equal(capture.pixels[region], capture.read()[region])


def test_a_missing_foreign_or_damaged_calibration_is_refused(calibration):
    with pytest.raises(InputError, match="is missing"):
        corrected(Capture(np.zeros(SHAPE)), [record(calibration=uuid4())], None)
    with pytest.raises(InputError, match="another camera"):
        corrected(Capture(np.zeros((1, 5, 5))), [record()], calibration)
    with pytest.raises(InputError, match="damaged"):
        Calibration.from_bytes(calibration.to_bytes()[:-30])
    with pytest.raises(InputError, match="impossible values"):
        Calibration.from_bytes(
            Calibration(calibration.summary, calibration.dark, 0 * calibration.flat).to_bytes()
        )


def test_a_pattern_is_driven_against_the_gains_and_around_a_dead_led():
    lights = parse_led_array("matrix:9x9:2mm:60mm:530nm").lights
    gains = np.random.default_rng(3).uniform(0.6, 1.3, 81)
    gains[40], wanted = 1, np.zeros(81)
    wanted[[0, 8, 40]] = 0.5, 0.25, 1
    fitted = fit_pattern(
        Pattern(drive=[wanted.tolist()], lights=lights),
        lights,
        summary_with(led_gains=gains.tolist(), dead_leds=[40]),
        objective_na=0.5,
        max_total_drive=50,
    )
    given = fitted.pattern.drive[0] * gains * fitted.exposure_time_factors[0]
    wanted[[31, 39, 40, 41, 49]] = 0.25, 0.25, 0, 0.25, 0.25
    assert given == pytest.approx(wanted, abs=0.004)
