import h5py
import numpy as np
import pytest
import scipy.io

from hemolux.errors import InputError
from hemolux.fields import Label
from hemolux.formats.folder import find_fields, labelled_fields, plan_folder
from hemolux.formats.setup import Setup

# Cells × frames × rows × columns.
CELLS = np.random.default_rng(0).integers(0, 4096, (7, 5, 28, 28), dtype=np.uint16)


def laid_out(axes, cells=CELLS):
    return cells.transpose(["ECYX".index(axis) for axis in axes])


def save_hdf5(path, array):
    with h5py.File(path, "w") as file:
        file["cells"] = array


def save_mat73(path, array):
    with h5py.File(path, "w", userblock_size=512) as file:
        dataset = file.create_dataset("cells", data=array.T, compression="gzip")
        dataset.attrs["MATLAB_class"] = np.bytes_(array.dtype.name)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


WRITERS = {
    "packed.mat": lambda path, array: scipy.io.savemat(path, {"a": array}, do_compression=True),
    "plain.mat": lambda path, array: scipy.io.savemat(path, {"a": array}),
    "v73.mat": save_mat73,
    "a.npz": np.savez_compressed,
    "a.npy": np.save,
    "a.h5": save_hdf5,
}


def fields_of(folder, array, name="plain.mat", **setup):
    WRITERS[name](folder / name, array)
    (folder / "labels.csv").write_text(f"file,class\n{name},infected\n")
    return labelled_fields(folder, overrides=Setup(**setup))


def pixels_of(fields):
    return np.stack([field.open().read() for field in fields])


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("axes", ["YXCE", "ECYX", "EYXC"])
def test_each_cell_is_a_labelled_cut_out(tmp_path, name, axes):
    fields = fields_of(tmp_path, laid_out(axes), name)
    assert [field.name for field in fields] == [f"{name}#{index}" for index in range(7)]
    assert {(field.labels, field.slide) for field in fields} == {((Label("infected"),), None)}
    assert np.array_equal(pixels_of(fields), CELLS)


@pytest.mark.parametrize("name", WRITERS)
def test_the_file_is_read_once(tmp_path, name):
    fields = fields_of(tmp_path, laid_out("YXCE"), name)
    fields[0].open()
    (tmp_path / name).unlink()
    assert np.array_equal(pixels_of(fields), CELLS)


def test_frames_csv_tells_frames_from_cells(tmp_path):
    (tmp_path / "frames.csv").write_text("wavelength_nm\n" + "530\n" * 5)
    fields = fields_of(tmp_path, laid_out("YXEC"))
    assert np.array_equal(pixels_of(fields), CELLS)
    assert fields[3].open().lights[0].wavelength_nm == 530


def test_an_unclear_layout_takes_axes(tmp_path):
    oblong = CELLS[..., :20]
    with pytest.raises(InputError, match="YXCE"):
        fields_of(tmp_path, laid_out("XECY", oblong))
    assert np.array_equal(
        pixels_of(fields_of(tmp_path, laid_out("XECY", oblong), axes="xecy")), oblong
    )


def test_matlab_drops_the_axis_of_a_single_cell(tmp_path):
    (field,) = fields_of(tmp_path, laid_out("YXCE")[..., 0], axes="YXCE")
    assert np.array_equal(field.open().read(), CELLS[0])


def test_as_many_cells_as_frames_in_matlab(tmp_path):
    cells = np.random.default_rng(1).random((16, 16, 28, 28))
    assert np.array_equal(pixels_of(fields_of(tmp_path, laid_out("YXCE", cells))), cells)


def test_photographed_cells_are_in_colour(tmp_path):
    fields = fields_of(tmp_path, laid_out("EYXC", CELLS[:, :3]).astype(np.uint8), "a.npy")
    assert fields[0].open().is_colour


def test_a_place_is_refused(tmp_path):
    fields_of(tmp_path, laid_out("YXCE"))
    (tmp_path / "labels.csv").write_text("file,class,x,y\nplain.mat,infected,3,4\n")
    with pytest.raises(InputError, match=r"plain\.mat: it holds cut-out cells"):
        labelled_fields(tmp_path)


def test_an_upload_is_planned_unopened_and_then_refused(tmp_path):
    (field,) = plan_folder({"infected.mat": tmp_path / "plain.mat"}).fields
    WRITERS["plain.mat"](tmp_path / "plain.mat", laid_out("YXCE"))
    with pytest.raises(InputError, match=r"infected\.mat: .* holds 7 cut-out cells"):
        field.open()


def test_a_damaged_array_does_not_stop_the_others(tmp_path):
    fields_of(tmp_path, laid_out("YXCE"))
    (tmp_path / "cut.mat").write_bytes((tmp_path / "plain.mat").read_bytes()[:999])
    plan = find_fields([tmp_path], cells=True)
    assert len(plan.fields) == 7
    assert [name for name, message in plan.problems if "truncated" in message] == ["cut.mat"]
