import zipfile

import numpy as np
import pytest
import tifffile
import zarr

from hemolux.formats.capture_export import ome_tiff_pieces, ome_zarr_pieces
from hemolux.formats.images import open_capture
from hemolux.formats.ome_zarr import write_capture
from hemolux.optics.capture import Capture, Light, Optics

NOISE = np.random.default_rng(0).integers(0, 120, (3, 40, 300))
OPTICS = Optics(pixel_size_um=0.25, objective_na=0.3, simulated=True)
LIGHTS = tuple(Light(na_x=n / 10, na_y=0, wavelength_nm=520) for n in range(3))


@pytest.mark.parametrize(
    "capture",
    [
        Capture(NOISE.astype(np.uint8), is_colour=True),
        Capture((NOISE * 500).astype(np.uint16), OPTICS, LIGHTS),
        Capture((NOISE[:1] - 60).astype(np.int8), OPTICS),
        Capture((NOISE / 7).astype(np.float16)),
    ],
)
def test_ome_tiff_reads_back_the_same(tmp_path, capture):
    path = tmp_path / "a.ome.tif"
    path.write_bytes(b"".join(ome_tiff_pieces(capture)))
    with tifffile.TiffFile(path) as tiff:
        assert tiff.is_ome
        np.testing.assert_array_equal(tiff.asarray(), capture.read().squeeze())
    read = open_capture(path)
    np.testing.assert_array_equal(read.read(), capture.read())
    assert (read.optics, read.lights, read.is_colour) == (
        capture.optics,
        capture.lights,
        capture.is_colour,
    )


def test_zarr_opens_the_zip(tmp_path):
    write_capture(Capture(NOISE.astype(np.uint16), OPTICS, LIGHTS), tmp_path / "stored")
    path = tmp_path / "a.ome.zarr.zip"
    path.write_bytes(b"".join(ome_zarr_pieces(tmp_path / "stored")))
    assert zipfile.ZipFile(path).testzip() is None
    group = zarr.open_group(zarr.storage.ZipStore(path), mode="r")
    assert group.attrs["ome"]["version"] == "0.5"
    np.testing.assert_array_equal(group["0"][:], NOISE)
