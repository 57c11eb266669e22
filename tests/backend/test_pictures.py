import io

import numpy as np
import pytest
from PIL import Image

import workers.tasks.probability  # noqa: F401 (importing a task registers it)
from backend.pictures.lighting import Lighting, relight
from hemolux.optics.capture import Capture, Light
from hemolux.optics.pattern import Pattern
from tests.support.drawn_smears import draw_smear
from tests.support.service import add_model, encoded, error_of, member, run_jobs, tiff


def stored_field(client, site, name, content):
    slide = client.upload(site, {name: content})
    run_jobs("plan_session", "store_field")
    return client.rows("fields/", slide=slide["id"])[0]


def picture(client, path):
    response = client.get(path, headers={"Accept": "image/jpeg"})
    assert response.headers["Content-Type"] == "image/jpeg"
    return Image.open(io.BytesIO(response.content))


def test_tiles_show_the_right_part_of_each_level(technician, site):
    rows, columns = np.mgrid[:601, :1101]
    photo = np.dstack([rows * 0.4, columns * 0.2, np.full_like(rows, 90)]).astype(np.uint8)
    field = stored_field(technician, site, "ramp.png", encoded(photo))
    assert field["capture"]["levels"][:2] == [
        {"width": 1101, "height": 601},
        {"width": 551, "height": 301},
    ]
    tiles = f"fields/{field['id']}/tiles"
    for tile, expected in [
        ("0/1/0", photo[:512, 512:1024]),
        ("0/2/1", photo[512:, 1024:]),
        ("1/0/0", photo[::2, :1024:2]),
    ]:
        pixels = np.asarray(picture(technician, f"{tiles}/{tile}/"), float)
        assert pixels.shape == (512, 512, 3)
        assert np.abs(pixels[: expected.shape[0], : expected.shape[1]] - expected).max() < 6
    for outside in ("0/3/0/", "0/0/2/", "9/0/0/", "0/0/0/?frame=3"):
        error_of(technician.get(f"{tiles}/{outside}"), 404)
    error_of(technician.get(f"{tiles}/0/0/0/?frame=-1"), 400)
    headers = technician.get(f"{tiles}/0/0/0/").headers
    assert "private" in headers["Cache-Control"]
    assert "Cookie" in headers["Vary"]


def shown(client, field, query=""):
    tile = picture(client, f"fields/{field['id']}/tiles/0/0/0/?{query}")
    return np.asarray(tile, float)[:40, :48]


def likeness(first, second):
    return np.corrcoef(first.ravel(), second.ravel())[0, 1]


