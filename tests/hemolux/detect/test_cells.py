import csv

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from scipy.optimize import linear_sum_assignment

from hemolux.detect.cells import cell_masks, estimate_cell_diameter_px, find_cells
from hemolux.simulate import SimulatedMicroscope, SimulatedSlide, simulate_field


def plant(diameter, *, across=8, down=6, pitch=1.5):
    """Rows of x, y and diameter, on a jittered grid."""
    rng = np.random.default_rng(0)
    grid = np.mgrid[:across, :down].reshape(2, -1).T + 0.5
    centres = (grid * pitch + rng.uniform(-0.15, 0.15, grid.shape)) * diameter
    planted = np.column_stack([centres, rng.normal(diameter, 0.04 * diameter, len(grid))])
    return planted, (round(down * pitch * diameter), round(across * pitch * diameter))


def thickness(planted, shape):
    """Discs with a central pallor."""
    y, x = np.ogrid[0.5 : shape[0], 0.5 : shape[1]]
    total = np.zeros(shape)
    for centre_x, centre_y, diameter in planted:
        distance = np.hypot(x - centre_x, y - centre_y)
        pallor = 0.6 * np.exp(-((distance / (0.2 * diameter)) ** 4))
        total += (diameter / 2 + 0.5 - distance).clip(0, 1) * (1 - pallor)
    return total


def expose(light):
    return np.random.default_rng(1).poisson(4000 * light)[None].astype(np.uint16)


def draw(planted, shape):
    return expose(np.exp(-0.3 * thickness(planted, shape)))


def matched(cells, planted, *, within=0.25):
    """Which planted cells have a finding of their own within this share of their diameter."""
    distance = np.hypot(planted[:, :1] - cells.x, planted[:, 1:2] - cells.y)
    near = distance < within * planted[:, 2:3]
    rows, columns = linear_sum_assignment(near, maximize=True)
    return np.isin(np.arange(len(planted)), rows[near[rows, columns]])


def assert_recovered(cells, planted, **tolerance):
    assert matched(cells, planted, **tolerance).all()
    assert len(cells) == len(planted)


def read_photo(path):
    return np.moveaxis(np.asarray(Image.open(path).convert("RGB")), 2, 0)


@pytest.mark.parametrize("diameter", [14, 23, 57, 150])
def test_diameter_centres_and_sizes_are_recovered_at_any_scale(diameter):
    planted, shape = plant(diameter, across=4, down=3)
    image = draw(planted, shape)
    estimate = estimate_cell_diameter_px(image)
    assert estimate == pytest.approx(diameter, rel=0.06)
    cells = find_cells(image, diameter_px=estimate)
    assert_recovered(cells, planted, within=0.03)
    assert np.median([cells.width, cells.height], axis=1) == pytest.approx(diameter, rel=0.06)


@pytest.mark.parametrize("dtype", ["u1", "i2", ">u2", "i8", "f2", "f8"])
def test_any_real_type_will_do(dtype):
    planted, shape = plant(28)
    assert_recovered(find_cells((draw(planted, shape) / 20).astype(dtype), diameter_px=28), planted)


@pytest.mark.parametrize("gain", [1e-9, 1e6, -1])
def test_units_and_sign_do_not_matter(gain):
    planted, shape = plant(28)
    assert_recovered(find_cells(draw(planted, shape) * float(gain), diameter_px=28), planted)


def test_a_transparent_relief_is_found():
    planted, shape = plant(28)
    slope = ndimage.gaussian_filter(thickness(planted, shape), 1.5, order=(0, 1))
    assert_recovered(find_cells(expose(1 + slope), diameter_px=28), planted)


def test_overlapping_cells_are_separated():
    firsts, shape = plant(28, across=4, down=4, pitch=3)
    seconds = firsts.copy()
    angles = np.arange(len(firsts))
    seconds[:, :2] += 0.7 * 28 * np.column_stack([np.cos(angles), np.sin(angles)])
    planted = np.vstack([firsts, seconds])
    assert_recovered(find_cells(draw(planted, shape), diameter_px=28), planted)


@pytest.mark.parametrize("density", [0.1, 0.9])
def test_a_swollen_stippled_cell_is_found_once(density):
    planted, shape = plant(28, pitch=1.8)
    planted[20, 2] = 42
    swollen = thickness(planted[20:21], shape)
    stipple = ndimage.gaussian_filter(np.random.default_rng(2).normal(size=shape), 1.5)
    absorbance = 0.3 * (thickness(planted, shape) - swollen) + density * swollen * (1 + stipple)
    assert_recovered(find_cells(expose(np.exp(-absorbance)), diameter_px=28), planted)


def test_cells_cut_by_the_edge_are_boxed_inside_the_image():
    planted, shape = plant(28)
    planted[:6, 0] = 5
    cells = find_cells(draw(planted, shape), diameter_px=28)
    assert_recovered(cells, planted)
    assert (cells.x - cells.width / 2).min() == pytest.approx(0, abs=1e-3)


