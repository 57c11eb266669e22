import numpy as np
import pytest
import torch

from hemolux.errors import TrainingError
from hemolux.learning.augment import warp
from hemolux.learning.lighting import stack_of
from hemolux.learning.physical import PhysicalLayer
from hemolux.learning.settings import LearningSettings
from hemolux.optics.capture import Capture
from hemolux.optics.exposure import digital_sums, real_exposures
from hemolux.optics.geometry import angles_of, symmetries_of
from tests.support.planted_stacks import IS_BRIGHT_FIELD, LIGHTS, OPTICS, planted_cell

DRIVE = np.random.default_rng(0).random((2, len(LIGHTS)))


def layer_for(frames, drive=DRIVE, **options):
    stack = stack_of(Capture(frames, OPTICS, LIGHTS), LearningSettings())
    options = {"learns": False, "signed": False, "max_total_drive": 100} | options
    return PhysicalLayer(stack, drive, **options)


def expose(layer, frames, seen_in=None):
    frames = torch.tensor(frames[None], dtype=torch.float32)
    levels = frames.mean(dim=(2, 3))
    seen_in = np.arange(len(LIGHTS)) if seen_in is None else seen_in
    return layer(frames / levels[..., None, None], levels, torch.tensor(seen_in[None]))


def test_the_layer_gives_the_weighted_sum_of_its_exported_pattern():
    frames = planted_cell(np.random.default_rng(1), is_infected=True)
    layer = layer_for(frames)
    exposed = expose(layer, frames)
    expected = digital_sums(Capture(frames), layer.pattern().frame_weights())
    np.testing.assert_allclose(
        (exposed.relative * exposed.levels[..., None, None])[0], expected, 1e-4
    )


@pytest.mark.parametrize("drive", [DRIVE, DRIVE * ~IS_BRIGHT_FIELD], ids=["bright", "dark"])
def test_training_sees_the_noise_that_scoring_adds(drive):
    frames = np.where(IS_BRIGHT_FIELD, 4000.0, 30.0)[:, None, None] * np.ones((1, 100, 100))
    layer = layer_for(frames, drive)
    torch.manual_seed(0)
    recorded = layer.record(expose(layer, frames), pixels_per_sample=1)[0]
    real = real_exposures(
        Capture(frames),
        layer.pattern().frame_weights(),
        layer.stack.budget,
        np.random.default_rng(0),
    )
    expected = real.std(axis=(1, 2)) / real.mean(axis=(1, 2))
    np.testing.assert_allclose(recorded.std(dim=(1, 2)), expected, rtol=0.05)


@pytest.mark.parametrize("symmetry", symmetries_of(LIGHTS))
def test_a_turned_example_is_what_the_turned_specimen_would_show(symmetry):
    def frames_of(centre):
        """A spot that each LED displaces along its own direction, as defocus does."""
        steps = np.arange(24) - 11.5
        places = centre + 8 * angles_of(LIGHTS)
        x, y = steps - places[:, :1, None], steps[:, None] - places[:, 1:, None]
        return 1000 * (1 - 0.5 * np.exp(-(x**2 + y**2) / 2))

    centre = np.array([3.0, -1.0])
    layer = layer_for(frames_of(centre))
    augmented = expose(layer, frames_of(centre), symmetry.frames).relative
    augmented = warp(augmented, symmetry.matrix[None], side_px=24)
    truly_turned = expose(layer, frames_of(symmetry.matrix.T @ centre)).relative
    np.testing.assert_allclose(augmented, truly_turned, atol=1e-4)


def test_signed_weights_light_each_led_in_one_exposure_only():
    layer = layer_for(
        planted_cell(np.random.default_rng(2), is_infected=True), learns=True, signed=True
    )
    positive, negative = np.array(layer.pattern().drive)
    assert not (positive * negative).any()
    assert layer.signed_shares().sign().tolist() == [1, -1]


def test_a_repeated_exposure_is_added_and_not_cancelled():
    layer = layer_for(planted_cell(np.random.default_rng(2), is_infected=True), DRIVE[[0, 0]])
    assert layer.signed_shares().tolist() == [0.5, 0.5]


def test_leds_are_left_out_by_colour_place_and_number():
    capture = Capture(planted_cell(np.random.default_rng(3), is_infected=True), OPTICS, LIGHTS)
    settings = LearningSettings(colours="green", leave_out_centre=True, leave_out_frames=[17])
    assert stack_of(capture, settings).usable.tolist() == list(range(10, 17))
    with pytest.raises(TrainingError, match="blue"):
        stack_of(capture, LearningSettings(colours="blue"))
    with pytest.raises(TrainingError, match="0 to 17"):
        stack_of(capture, LearningSettings(leave_out_frames=[18]))
