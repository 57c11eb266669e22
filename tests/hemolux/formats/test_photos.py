import struct
import zlib

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageOps

from hemolux.errors import InputError
from hemolux.formats.images import open_capture

RGB = np.random.default_rng(0).integers(0, 256, (48, 64, 3), dtype=np.uint8)
# Flat blocks survive lossy coding, and no turn or flip maps them onto themselves.
BLOCKS = np.kron(RGB[:3, :4, :1], np.ones((32, 32, 3), np.uint8))


def as_rgb(capture):
    assert capture.is_colour
    return np.moveaxis(capture.read(), 0, 2)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["jpg", "png", "heic", "tif"])
def test_orientation_is_applied_exactly_once(tmp_path, suffix, orientation):
    image = Image.fromarray(BLOCKS)
    exif = image.getexif()
    exif[274] = orientation
    path = tmp_path / f"photo.{suffix}"
    if suffix == "heic":
        pillow_heif.from_bytes("RGB", image.size, image.tobytes()).save(path, exif=exif.tobytes())
    elif suffix == "tif":
        tifffile.imwrite(path, BLOCKS, extratags=[(274, "H", 1, orientation)])
    else:
        image.save(path, exif=exif)
    upright = np.asarray(ImageOps.exif_transpose(image)).astype(int)

    found = as_rgb(open_capture(path))

    assert found.shape == upright.shape
    assert np.abs(found - upright).mean() < 2


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_16_bit_png_keeps_its_depth(tmp_path, channels):
    values = np.random.default_rng(1).integers(0, 65536, (20, 30, channels), dtype=np.uint16)
    (tmp_path / "deep.png").write_bytes(imagecodecs.png_encode(values))
    capture = open_capture(tmp_path / "deep.png")
    assert capture.is_colour == (channels >= 3)
    assert np.array_equal(capture.read(), np.moveaxis(values, 2, 0)[: 3 if channels >= 3 else 1])


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [
        *[(mode, "png") for mode in ("RGB", "RGBA", "P", "L", "LA", "1")],
        *[(mode, "bmp") for mode in ("RGB", "P", "L", "1")],
        *[(mode, "jpg") for mode in ("RGB", "CMYK", "L")],
        *[(mode, "tif") for mode in ("RGB", "RGBA", "P", "L", "LA", "CMYK")],
    ],
)
def test_every_colour_mode_becomes_rgb_or_grey(tmp_path, mode, suffix):
    path = tmp_path / f"photo.{suffix}"
    Image.fromarray(RGB).convert(mode).save(path)
    is_grey = mode in ("L", "LA", "1")
    with Image.open(path) as saved:
        expected = np.atleast_3d(saved.convert("L" if is_grey else "RGB"))

    capture = open_capture(path)

    assert capture.is_colour != is_grey
    assert np.array_equal(capture.read(), np.moveaxis(expected, 2, 0))


@pytest.mark.parametrize("suffix", ["png", "bmp", "tif"])
def test_a_grey_palette_gives_one_frame(tmp_path, suffix):
    image = Image.fromarray(RGB[..., 0])
    image.putpalette([255 - level for level in range(256) for _ in range(3)])
    image.save(tmp_path / f"grey.{suffix}")
    assert np.array_equal(open_capture(tmp_path / f"grey.{suffix}").read(), [255 - RGB[..., 0]])


def test_10_bit_heic_is_not_cut_to_8(tmp_path):
    deep = BLOCKS[:, :125].astype(np.uint16) * 257
    pillow_heif.from_bytes("RGB;16", (125, 96), deep.tobytes()).save(tmp_path / "a.heic")
    found = as_rgb(open_capture(tmp_path / "a.heic"))
    assert found.dtype == np.uint16
    assert np.abs(found - deep.astype(int)).mean() < 500


def test_print_resolution_is_not_a_pixel_size(tmp_path):
    Image.fromarray(RGB).save(tmp_path / "photo.jpg", dpi=(300, 300))
    assert open_capture(tmp_path / "photo.jpg").optics.pixel_size_um is None


def test_an_oversized_picture_is_refused_from_its_header(tmp_path):
    content = bytearray(imagecodecs.png_encode(RGB))
    content[16:24] = struct.pack(">II", 20_000, 10_001)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "huge.png").write_bytes(content)
    with pytest.raises(InputError, match=r"huge\.png: too large: 20000 × 10001.*200 megapixels"):
        open_capture(tmp_path / "huge.png")


def test_an_animated_png_is_not_cut_to_its_first_frame(tmp_path):
    first, second = Image.fromarray(RGB), Image.fromarray(255 - RGB)
    first.save(tmp_path / "film.png", save_all=True, append_images=[second])
    with pytest.raises(InputError, match="animated"):
        open_capture(tmp_path / "film.png")
