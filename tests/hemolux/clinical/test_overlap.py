import numpy as np
import pytest
from scipy import ndimage

import hemolux
from hemolux.clinical.overlap import Ground, find_overlaps, fingerprint, is_new, new_share
from hemolux.optics.capture import Capture
from tests.support.drawn_smears import draw_smear


@pytest.fixture(scope="module")
def film():
    return draw_smear(0, height=900, width=1400, parasites=60)[0]


def ground(image):
    capture = image if isinstance(image, Capture) else Capture.from_rgb(image)
    return Ground(capture.width, capture.height, fingerprint(capture))


def test_a_shifted_darker_field_counts_only_its_new_ground(film):
    second = (film[100:700, 300:900] * 0.7).astype(np.uint8)
    found = find_overlaps(ground(second), [ground(film[:600, 800:]), ground(film[:600, :600])])
    assert (found[1].shift_x, found[1].shift_y) == pytest.approx((300, 100), abs=1)
    assert new_share([found[1]], width=600, height=600) == pytest.approx(1 - 0.5 * 5 / 6, abs=0.02)
    assert is_new([found[1]], [290, 310, 100], [10, 10, 510]).tolist() == [False, True, True]


def test_a_turned_camera_shows_the_same_field(film):
    turned = ndimage.rotate(film[:, :900], 37, reshape=False, order=1)[200:700, 200:700]
    (overlap,) = find_overlaps(ground(turned), [ground(film[100:800, 100:800])]).values()
    assert abs(np.degrees(overlap.turn_rad)) == pytest.approx(37, abs=0.5)
    assert new_share([overlap], width=500, height=500) < 0.01


def test_dust_on_the_lens_does_not_make_two_fields_one(film):
    specks = np.zeros((600, 600, 1))
    specks[tuple(np.random.default_rng(0).integers(40, 560, (2, 25)))] = 90
    dust = np.exp(-ndimage.gaussian_filter(specks, (4, 4, 0)))
    assert not find_overlaps(ground(film[:600, :600] * dust), [ground(film[:600, 700:1300] * dust)])


def test_stage_positions_compare_within_a_session():
    def at(x_um, session="a"):
        return Ground(100, 80, session=session, stage_um=(x_um, 0), pixel_size_um=0.5)

    found = find_overlaps(at(40), [at(0), at(90), at(0, "b")])
    assert list(found) == [0]
    assert new_share([found[0]], width=100, height=80) == pytest.approx(0.8, abs=0.02)


def test_the_field_that_was_photographed_twice_is_found(data_dir):
    names = ["PA171696", "PA171697", "PA171699", "PA171698"]
    paths = [next((data_dir / "iml-thin-smear").rglob(f"{name}.JPG")) for name in names]
    *others, repeat = (ground(hemolux.open_capture(path)) for path in paths)
    found = find_overlaps(repeat, others)
    assert list(found) == [1]
    assert new_share([found[1]], width=1280, height=960) < 0.02
