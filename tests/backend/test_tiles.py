import io

import numpy as np
import tifffile
from PIL import Image

from tests.support.service import encoded, error_of, run_jobs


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


def test_a_frame_of_a_stack_is_scaled_by_the_display_range(technician, site):
    stack = np.array([1000, 2000, 4000, 4000], np.uint16)[:, None, None].repeat(40, 1).repeat(50, 2)
    file = io.BytesIO()
    tifffile.imwrite(file, stack, photometric="minisblack")
    field = stored_field(technician, site, "stack.tif", file.getvalue())
    greys = [
        picture(technician, f"fields/{field['id']}/tiles/0/0/0/?frame={frame}").getpixel((5, 5))
        for frame in range(3)
    ]
    assert greys == [0, 85, 255]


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
