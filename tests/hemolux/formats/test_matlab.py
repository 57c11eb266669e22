import numpy as np
import pytest
import scipy.io

from hemolux.errors import InputError
from hemolux.formats.images import open_capture

IMAGE = np.random.default_rng(0).integers(0, 100, (21, 31))


@pytest.mark.parametrize("is_packed", [False, True])
@pytest.mark.parametrize("dtype", ["f8", "f4", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"])
def test_an_image_is_found_among_other_variables(tmp_path, dtype, is_packed):
    variables = {"note": "text", "rig": {"na": 0.1}, "z": np.uint8(3), "none": []}
    variables["a_long_name"] = IMAGE.astype(dtype)
    scipy.io.savemat(tmp_path / "a.mat", variables, do_compression=is_packed)
    pixels = open_capture(tmp_path / "a.mat").read()
    assert pixels.dtype == dtype
    assert np.array_equal(pixels, [IMAGE])


@pytest.mark.parametrize(("is_packed", "place"), [(False, 176), (False, 160), (True, -2)])
def test_a_damaged_type_shape_or_checksum_is_an_error(tmp_path, is_packed, place):
    path = tmp_path / "a.mat"
    scipy.io.savemat(path, {"a": IMAGE}, do_compression=is_packed)
    content = bytearray(path.read_bytes())
    content[place] ^= 0xF0
    path.write_bytes(content)
    with pytest.raises(InputError, match=r"a\.mat: the file is truncated or damaged"):
        open_capture(path)


def test_matlabs_own_files_read_as_scipy_reads_them(data_dir):
    path = data_dir / "holo-usaf-thu/experiment_data_USAF.mat"
    assert np.array_equal(open_capture(path).read(), [scipy.io.loadmat(path)["exp_data"]])
