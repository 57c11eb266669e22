import numpy as np
import pytest
from scipy import ndimage

from hemolux.detect.appearance import Appearance, describe, rare_traits
from hemolux.detect.background import survey
from hemolux.detect.view import View
from hemolux.errors import UnsuitableError


def traits(seed, channels, is_photograph, *, spots, grain_px=1.5):
    rng = np.random.default_rng(seed)
    ground = ndimage.gaussian_filter(rng.normal(size=(256, 256)), grain_px)
    dots = np.zeros_like(ground)
    dots[tuple(rng.integers(0, 256, (2, spots)))] = 1
    image = 1 + 0.004 * ground / ground.std() - 6 * ndimage.gaussian_filter(dots, 2)
    view = View(np.array([image] * channels), is_photograph=is_photograph)
    return describe(view, survey(view))


@pytest.mark.parametrize(("channels", "is_photograph"), [(1, True), (3, True), (2, False)])
def test_the_rare_traits_are_those_that_a_few_spots_change(channels, is_photograph):
    change = traits(0, channels, is_photograph, spots=12) - traits(
        0, channels, is_photograph, spots=0
    )
    is_rare = np.array(rare_traits(channels, is_photograph=is_photograph))
    assert change[is_rare].mean() > 5 * np.abs(change[~is_rare]).mean()


def test_a_healthy_field_passes_a_pattern_that_saw_only_infected_ones():
    infected = [traits(seed, 2, False, spots=12) for seed in range(8)]
    is_rare = rare_traits(2, is_photograph=False)
    appearance = Appearance.fit(infected, is_colour=False, leeway=0.35, is_rare=is_rare)
    appearance.check(traits(20, 2, False, spots=0), octaves=slice(3, 7))
    with pytest.raises(UnsuitableError, match="out of focus"):
        appearance.check(traits(20, 2, False, spots=0, grain_px=8), octaves=slice(3, 7))
