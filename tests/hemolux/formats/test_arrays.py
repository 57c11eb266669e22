import h5py
import numpy as np
import pytest
import scipy.io

from hemolux.errors import InputError
from hemolux.formats.images import open_capture
from hemolux.formats.setup import Setup
from hemolux.optics.capture import Light

STACK = np.random.default_rng(0).integers(0, 4096, (5, 20, 30), dtype=np.uint16)


def save_hdf5(path, **arrays):
    with h5py.File(path, "w") as file:
        file.update(arrays)


def save_mat73(path, **arrays):
    with h5py.File(path, "w", userblock_size=512) as file:
        for key, array in arrays.items():
            dataset = file.create_dataset(key, data=array.T, compression="gzip")
            dataset.attrs["MATLAB_class"] = np.bytes_(array.dtype.name)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


WRITERS = {
    "a.npy": lambda path, image, **_: np.save(path, image),
    "fortran.npy": lambda path, image, **_: np.save(path, np.asfortranarray(image.astype(">u2"))),
    "a.npz": np.savez,
    "packed.npz": np.savez_compressed,
    "a.h5": save_hdf5,
    "v5.mat": lambda path, **arrays: scipy.io.savemat(path, arrays, do_compression=True),
    "plain.mat": lambda path, **arrays: scipy.io.savemat(path, arrays),
    "v73.mat": save_mat73,
}


@pytest.mark.parametrize("axes", ["CYX", "YXC", "XCY"])
@pytest.mark.parametrize("name", WRITERS)
def test_axes_and_regions(tmp_path, name, axes):
    image = STACK.transpose(["CYX".index(axis) for axis in axes])
    WRITERS[name](tmp_path / name, image=image, leds=np.ones((5, 2)))
    capture = open_capture(tmp_path / name, setup=Setup(axes=axes.lower()))
    region = np.s_[1:3, 4:19, 7:]
    assert capture.read().dtype == np.uint16
    assert np.array_equal(capture.read(), STACK)
    assert np.array_equal(capture.read(*region), STACK[region])


@pytest.mark.parametrize("name", WRITERS)
def test_a_truncated_file_is_named(tmp_path, name):
    path = tmp_path / name
    WRITERS[name](path, image=STACK)
    path.write_bytes(path.read_bytes()[:-900])
    with pytest.raises(InputError, match=f"{name}: the file is truncated"):
        open_capture(path)


@pytest.mark.parametrize(
    ("name", "shape", "dtype", "lights", "expected"),
    [
        ("a.npz", (20, 30), "f4", 0, (1, 20, 30)),
        ("a.npz", (1, 20, 30, 1), "?", 0, (1, 20, 30)),
        ("a.npz", (18, 20, 30), "f4", 0, (18, 20, 30)),
        ("a.npz", (50, 20, 20), "f4", 0, (50, 20, 20)),
        ("a.npz", (20, 30, 5), "f4", 0, (5, 20, 30)),
        ("a.npz", (20, 30, 3), "u1", 0, (3, 20, 30)),
        ("a.npz", (20, 30, 40), "f4", 40, (40, 20, 30)),
        ("v5.mat", (20, 20, 50), "f4", 0, (50, 20, 20)),
        ("a.npz", (20, 20, 50), "f4", 0, None),
        ("a.npz", (40, 30, 20), "f4", 0, None),
        ("a.npz", (20, 30, 3), "f4", 0, None),
        ("a.npz", (2, 4, 20, 30), "f4", 0, None),
    ],
)
def test_axes_are_inferred_only_when_evident(tmp_path, name, shape, dtype, lights, expected):
    WRITERS[name](tmp_path / name, image=np.ones(shape, dtype))
    if expected is None:
        with pytest.raises(InputError, match="Set `axes`"):
            open_capture(tmp_path / name)
    else:
        capture = open_capture(tmp_path / name, lights=[Light()] * lights)
        assert capture.read().shape == expected
        assert capture.is_colour == (dtype == "u1")


def test_s_is_colour_and_other_letters_are_frames(tmp_path):
    np.save(tmp_path / "a.npy", STACK[:3])
    assert open_capture(tmp_path / "a.npy", setup=Setup(axes="SYX")).is_colour
    assert not open_capture(tmp_path / "a.npy", setup=Setup(axes="CYX")).is_colour
    with pytest.raises(InputError, match=r"one letter for each axis.*3 × 20 × 30"):
        open_capture(tmp_path / "a.npy", setup=Setup(axes="YX"))


def test_several_frame_axes_are_flattened(tmp_path):
    np.save(tmp_path / "a.npy", np.moveaxis(STACK[:4].reshape(2, 2, 20, 30), 1, 3))
    assert np.array_equal(
        open_capture(tmp_path / "a.npy", setup=Setup(axes="TYXC")).read(), STACK[:4]
    )


def test_variable_chooses_between_images(tmp_path):
    path = tmp_path / "a.h5"
    save_hdf5(path, **{"run/raw": STACK, "dark": STACK[0]})
    with pytest.raises(InputError, match=r"several arrays.*run/raw \(5 × 20 × 30 uint16\)"):
        open_capture(path)
    with pytest.raises(InputError, match='no variable "raw"'):
        open_capture(path, setup=Setup(variable="raw"))
    assert open_capture(path, setup=Setup(variable="/run/raw")).frames == 5


@pytest.mark.parametrize("name", ["a.npz", "packed.npz", "a.npy"])
def test_pickles_are_never_loaded(tmp_path, name):
    marker = tmp_path / "unpickled"

    class LeavesAMark:
        def __reduce__(self):
            return marker.touch, ()

    WRITERS[name](tmp_path / name, image=np.full((20, 20), LeavesAMark()))
    with pytest.raises(InputError, match="object"):
        open_capture(tmp_path / name, setup=Setup(variable="image"))
    assert not marker.exists()


@pytest.mark.parametrize("name", ["a.npz", "v5.mat"])
def test_complex_values_are_refused(tmp_path, name):
    WRITERS[name](tmp_path / name, image=STACK[0] * 1j)
    with pytest.raises(InputError, match=r"real numbers.*complex"):
        open_capture(tmp_path / name)


@pytest.mark.parametrize("variable", ["link", "soft", "virtual", "external"])
def test_hdf5_never_reads_another_file(tmp_path, variable):
    other = str(tmp_path / "other.h5")
    save_hdf5(other, image=STACK)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["link"] = h5py.ExternalLink(other, "image")
        file["soft"] = h5py.SoftLink("/link")
        layout = h5py.VirtualLayout(STACK.shape, STACK.dtype)
        layout[:] = h5py.VirtualSource(other, "image", STACK.shape)
        file.create_virtual_dataset("virtual", layout)
        file.create_dataset("external", (20, 20), "u1", external=[(other, 0, 400)])
    with pytest.raises(InputError, match=r"no variable|kept in other files"):
        open_capture(tmp_path / "a.h5", setup=Setup(variable=variable))


def test_limits_apply_to_the_declared_shape(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("image", (20_000, 20_000), "f8", chunks=(256, 256))
    with pytest.raises(InputError, match="200 megapixels"):
        open_capture(tmp_path / "a.h5")
