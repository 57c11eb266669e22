import numpy as np
import pytest
from PIL import Image

from hemolux.errors import InputError
from hemolux.formats.folder import labelled_fields
from hemolux.simulate import SimulatedMicroscope, SimulatedSlide, simulate_field, write_folder


@pytest.mark.parametrize(("film", "noisy"), [("thin", True), ("thick", False)])
def test_a_folder_reads_back_as_what_was_simulated(tmp_path, film, noisy):
    reports = []
    paths = write_folder(
        film,
        tmp_path,
        slides=2,
        fields_per_slide=2,
        size_px=128,
        noisy=noisy,
        on_progress=reports.append,
    )
    fields = labelled_fields(tmp_path)
    assert [field.name for field in fields] == [path.name for path in paths]
    assert fields[0].slide == fields[1].slide != fields[2].slide == fields[3].slide
    assert [(report.done, report.total) for report in reports] == [(n, 4) for n in (1, 2, 3, 4)]

    microscope, slide = SimulatedMicroscope.for_film(film), SimulatedSlide.from_seed(film, 0)
    expected = simulate_field(microscope, slide, size_px=128, noisy=noisy)
    capture = fields[0].open()
    np.testing.assert_array_equal(capture.read(), expected.capture.read())
    assert (capture.optics, capture.lights) == (microscope.optics, microscope.leds.lights)
    assert fields[0].labels == expected.labels
    if film == "thick":
        outlines = np.asarray(Image.open(tmp_path / "outlines" / f"{paths[0].stem}.png"))
        np.testing.assert_array_equal(outlines > 0, expected.outlines)


def test_an_empty_field_is_labelled_as_empty(tmp_path):
    write_folder("thick", tmp_path, slides=1, size_px=8, parasites_per_ul=0)
    assert [field.labels for field in labelled_fields(tmp_path)] == [()]


def test_folders_with_different_seeds_share_no_slide(tmp_path):
    paths = [
        path
        for seed in (0, 1)
        for path in write_folder("thin", tmp_path / str(seed), seed=seed, slides=2, size_px=16)
    ]
    assert len({path.name for path in paths}) == len({path.read_bytes() for path in paths}) == 4


def test_existing_labels_are_never_overwritten(tmp_path):
    (tmp_path / "labels.csv").write_text("precious")
    with pytest.raises(InputError, match="not an empty folder"):
        write_folder("thin", tmp_path)
    assert (tmp_path / "labels.csv").read_text() == "precious"


@pytest.mark.parametrize("options", [{"slides": 0}, {"seed": -1}, {"size_px": 0}, {"film": "flow"}])
def test_a_refused_request_leaves_nothing_behind(tmp_path, options):
    with pytest.raises(InputError):
        write_folder(**{"film": "thin", "out": tmp_path / "new"} | options)
    assert not (tmp_path / "new").exists()
