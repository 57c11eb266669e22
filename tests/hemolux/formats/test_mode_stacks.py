import numpy as np
import pytest
import tifffile

from hemolux.errors import InputError
from hemolux.formats.folder import read_folder
from hemolux.optics.bands import PAPER_BANDS


def write(folder, **stacks):
    """Each stack's pixels hold its place among the arguments."""
    for value, (name, frames) in enumerate(stacks.items()):
        pixels = np.full((frames, 20, 24), value, np.uint16)
        tifffile.imwrite(folder / f"{name}.tif", pixels, photometric="minisblack")


def test_three_stacks_are_one_field_with_the_papers_bands(tmp_path):
    write(tmp_path, a_1_T=13, a_1_r=13, a_1_S=13, other=2)
    (tmp_path / "labels.csv").write_text("file,class,x,y\na_1,infected,3,4")
    field, other = read_folder(tmp_path).fields
    capture = field.open()
    assert (field.name, other.name, field.read_size()) == ("a_1", "other.tif", (24, 20))
    assert capture.lights == PAPER_BANDS
    assert capture.read()[:, 0, 0].tolist() == [0] * 13 + [1] * 13 + [2] * 13
    assert len(field.labels) == 1


def test_a_folders_references_serve_every_field_that_has_none_of_its_own(tmp_path):
    write(tmp_path, a_T=2, a_S=2, b_T=2, b_S=2, dark_T=1, dark_S=2, bright_S=2, b_bright_S=2)
    (tmp_path / "frames.csv").write_text("wavelength_nm\n405\n660")
    first, second = (field.open() for field in read_folder(tmp_path).fields)
    assert first.read()[:, 0, 0].tolist() == [0, 0, 1, 1, 4, 5, 5, 6, 6]
    assert second.read()[:, 0, 0].tolist() == [2, 2, 3, 3, 4, 5, 5, 7, 7]
    described = [(each.role, each.mode[0], each.wavelength_nm) for each in first.lights[3:6]]
    assert described == [("sample", "s", 660), ("dark", "t", None), ("dark", "s", 405)]


def test_frames_csv_may_give_each_mode_its_own_frames(tmp_path):
    write(tmp_path, a_T=2, a_S=3)
    rows = ["transmission,,405", "transmission,dark,", "scattering,,630"]
    rows += ["scattering,dark,630", "scattering,bright,630"]
    (tmp_path / "frames.csv").write_text("\n".join(["mode,role,wavelength_nm", *rows]))
    [field] = read_folder(tmp_path).fields
    roles = [light.role for light in field.open().lights]
    assert roles == ["sample", "dark", "sample", "dark", "bright"]


def test_a_short_stack_is_named(tmp_path):
    write(tmp_path, a_T=13, a_R=12)
    with pytest.raises(InputError, match=r"a_R\.tif: it has 12 frames, but reflection has 13"):
        read_folder(tmp_path).fields[0].open()


def test_names_that_end_so_by_chance_stay_apart(tmp_path):
    write(tmp_path, left_T=2, right_R=2)
    assert [field.name for field in read_folder(tmp_path).fields] == ["left_T.tif", "right_R.tif"]
