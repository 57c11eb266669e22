import numpy as np
import pytest
from scipy import ndimage

from hemolux.optics.capture import Capture, Light, Optics
from hemolux.optics.exposure import PhotonBudget, digital_sums, noise_share, real_exposures
from hemolux.optics.pattern import Pattern
from hemolux.optics.registration import colour_shifts_px, register

BUDGET = PhotonBudget(
    electrons_per_count=2, full_well_electrons=10_000, read_noise_electrons=3, max_exposure_ratio=2
)


def weights(*rows):
    return np.array(rows, np.float32)


def test_an_exposure_is_the_weighted_sum_of_the_frames():
    frames = np.random.default_rng(0).random((4, 6, 5))
    mix = weights([1, 0, 0.5, 0], [0, 0.25, 0, 1])
    expected = np.einsum("kn,nyx->kyx", mix, frames)
    np.testing.assert_allclose(digital_sums(Capture(frames), mix), expected, rtol=1e-5)


def test_amplitudes_are_squared_and_dark_frames_subtracted():
    frames = np.array([2.0, 5.0])[:, None, None] * np.ones((2, 3, 3))
    capture = Capture(frames, Optics(values="amplitude"), (Light(role="dark"), Light()))
    np.testing.assert_allclose(digital_sums(capture, weights([0, 1])), 25 - 4)


@pytest.mark.parametrize("is_noisy", [False, True])
@pytest.mark.parametrize("lit_frames", [3, 40])
def test_a_real_exposure_has_one_wells_noise_whatever_the_stack_had(is_noisy, lit_frames):
    rng = np.random.default_rng(1)
    frames = np.full((lit_frames, 128, 128), 2000.0)
    frames = rng.poisson(frames * 2) / 2 if is_noisy else frames
    (exposure,) = real_exposures(Capture(frames), weights([1] * lit_frames), BUDGET, rng)
    assert exposure.std() / exposure.mean() == pytest.approx(8000**-0.5, rel=0.06)


def test_dim_light_is_not_rescued_by_an_endless_exposure():
    frames = np.full((2, 128, 128), 10.0)
    (exposure,) = real_exposures(Capture(frames), weights([1, 0]), BUDGET, np.random.default_rng(2))
    electrons = 10 * 2 * 2
    assert exposure.std() / 10 == pytest.approx((electrons + 3**2) ** 0.5 / electrons, rel=0.05)


def test_a_glint_saturates():
    frames = np.full((2, 200, 200), 4000.0)
    frames[:, 0, 0] = 40_000
    (exposure,) = real_exposures(Capture(frames), weights([1, 1]), BUDGET, np.random.default_rng(3))
    assert exposure[0, 0] < 1.4 * np.median(exposure)


def test_smooth_detail_is_not_taken_for_noise():
    detail = ndimage.gaussian_filter(np.random.default_rng(4).normal(size=(128, 128)), 2)
    assert noise_share((2000 + 2000 * detail).astype(np.float32), 2) < 0.01


def test_a_pattern_is_in_8_bit_steps_and_within_the_current_limit():
    drive = np.random.default_rng(5).random((2, 300))
    steps = np.array(Pattern.quantised(drive, [Light()] * 300, max_total_drive=20).drive) * 255
    np.testing.assert_allclose(steps, steps.round(), atol=1e-9)
    assert (steps.sum(axis=1) <= 20 * 255 + 1e-6).all()
    assert (steps.sum(axis=1) >= 19 * 255).all()


def test_a_frame_exposed_for_longer_weighs_less():
    pattern = Pattern(drive=[[1, 1]], lights=[Light(exposure_ms=5), Light(exposure_ms=50)])
    np.testing.assert_allclose(pattern.frame_weights(), [[1, 0.1]])


def test_a_planted_chromatic_shift_is_found_and_undone():
    specimen = 1 + ndimage.gaussian_filter(np.random.default_rng(6).normal(size=(160, 160)), 3)
    # Red shows the specimen with its contrast reversed, 3 px to the right and 2 px up.
    frames = np.array([np.roll(2 - specimen, (-2, 3), (0, 1)), specimen, specimen], np.float32)
    lights = [Light(na_x=0, na_y=0, wavelength_nm=nm) for nm in (630, 530, 480)]
    shifts = colour_shifts_px(Capture(frames), lights, 0.3)
    np.testing.assert_allclose(shifts, [[3, -2], [0, 0], [0, 0]], atol=0.2)
    red, green, _ = register(frames, shifts.round().astype(int).tolist())[:, 5:-5, 5:-5]
    np.testing.assert_allclose(red + green, 2, atol=1e-5)
