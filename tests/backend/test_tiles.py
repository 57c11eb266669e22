import io

import numpy as np
import pytest
from PIL import Image

from hemolux.optics.capture import Light
from hemolux.optics.pattern import Pattern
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