def test_uneven_light_and_an_eyepiece_add_no_cells():
    planted, shape = plant(28, across=12, down=12)
    planted = planted[np.hypot(*(planted[:, :2] - 252).T) < 190]
    y, x = np.indices(shape)
    light = (0.25 + x / 500) * (np.hypot(x - 252, y - 252) < 230) + 0.002
    image = expose(light * np.exp(-0.3 * thickness(planted, shape)))
    assert_recovered(find_cells(image, diameter_px=estimate_cell_diameter_px(image)), planted)


@pytest.mark.parametrize(
    "image",
    [
        np.zeros((3, 200, 300), np.uint8),
        np.ones((1, 1, 1)),
        expose(np.ones((400, 400))),
        expose(np.tile(np.linspace(0, 1, 400), (400, 1))),
        expose(1 + ndimage.gaussian_filter(np.random.default_rng(3).normal(size=(400, 400)), 2)),
    ],
    ids=["black", "one pixel", "noise", "ramp", "mottle"],
)
def test_an_empty_field_has_no_cells(image):
    assert estimate_cell_diameter_px(image) is None
    cells = find_cells(image, diameter_px=28)
    assert cell_masks(cells, side_px=42, size=32).shape == (0, 32, 32)


def test_a_tile_agrees_with_the_whole_field():
    planted, shape = plant(14, across=20, down=10, pitch=1.15)
    image = draw(planted, shape)
    whole = find_cells(image, diameter_px=14)
    whole = whole[whole.x > 101 + 42]
    tile = find_cells(image[:, :, 101:], diameter_px=14)
    expected = np.column_stack([whole.x - 101, whole.y, whole.width])
    assert len(whole) > 90
    assert_recovered(tile[tile.x > 42], expected, within=0.05)


def test_a_mask_follows_its_own_cell_and_leaves_out_the_neighbours():
    planted, shape = plant(40, across=4, down=4, pitch=1.2)
    stretched = draw(planted, shape).repeat(4, axis=2)[:, :, ::3]
    cells = find_cells(stretched, diameter_px=46)
    assert len(cells) == len(planted)
    steps = (np.arange(48) - 23.5) * 2
    for x, y, mask in zip(cells.x, cells.y, cell_masks(cells, side_px=96, size=48), strict=True):
        own = planted[np.hypot(planted[:, 0] - 0.75 * x, planted[:, 1] - y).argmin()]
        truth = np.hypot(0.75 * (x + steps) - own[0], y + steps[:, None] - own[1]) < own[2] / 2
        assert (mask & truth).sum() / (mask | truth).sum() > 0.85


@pytest.fixture(scope="module")
def simulated():
    microscope = SimulatedMicroscope.for_film("thin")
    field = simulate_field(microscope, SimulatedSlide.from_seed("thin", 3), size_px=320)
    red_cells = [each for each in field.labels if each.class_name not in ("platelet", "white_cell")]
    planted = np.array([(each.x, each.y, (each.width + each.height) / 2) for each in red_cells])
    return microscope.leds.na, field.capture.read(), planted


@pytest.mark.parametrize("light", ["bright field", "dark field", "one oblique LED", "mixtures"])
def test_simulated_cells_are_found_under_any_light(simulated, light):
    na, frames, planted = simulated
    weights = {
        "bright field": [na < 0.5],
        "dark field": [na > 0.5],
        "one oblique LED": [np.arange(len(na)) == np.abs(na - 0.33).argmin()],
        "mixtures": np.random.default_rng(0).random((2, len(na))) ** 8,
    }[light]
    cells = find_cells(np.tensordot(np.array(weights, float), frames, 1), diameter_px=28)
    found = matched(cells, planted)
    assert found.mean() > 0.95
    # Cells centred just outside the field are found too, but not labelled.
    inner = (np.abs(cells.x - 160) < 146) & (np.abs(cells.y - 160) < 146)
    extra = inner.sum() - matched(cells[inner], planted).sum()
    # In dark field a gap enclosed by cells has a bright rim of its own.
    assert extra <= (0.1 if light == "dark field" else 0.04) * len(planted)


@pytest.mark.parametrize("name", ["PA171690", "PA171726", "PA171810", "PA171828", "PA171904"])
def test_labelled_cells_are_found_in_real_thin_films(data_dir, name):
    folder = data_dir / "iml-thin-smear"
    with (folder / "labels.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if name in row["file"]]
    image = read_photo(folder / rows[0]["file"])
    diameter = estimate_cell_diameter_px(image)
    assert 55 < diameter < 90
    labelled = np.array([(float(row["x"]), float(row["y"]), float(row["width"])) for row in rows])
    cells = find_cells(image, diameter_px=diameter)
    found = matched(cells, labelled)
    assert found.mean() > 0.95
    assert found[[row["class"] != "uninfected" for row in rows]].all()
    assert len(cells) < 1.5 * len(rows)


def test_real_thick_films_show_no_red_cells(data_dir):
    paths = sorted((data_dir / "makerere-thick-smear" / "images").iterdir())[:8]
    assert [estimate_cell_diameter_px(read_photo(path)) for path in paths] == [None] * 8
