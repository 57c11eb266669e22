import json

import numpy as np
import pytest
import zarr
from ome_zarr_models.v05.image import Image

from hemolux.errors import InputError
from hemolux.formats.images import open_capture
from hemolux.formats.ome_zarr import describe_stored, open_stored, write_capture
from hemolux.optics.capture import Capture, Light, Optics

STACK = np.random.default_rng(0).integers(100, 4096, (2, 301, 530), dtype=np.uint16)
OPTICS = Optics(pixel_size_um=0.25, distance_um=(5, 30), values="amplitude", simulated=True)
CAPTURE = Capture(STACK, OPTICS, (Light(na_x=0.1, na_y=-0.2), Light(role="dark")), name="a.tif")


@pytest.fixture
def stored(tmp_path):
    write_capture(CAPTURE, tmp_path / "a.zarr")
    return tmp_path / "a.zarr"


def contents(path):
    return {file.relative_to(path): file.read_bytes() for file in path.rglob("*") if file.is_file()}


def test_everything_comes_back(stored):
    capture = open_stored(stored)
    assert np.array_equal(capture.read(), STACK)
    assert (capture.optics, capture.lights, capture.name) == (OPTICS, CAPTURE.lights, "a.tif")
    assert not capture.is_colour


def test_it_is_valid_ome_zarr_with_a_shard_for_each_frame(stored):
    group = zarr.open_group(stored, mode="r")
    (multiscale,) = Image.from_zarr(group).attributes.ome.multiscales
    assert multiscale.datasets[1].coordinateTransformations[0].scale == [1, 0.5, 0.5]
    assert group["0"].chunks == (1, 256, 256)
    assert len(contents(stored / "0/c")) == 2


def test_levels_are_block_means_with_their_own_pixel_size(stored):
    assert describe_stored(stored).levels == ((301, 530), (151, 265), (76, 133))
    half = open_stored(stored, level=1)
    means = STACK[:, :300].reshape(2, 150, 2, 265, 2).mean(axis=(2, 4))
    assert np.array_equal(half.read()[:, :150], np.rint(means))
    assert half.optics.pixel_size_um == 0.5
    with pytest.raises(InputError, match="no level 3"):
        open_stored(stored, level=3)


@pytest.mark.parametrize("dtype", ["uint8", "int8", "uint32", "float16", "float64"])
def test_blank_and_missing_values_are_kept(tmp_path, dtype):
    pixels = np.zeros((3, 2, 300), dtype)
    pixels[1] = np.nan if "float" in dtype else 0
    write_capture(Capture(pixels, is_colour=True), tmp_path / "a")
    capture = open_stored(tmp_path / "a")
    low, high = describe_stored(tmp_path / "a").display_range
    assert (capture.dtype, capture.is_colour) == (dtype, True)
    assert np.array_equal(capture.read(), pixels, equal_nan=True)
    assert low == 0 < high


def test_a_hot_pixel_does_not_set_the_display_range(tmp_path):
    pixels = STACK.copy()
    pixels[0, 0, 0] = 65535
    write_capture(Capture(pixels), tmp_path / "a")
    assert describe_stored(tmp_path / "a").display_range == pytest.approx((100, 4095), abs=5)


def test_writing_again_gives_the_same_bytes(stored):
    first = contents(stored)
    write_capture(CAPTURE, stored)
    assert contents(stored) == first


def test_a_failed_write_changes_nothing(stored, tmp_path):
    source = tmp_path / "source.npy"
    np.save(source, STACK)
    capture = open_capture(source)
    source.unlink()
    with pytest.raises(InputError, match=r"source\.npy"):
        write_capture(capture, stored)
    assert list(tmp_path.iterdir()) == [stored]
    assert np.array_equal(open_stored(stored).read(), STACK)


def test_another_folder_is_never_replaced(stored, tmp_path):
    with pytest.raises(InputError, match="something other than a stored capture"):
        write_capture(CAPTURE, tmp_path)


@pytest.mark.parametrize("damage", ["lost", "emptied", "altered"])
def test_a_damaged_frame_is_an_error_and_not_black(stored, damage):
    shard = stored / "0/c/1/0/0"
    content = shard.read_bytes()
    shard.unlink()
    if damage != "lost":
        shard.write_bytes(content[:999] + b"!!" + content[1001:] if damage == "altered" else b"")
    capture = open_stored(stored)
    assert np.array_equal(capture.read(slice(0, 1)), STACK[:1])
    with pytest.raises(InputError, match=r"^a\.tif: "):
        capture.read(slice(1, 2))


@pytest.mark.parametrize("read", [open_stored, describe_stored])
def test_a_newer_format_is_refused(stored, read):
    metadata = json.loads((stored / "zarr.json").read_text())
    metadata["attributes"]["hemolux"]["format_version"] += 1
    (stored / "zarr.json").write_text(json.dumps(metadata))
    with pytest.raises(InputError, match=r"format 2 .* Upgrade Hemolux"):
        read(stored)
