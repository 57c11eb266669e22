import numpy as np
import pytest

from hemolux.errors import TrainingError
from hemolux.optics.capture import Light
from hemolux.optics.geometry import angles_of, symmetries_of
from hemolux.optics.schemes import fixed_drives
from tests.support.planted_stacks import IS_BRIGHT_FIELD, LIGHTS


def variants(scheme, lights=LIGHTS, exposures=2):
    rng = np.random.default_rng(0)
    return fixed_drives(scheme, lights, objective_na=0.5, exposures=exposures, rng=rng)


def test_the_ring_is_dark_field_then_bright_field_in_white_and_each_colour():
    white, *colours = variants("ring")
    np.testing.assert_array_equal(white, [~IS_BRIGHT_FIELD, IS_BRIGHT_FIELD])
    np.testing.assert_array_equal(sum(colours), white)


def test_the_pair_lights_opposite_bright_field_leds():
    pair = variants("pair")[0]
    first, second = pair @ angles_of(LIGHTS) / 2
    np.testing.assert_allclose(first, -second)
    assert np.hypot(*first) == pytest.approx(0.3)


def test_a_single_exposure_is_repeated_to_get_the_same_photons():
    first, second, third = variants("off-axis", exposures=3)[0]
    assert first.tolist() == second.tolist() == third.tolist()
    assert first.sum() == 2


def test_a_scheme_that_the_leds_cannot_show_is_refused():
    with pytest.raises(TrainingError, match="na_x and na_y"):
        variants("pair", [Light()] * 4)
    with pytest.raises(TrainingError, match="dark-field"):
        variants("ring", LIGHTS[:5])


def test_only_turns_that_keep_the_array_in_place_count():
    assert len(symmetries_of(LIGHTS)) == 8
    assert len(symmetries_of(LIGHTS[:-1])) == 2
    assert len(symmetries_of([Light()] * 4)) == 1
