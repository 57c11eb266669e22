import subprocess
import sys
import tracemalloc

import h5py
import numpy as np
import pillow_heif
import psutil
import pytest
import tifffile
from PIL import Image

from hemolux.errors import InputError
from hemolux.formats.images import is_image_name, open_capture
from hemolux.optics.capture import Light

RGB = np.random.default_rng(0).integers(0, 256, (48, 64, 3), dtype=np.uint8)


def test_image_names():
    assert all(map(is_image_name, ["a/B.JPG", "x.ome.tif", "x.HEIC", "../x.npz"]))
    assert not any(map(is_image_name, ["a/._B.JPG", "__MACOSX/b.png", "labels.csv", "jpg"]))


@pytest.mark.parametrize("suffix", ["jpg", "png", "bmp", "heic", "tif"])
@pytest.mark.parametrize("kept", [0.01, 0.5, 0.95])
def test_a_truncated_photo_is_refused_under_the_users_name(tmp_path, suffix, kept):
    whole = tmp_path / f"whole.{suffix}"
    image = Image.fromarray(RGB)
    (pillow_heif.from_pillow(image) if suffix == "heic" else image).save(whole)
    content = whole.read_bytes()
    (tmp_path / "0f3a").write_bytes(content[: int(len(content) * kept)])
    with pytest.raises(InputError, match=f"^smear.{suffix}: the file is truncated"):
        open_capture(tmp_path / "0f3a", name=f"smear.{suffix}")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "the file is empty"), (b"<html>", "the content is not an image"), (None, "cannot be")],
)
def test_what_is_no_image(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(InputError, match=f"^a.jpg: {cause}"):
        open_capture(tmp_path / "a.jpg")


def test_a_picture_under_another_formats_name_opens(tmp_path):
    Image.fromarray(RGB).save(tmp_path / "a.jpg", format="PNG")
    assert np.array_equal(open_capture(tmp_path / "a.jpg").read(), np.moveaxis(RGB, 2, 0))


def test_a_folder_is_frames_in_natural_order(tmp_path):
    for name, value in [("led10.png", 10), ("LED2.bmp", 2), ("led1.tif", 1), ("._led1.png", 0)]:
        Image.new("RGB" if value == 2 else "L", (8, 6), f"rgb({value},{value},{value})").save(
            tmp_path / name
        )
    capture = open_capture(tmp_path, lights=[Light()] * 3)
    assert capture.read()[:, 0, 0].tolist() == [1, 2, 10]
    assert not capture.is_colour


@pytest.mark.parametrize(
    ("odd", "cause"),
    [(RGB[:9, :, 0], r"2\.png: it is 64 × 9 uint8"), (RGB, r"2\.png: a colour photograph")],
)
def test_a_frame_unlike_the_others_is_named(tmp_path, odd, cause):
    Image.fromarray(RGB[..., 0]).save(tmp_path / "1.png")
    Image.fromarray(odd).save(tmp_path / "2.png")
    with pytest.raises(InputError, match=cause):
        open_capture(tmp_path).read()


def write_folder(path, stack):
    path.mkdir()
    for index, frame in enumerate(stack):
        Image.fromarray(frame).save(path / f"{index}.png")


def write_hdf5(path, stack):
    with h5py.File(path, "w") as file:
        file.create_dataset("stack", data=stack, chunks=True, compression="gzip")


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.tif", tifffile.imwrite),
        ("a.tif", lambda path, stack: tifffile.imwrite(path, stack, compression="zlib")),
        ("a.npy", np.save),
        ("a.npz", np.savez),
        ("a.h5", write_hdf5),
        ("frames", write_folder),
    ],
)
def test_a_stack_holds_no_file_open_and_memory_follows_the_read(tmp_path, name, write):
    stack = np.ones((40, 500, 600), np.uint16) * np.arange(40, dtype=np.uint16)[:, None, None]
    write(tmp_path / name, stack)
    open_capture(tmp_path / name).read(slice(0, 1))  # Imports are not the read's memory.
    tracemalloc.start()
    capture = open_capture(tmp_path / name)
    corners = [capture.read(slice(n, n + 1))[0, -1, -1] for n in range(40)]
    crop = capture.read(rows=slice(10, 38), columns=slice(10, 38))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert corners == crop[:, 0, 0].tolist() == list(range(40))
    assert peak < 8 * stack[0].nbytes
    assert not [file for file in psutil.Process().open_files() if str(tmp_path) in file.path]


def test_a_photo_needs_no_heavy_library(tmp_path):
    Image.fromarray(RGB).save(tmp_path / "a.jpg")
    script = (
        "import sys, hemolux.formats.ome_zarr; from hemolux.formats.folder import read_folder;"
        "read_folder(sys.argv[1]).fields[0].open(); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).split()
    assert not {"h5py", "scipy.io", "zarr", "pillow_heif", "tifffile"} & set(modules)


@pytest.mark.parametrize(
    ("pattern", "shape", "dtype", "pixel_size_um"),
    [
        ("0_1_N_R.png", (1, 1040, 1392), "uint16", None),
        ("12_bit_*", (8, 64, 64), "uint16", None),
        ("1649_*", (1, 520, 696), "uint16", None),
        ("181003_*", (20, 256, 256), "uint16", 5.2304),
        ("32x32x6x12*", (72, 32, 32), "uint8", None),
        ("AS_*", (1, 512, 512), "uint8", None),
        ("P1_T0.tif", (1, 256, 256), "uint16", 5.2304),
        ("canon_*", (3, 2048, 1536), "uint8", None),
        ("cells.ome.tif", (3, 131, 93), "uint8", 0.25),
        ("cells.tif", (3, 131, 93), "uint8", 0.25),
        ("image2.tif", (6, 200, 200), "uint8", 0.34594),
        ("multi-channel*", (3, 167, 439), "int8", None),
    ],
)
def test_files_written_by_other_programs(data_dir, pattern, shape, dtype, pixel_size_um):
    (path,) = (data_dir / "file-formats/images").glob(pattern)
    capture = open_capture(path)
    pixels = capture.read()
    assert (pixels.shape, pixels.dtype) == (shape, dtype)
    assert capture.is_colour == pattern.startswith(("cells", "canon"))
    assert capture.optics.pixel_size_um == (pixel_size_um and pytest.approx(pixel_size_um, 1e-4))
    if path.suffix == ".tif":
        expected = tifffile.imread(path)
        expected = np.moveaxis(expected, 2, 0) if pattern == "cells.tif" else expected
        assert np.array_equal(pixels, expected.reshape(shape))