@pytest.fixture
def stack():
    """Dim dark field, then bright field off the axis and on it, each with its own picture."""
    rows, columns = np.mgrid[:40, :48]
    return np.stack([rows // 4, 2000 + 20 * columns, 2000 + 10 * (rows + columns)]).astype("u2")


def test_a_stack_opens_in_bright_field_and_its_dark_field_is_visible(technician, site, stack):
    lights = b"na_x,na_y,wavelength_nm\n0.7,0,630\n0,0.2,530\n0,0,480\n"
    slide = technician.upload(site, {"stack.tif": tiff(stack), "frames.csv": lights})
    run_jobs()
    [field] = technician.rows("fields/", slide=slide["id"])
    assert likeness(shown(technician, field), stack[2]) > 0.99
    dark = shown(technician, field, "frame=0")
    assert likeness(dark, stack[0]) > 0.99
    assert np.ptp(dark) > 240
    first = technician.read(f"fields/{field['id']}/lights/")["lights"][0]
    assert (first["na_x"], first["na_y"], first["wavelength_nm"]) == (0.7, 0, 630)


def test_a_stack_with_no_angles_opens_on_its_brightest_frame(technician, site, stack):
    assert stored_field(technician, site, "s.tif", tiff(stack))["capture"]["bright_frame"] == 1


def test_an_exposure_is_the_sum_that_the_pattern_makes(site, stack):
    manager = member(site, "model_manager")
    pattern = Pattern(drive=[[0, 0, 1], [1, 0.01, 0]], lights=[Light()] * 3)
    model = add_model(manager, "Patterned", pattern=pattern)["id"]
    field = stored_field(manager, site, "stack.tif", tiff(stack))
    exposure = shown(manager, field, f"model={model}&exposure=1")
    assert likeness(exposure, stack[0] + 0.01 * stack[1]) > 0.99
    plain = add_model(manager, "Plain")["id"]
    for query in (f"model={model}&exposure=2", f"model={plain}"):
        error_of(manager.get(f"fields/{field['id']}/thumbnail/?{query}"), 404)


def test_thumbnail_is_upright_small_and_has_no_exif(technician, site):
    exif = Image.Exif()
    exif[0x0112] = 6
    exif.get_ifd(0x8825)[1] = "N"
    photo = encoded(np.full((300, 600, 3), 200, np.uint8), "JPEG", exif=exif)
    field = stored_field(technician, site, "phone.jpg", photo)
    thumbnail = picture(technician, f"fields/{field['id']}/thumbnail/")
    assert thumbnail.height == 2 * thumbnail.width <= 256
    assert not thumbnail.getexif()


def test_a_field_without_pixels_has_no_tiles(technician, site):
    field = stored_field(technician, site, "broken.png", b"not an image")
    error_of(technician.get(f"fields/{field['id']}/tiles/0/0/0/"), 404)
    error_of(technician.get(f"fields/{field['id']}/thumbnail/"), 404)


def values_at(client, field, x, y, query=""):
    block = client.get(f"fields/{field['id']}/values/{x // 32}/{y // 32}/?{query}").json()
    return [channel[y % 32][x % 32] for channel in block["values"]]


def test_contrast_tells_apart_neighbouring_16_bit_values(technician, site):
    pixels = np.repeat(40_000 + np.arange(48, dtype="u2")[None] // 3, 40, axis=0)
    pixels[:8] = 0
    field = stored_field(technician, site, "deep.tif", tiff(pixels))
    assert np.ptp(shown(technician, field)[16:]) <= 2
    narrow = shown(technician, field, "low=40000&high=40015")[20, 1::3]
    assert narrow == pytest.approx(np.arange(16) * 17, abs=4)
    lightened = shown(technician, field, "low=40000&high=40016&gamma=2")[20, 13]
    assert lightened == pytest.approx(255 * 0.25**0.5, abs=4)
    assert values_at(technician, field, 46, 35) == [40_015]
    error_of(technician.get(f"fields/{field['id']}/values/2/0/"), 404)
    error_of(technician.get(f"fields/{field['id']}/thumbnail/?low=nan"), 400)


def test_signed_and_missing_values_are_reported_as_they_are(technician, site):
    pixels = np.repeat(np.linspace(-300, 170, 48, dtype="f4")[None], 40, axis=0)
    pixels[3, 4] = np.nan
    field = stored_field(technician, site, "signed.tif", tiff(pixels))
    contrast = technician.read(f"fields/{field['id']}/contrast/")
    assert (contrast["low"], contrast["high"]) == (-300, 170)
    assert likeness(shown(technician, field)[8:], pixels[8:]) > 0.99
    assert values_at(technician, field, 1, 0) == [-290]
    assert values_at(technician, field, 4, 3) == [None]


@pytest.fixture
def lit(technician, site):
    """Seven LEDs in three colours, each frame with its own noise, across a chunk's edge."""
    angles = [(0, 0), (0.3, 0), (-0.3, 0), (0, 0.4), (0, -0.2), (0.7, 0), (0, -0.7)]
    rows = [f"sample,{x},{y},{nm}" for nm in (630, 530, 470) for x, y in angles] + ["dark,,,"]
    frames = np.random.default_rng(0).integers(1000, 60_000, (22, 40, 300), dtype="u2")
    files = {
        "stack.tif": tiff(frames),
        "frames.csv": "\n".join(["role,na_x,na_y,wavelength_nm", *rows]).encode(),
        "setup.toml": b"objective_na = 0.5",
    }
    slide = technician.upload(site, files)
    run_jobs("plan_session", "store_field")
    return technician.rows("fields/", slide=slide["id"])[0], frames[:21].reshape(3, 7, 40, 300)


def test_each_light_is_the_mean_of_its_leds(technician, lit):
    field, frames = lit
    pixel = frames[..., 33, 270].astype(float)

    def contrast(one, other):
        return [(one.mean() - other.mean()) / (one.mean() + other.mean())]

    for query, expected in {
        "light=centre": pixel[:, 0],
        "light=off_axis": pixel[:, 3],
        "light=bright_field": pixel[:, :5].mean(axis=1),
        "light=dark_field": pixel[:, 5:].mean(axis=1),
        "light=phase_contrast_x": contrast(pixel[:, 1], pixel[:, 2]),
        "light=phase_contrast_y": contrast(pixel[:, 3], pixel[:, 4]),
        f"drive=00c0000040{'00' * 17}": [0.75 * pixel[0, 1] + 0.25 * pixel[0, 4]],
        f"drive={'00' * 22}": [0],
    }.items():
        assert values_at(technician, field, 270, 33, query) == pytest.approx(expected, rel=1e-4)
    red = shown(technician, field, "light=dark_field")[..., 0]
    assert likeness(red, frames[0, 5:, :, :48].mean(axis=0)) > 0.9
    for query in ("drive=ff", "drive=f", "light=centre&frame=1"):
        error_of(technician.get(f"fields/{field['id']}/thumbnail/?{query}"), 400)


def test_a_frame_that_a_microscope_dimmed_is_restored_in_a_sum(stack):
    lighting = Lighting.of_drive(np.array([0.0, 1, 1]), ()).scaled([1, 4, 1])
    assert relight(Capture(stack), lighting)[0] == pytest.approx(2.0 * stack[1] + stack[2] / 2)


def test_a_stack_offers_only_the_lights_that_it_can_make(technician, site, stack):
    field = stored_field(technician, site, "s.tif", tiff(stack))
    assert technician.read(f"fields/{field['id']}/lights/")["presets"] == {}
    error_of(technician.get(f"fields/{field['id']}/crop/?light=dark_field"), 404)
    assert values_at(technician, field, 0, 0, "drive=00ffff") == [2000]


def test_a_crop_at_the_edge_keeps_its_centre(technician, site):
    photo = np.full((80, 120, 3), 200, np.uint8)
    photo[2:8, 111:117] = 30
    field = stored_field(technician, site, "spot.png", encoded(photo))
    address = f"fields/{field['id']}/crop/?x=114&y=5&size=32"
    crop = np.asarray(picture(technician, address), float)[..., 0]
    assert crop[13:19, 13:19] == pytest.approx(30, abs=12)
    assert crop[22:, :20] == pytest.approx(200, abs=12)
    assert max(crop[:10].max(), crop[:, 23:].max()) < 12
    error_of(technician.get(f"fields/{field['id']}/crop/?x=500&y=5"), 404)
    error_of(technician.get(f"fields/{field['id']}/crop/?size=5000"), 400)


def test_a_worker_maps_the_probability_of_the_planted_parasites(technician, site):
    pixels, parasites = draw_smear(0)
    slide = technician.upload(site, {"a.png": encoded(pixels)})
    run_jobs()
    [field] = technician.rows("fields/", slide=slide["id"])
    address = f"analyses/{field['analysis']['id']}/map/"
    assert technician.read(address) == {"available": True, "job": None}
    assert technician.create(address)["job"]["id"] == technician.create(address)["job"]["id"]
    error_of(technician.get(f"{address}0/0/0/"), 404)
    run_jobs()
    assert technician.read(address)["job"]["state"] == "succeeded"
    tile = np.asarray(Image.open(io.BytesIO(technician.get(f"{address}0/0/0/").content))) / 255
    at_parasites = [tile[int(y), int(x)] for x, y in parasites if max(x, y) < 512]
    assert np.median(at_parasites) > 0.5 > 10 * np.median(tile)
    finding = technician.rows("findings/", field=field["id"])[0]
    assert picture(technician, f"findings/{finding['id']}/crop/").width >= 64
