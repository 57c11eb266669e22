import numpy as np
import pytest
import tifffile

from hemolux.errors import InputError
from hemolux.formats.images import open_capture
from hemolux.formats.setup import Setup

STACK = np.random.default_rng(0).integers(0, 4096, (5, 70, 90), dtype=np.uint16)
LAYOUTS = {
    "plain": {},
    "no metadata": {"metadata": None},
    "big-endian": {"byteorder": ">"},
    "BigTIFF": {"bigtiff": True},
    "LZW": {"compression": "lzw", "predictor": True, "rowsperstrip": 16, "byteorder": ">"},
    "tiled": {"compression": "zstd", "tile": (32, 48)},
    "tiled, uncompressed": {"tile": (32, 48)},
    "OME": {"ome": True},
    "ImageJ": {"imagej": True},
    "ImageJ, one header": {"imagej": True, "truncate": True},
    "planar": {"planarconfig": "separate", "compression": "zlib"},
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "stack.tif"


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_frames_and_regions_are_exact(path, layout, dtype):
    tifffile.imwrite(path, STACK.astype(dtype), photometric="minisblack", **LAYOUTS[layout])
    capture = open_capture(path)
    region = np.s_[1:4, 17:69, 40:]
    assert capture.dtype == capture.read().dtype == dtype
    assert np.array_equal(capture.read(), STACK)
    assert np.array_equal(capture.read(*region), STACK[region])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_cut_never_gives_fewer_or_other_frames(path, layout):
    tifffile.imwrite(path, STACK, photometric="minisblack", **LAYOUTS[layout])
    content = path.read_bytes()
    refusals = []
    for size in [*range(5, len(content), 2_999), *range(len(content) - 900, len(content), 37)]:
        path.write_bytes(content[:size])
        try:
            assert np.array_equal(open_capture(path).read(), STACK)
        except InputError as error:
            refusals.append(str(error))
    assert len(refusals) > 15
    assert all(message.startswith("stack.tif: ") for message in refusals)


def test_damage_is_reported_by_the_read_that_meets_it(path):
    tifffile.imwrite(path, STACK, compression="zlib", tile=(32, 32))
    with tifffile.TiffFile(path) as tiff:
        last_tile = tiff.pages[3].dataoffsets[-1]
    with path.open("r+b") as file:
        file.seek(last_tile)
        file.write(bytes(40))
    capture = open_capture(path)
    assert np.array_equal(capture.read(rows=slice(0, 64)), STACK[:, :64])
    with pytest.raises(InputError, match=r"stack\.tif: the file is truncated or damaged"):
        capture.read(slice(3, 4))


@pytest.mark.parametrize(
    ("frames", "options", "is_colour"),
    [
        (3, {"photometric": "rgb", "planarconfig": "separate"}, True),
        (3, {"photometric": "minisblack"}, False),
        (3, {"imagej": True, "metadata": {"axes": "CYX", "mode": "composite"}}, False),
        (4, {"photometric": "rgb", "planarconfig": "separate"}, False),
    ],
)
def test_only_an_rgb_file_is_colour(path, frames, options, is_colour):
    tifffile.imwrite(path, STACK[:frames], **options)
    capture = open_capture(path)
    assert capture.is_colour == is_colour
    assert np.array_equal(capture.read(), STACK[:frames])


def test_colour_pages_give_three_frames_each(path):
    pages = np.stack([STACK[:3], STACK[2:]])
    tifffile.imwrite(path, np.moveaxis(pages, 1, 3), photometric="rgb")
    capture = open_capture(path)
    assert not capture.is_colour
    assert np.array_equal(capture.read(), pages.reshape(6, 70, 90))


def test_jpeg_tiles_give_rgb(path):
    tifffile.imwrite(
        path, np.full((70, 90, 3), (200, 40, 90), np.uint8), compression="jpeg", tile=(32, 32)
    )
    assert np.allclose(open_capture(path).read()[:, 40, 40], (200, 40, 90), atol=3)


def test_white_is_zero_is_inverted(path):
    tifffile.imwrite(path, STACK[0], photometric="miniswhite")
    assert np.array_equal(open_capture(path).read(), 65535 - STACK[:1])


def test_thumbnails_are_skipped_and_unlike_pages_refused(path):
    tifffile.imwrite(path, STACK[0])
    tifffile.imwrite(path, STACK[0, ::4, ::4], subfiletype=1, append=True)
    assert open_capture(path).frames == 1
    tifffile.imwrite(path, STACK[0, :30], append=True)
    with pytest.raises(InputError, match=r"page 2 is \(30, 90\)"):
        open_capture(path)


@pytest.mark.parametrize("options", [{}, {"imagej": True, "truncate": True}])
def test_too_many_frames(path, options):
    tifffile.imwrite(path, np.zeros((2001, 2, 5), np.uint8), **options)
    with pytest.raises(InputError, match="too many frames: the limit is 2,000"):
        open_capture(path)


def ome(size, unit, height=None):
    sizes = {"PhysicalSizeX": size, "PhysicalSizeY": height or size}
    return {"ome": True, "metadata": sizes | {f"{key}Unit": unit for key in sizes}}


def imagej(per_unit, unit):
    return {"imagej": True, "resolution": (per_unit, per_unit), "metadata": {"unit": unit}}


@pytest.mark.parametrize(
    ("options", "pixel_size_um"),
    [
        (ome(0.25, "µm"), 0.25),
        (ome(110, "nm"), 0.11),
        (ome(1.0, "µm"), None),
        (ome(0.25, "pixel"), None),
        (ome(0.25, "µm", height=0.5), None),
        (imagej(4, "micron"), 0.25),
        (imagej(2000, "mm"), 0.5),
        (imagej(1, "cm"), None),
        (imagej(72, "inch"), None),
        ({"resolution": (40_000, 40_000), "resolutionunit": "centimeter"}, 0.25),
        ({"resolution": (10_000, 10_000), "resolutionunit": "centimeter"}, None),
        ({"resolution": (118, 118), "resolutionunit": "centimeter"}, None),
        ({"resolution": (2400, 2400), "resolutionunit": "inch"}, None),
        ({}, None),
    ],
)
def test_only_a_true_calibration_is_a_pixel_size(path, options, pixel_size_um):
    tifffile.imwrite(path, STACK[0], **options)
    assert open_capture(path).optics.pixel_size_um == pixel_size_um


def test_setup_overrides_only_what_it_sets(path):
    tifffile.imwrite(path, STACK[0], **ome(0.25, "µm"))
    assert open_capture(path, setup=Setup(pixel_size_um=2)).optics.pixel_size_um == 2
    optics = open_capture(path, setup=Setup(objective_na=0.4, pixel_size_um=None)).optics
    assert (optics.pixel_size_um, optics.objective_na) == (0.25, 0.4)
