import json

import numpy as np
import pytest
import tifffile

from hemolux import open_capture
from tests.support.command import run
from tests.support.planted_optics import (
    FINE,
    hologram_files,
    led_stack_files,
    likeness,
    write_folder,
)
from tests.support.service import tiff


def reconstruct(method, source, out, *options):
    done = run("reconstruct", method, source, "--out", out, "--json", *options)
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout), tifffile.imread(out)


def refusal(method, source, out, *options):
    done = run("reconstruct", method, source, "--out", out, *options)
    assert done.exit_code
    return done.stderr


def test_a_hologram_gives_two_channels_and_its_distance(tmp_path):
    files, planted = hologram_files()
    folder = write_folder(tmp_path, files)
    out = folder / "out.ome.tif"
    for _ in range(2):  # The first output lies among the input of the second run.
        summary, (amplitude, phase) = reconstruct("hologram", folder, out)
    assert summary["distance_um"] == pytest.approx(500, rel=0.01)
    assert (summary["focus"], summary["notes"]) == ("found", [])
    assert summary["seconds"] > 0
    assert likeness(amplitude, planted) > 0.97
    assert np.abs(phase).mean() < 0.05
    assert open_capture(out).frames == 2
    with tifffile.TiffFile(out) as file:
        assert file.series[0].axes == "CYX"
        assert 'PhysicalSizeX="1.12"' in file.ome_metadata

    summary, (blurred, _) = reconstruct("hologram", folder, out, "--refocus-um", "-60")
    assert summary["distance_um"] == pytest.approx(440, rel=0.02)
    assert likeness(blurred, planted) < 0.9
    assert (
        "500" in run("reconstruct", "hologram", folder, "--out", out, "--distance-um", 500).stdout
    )


def test_an_unsure_focus_gives_no_distance(tmp_path):
    noise = np.random.default_rng(0).poisson(1000, (128, 128)).astype(np.uint16)
    folder = write_folder(
        tmp_path / "in", hologram_files(32, 32)[0] | {"hologram.tif": tiff(noise)}
    )
    summary, _ = reconstruct(
        "hologram", folder, tmp_path / "out.ome.tif", "--distance-um", "50,900"
    )
    assert (summary["distance_um"], summary["focus"]) == (None, "unsure")
    assert "no clear peak" in summary["notes"][0]["message"]


@pytest.mark.parametrize("method", ["fpm", "dpc"])
def test_an_led_stack_gives_its_region(tmp_path, method):
    files, planted = led_stack_files()
    folder = write_folder(tmp_path / "in", files)
    summary, (amplitude, _) = reconstruct(
        method, folder, tmp_path / "out.ome.tif", "--region", "40,10,80,64"
    )
    assert amplitude.shape == (64 * summary["upsampling"], 80 * summary["upsampling"])
    assert likeness(amplitude, planted[10 * FINE : 74 * FINE, 40 * FINE : 120 * FINE]) > 0.85
    assert method == "dpc" or summary["residual"] < 0.05


def test_three_stacks_give_colour(tmp_path):
    for name, wavelength_nm in [("b", 470), ("g", 520), ("r", 630)]:
        files, planted = led_stack_files(64, 64, wavelength_nm)
        write_folder(tmp_path / "in" / name, files)
    summary, channels = reconstruct("fpm", tmp_path / "in", tmp_path / "out.ome.tif")
    assert summary["wavelengths_nm"] == [630, 520, 470]
    assert (len(channels), channels.shape[-1]) == (2, 3)
    assert min(likeness(channels[0, ..., colour], planted) for colour in range(3)) > 0.85


def test_each_refusal_names_the_value_and_the_fix(tmp_path):
    files, _ = led_stack_files(32, 32)
    folder, out = write_folder(tmp_path / "in", files), tmp_path / "out.ome.tif"
    assert "pixel_size_um" in refusal("fpm", folder, out, "--pixel-size-um", 9)
    assert "Use fpm or dpc" in refusal("hologram", folder, out)
    assert "four whole numbers" in refusal("fpm", folder, out, "--region", "1,2")
    assert "must end in .ome.tif" in refusal("fpm", folder, tmp_path / "out.png")
    assert "would replace" in refusal("fpm", folder, folder / "stack.tif")
    (folder / "setup.toml").write_text("pixel_size_um = 1.5\nwavelength_nm = 520")
    assert "--objective-na" in refusal("fpm", folder, out)
    (folder / "frames.csv").write_bytes(files["frames.csv"].rpartition(b"\n")[0])
    assert "has 25 frames, but the light is given for 24" in refusal("dpc", folder, out)
    assert not out.exists()
    assert (folder / "stack.tif").read_bytes() == files["stack.tif"]
