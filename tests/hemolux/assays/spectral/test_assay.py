from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

import hemolux
from hemolux import api
from hemolux.assays import get_assay
from hemolux.clinical.result import Tally
from hemolux.errors import InputError, TrainingError
from hemolux.fields import LabelledField
from hemolux.optics.bands import exposure_modes
from hemolux.optics.capture import Capture, Light
from hemolux.simulate.multispectral import PAPER_PIXEL_UM, MultispectralMicroscope
from tests.support.instruments import captured, simulated

FEW_BANDS = tuple(
    Light(mode=mode, wavelength_nm=nm)
    for mode in ("transmission", "scattering")
    for nm in (405, 660, 850)
)


def labelled(capture, labels, name="field"):
    return LabelledField(name, lambda: capture, labels, name)


def without(capture, lost):
    kept = [frame for frame in range(capture.frames) if frame != lost]
    lights = tuple(capture.lights[frame] for frame in kept)
    return replace(capture, pixels=capture.read()[kept], lights=lights)


def altered(capture, frames, change):
    pixels = capture.read().copy()
    pixels[frames] = change(pixels[frames])
    return replace(capture, pixels=pixels)


def test_the_starter_finds_the_cells_and_the_infected_among_them(infected):
    scores = hemolux.evaluate("spectral", [labelled(*infected)]).scores
    assert scores["cells_found"] >= 0.98
    assert scores["balanced_accuracy"] > 0.93
    assert hemolux.load_model("spectral").manifest.card.simulated


@pytest.fixture(scope="module")
def fine():
    microscope = MultispectralMicroscope((480, 480), pixel_size_um=PAPER_PIXEL_UM, seed=78)
    return microscope.field(770_002, infected_share=0.3)


@pytest.mark.parametrize("pixel_size_um", [PAPER_PIXEL_UM, None])
def test_finer_pixels_are_binned_whether_or_not_their_size_is_stated(fine, pixel_size_um):
    capture, labels = fine
    optics = capture.optics.model_copy(update={"pixel_size_um": pixel_size_um})
    evaluation = hemolux.evaluate("spectral", [labelled(replace(capture, optics=optics), labels)])
    assert evaluation.scores["cells_found"] >= 0.95
    assert evaluation.scores["accuracy"] > 0.9


def test_the_order_of_frames_does_not_matter(infected):
    capture, _ = infected
    backwards = replace(capture, pixels=capture.read()[::-1], lights=capture.lights[::-1])
    assert hemolux.analyse("spectral", backwards) == hemolux.analyse("spectral", capture)


@pytest.mark.parametrize(
    ("spoil", "code", "named"),
    [
        (lambda it: without(it, 32), "missing_band", "Scattering at 630 nm"),
        (lambda it: without(it, 40), "missing_dark", "Frame 2 of 116 (transmission at 405 nm)"),
        (lambda it: without(it, 116), "missing_bright", "Frame 39 of 116 (scattering at 935 nm)"),
        (
            lambda it: altered(it, 17, lambda frame: np.minimum(2 * frame, 4095)),
            "saturated",
            "Frame 18 of 117 (reflection at 525 nm)",
        ),
        (
            lambda it: altered(it, 110, lambda _: it.read()[71]),
            "dim_reference",
            "Frame 111 of 117 (bright reference, scattering at 630 nm)",
        ),
        (lambda it: altered(it, 5, lambda _: it.read()[44]), "unlit", "Transmission at 600 nm"),
        (lambda it: altered(it, 7, lambda _: it.read()[2]), "spectrum", "Transmission at 660 nm"),
        (lambda it: altered(it, slice(39), lambda _: it.read()[78:]), "cells", "No red cells"),
        (
            lambda it: altered(it, slice(39), lambda f: ndimage.gaussian_filter(f, (0, 2.2, 2.2))),
            "focus",
            "out of focus",
        ),
        (lambda it: Capture(it.read()), "bands", "frames.csv"),
    ],
)
def test_a_spoilt_field_is_unsuitable_and_its_frame_is_named(infected, spoil, code, named):
    analysis = hemolux.analyse("spectral", spoil(infected[0]))
    assert (analysis.faults[0].code, analysis.findings) == (code, ())
    assert named in analysis.faults[0].message


def test_a_negative_needs_its_cells_and_a_calibration_and_says_what_it_excludes():
    card = hemolux.load_model("spectral").manifest.card

    def result(cells, infected, *, is_simulated=True):
        calibration = card.calibration_for(simulated_slide=is_simulated)
        tally = Tally({"cells": cells}, {"infected": infected}, calibration=calibration)
        return get_assay("spectral").summarise(tally)

    calls = [result(*counts).call for counts in ((4999, 0), (5000, 0), (5000, 40))]
    assert calls == ["insufficient", "negative", "positive"]
    assert "thick film" in str(result(5000, 0).notes[0])
    assert result(5000, 0, is_simulated=False).call == "needs_review"


@pytest.fixture(scope="module")
def few_bands():
    microscope = MultispectralMicroscope((256, 256), FEW_BANDS)
    return [labelled(*microscope.field(n, infected_share=0.4), f"slide {n}") for n in range(9)]


@pytest.fixture(scope="module")
def two_exposures(few_bands):
    return hemolux.train("spectral", few_bands[1:], exposures=2, steps=200)


def test_exposures_are_learned_from_other_bands_and_run_on_a_microscope(
    few_bands, two_exposures, tmp_path
):
    assert exposure_modes(two_exposures.manifest.pattern)[0] == "transmission"
    assert hemolux.evaluate(two_exposures, few_bands[:1]).scores["balanced_accuracy"] > 0.7

    plan = get_assay("spectral").capture_plan(two_exposures)
    with simulated(tmp_path, film="unstained", size_px=256, infected_share=0.4) as instrument:
        instrument.prepare(plan)
        while step := instrument.reference_step:
            instrument.take_references(step.name)
        capture, _ = captured(instrument, plan)
    called = [each.class_name for each in hemolux.analyse(two_exposures, capture).findings]
    assert capture.frames == 6
    assert 0.15 < called.count("infected") / len(called) < 0.65


def test_tuning_keeps_the_light_and_what_was_learned(few_bands, two_exposures):
    tuned = hemolux.train("spectral", few_bands[1:5], start_from=two_exposures, steps=20)
    assert tuned.manifest.pattern == two_exposures.manifest.pattern
    assert hemolux.evaluate(tuned, few_bands[:1]).scores["auc"] > 0.75
    with pytest.raises(TrainingError, match="uses 2 exposures, not 3"):
        hemolux.train("spectral", few_bands, start_from=two_exposures, exposures=3)


def test_a_stopped_training_takes_up_from_its_checkpoint(few_bands, tmp_path):
    assay, steps = get_assay("spectral"), []

    def stop_at_first_step(progress):
        if progress.stage == "Training":
            steps.append(progress.done)
            if len(steps) == 1:
                raise InterruptedError

    def train():
        settings, checkpoint = assay.settings(steps=20), tmp_path / "checkpoint"
        assay.train(few_bands[:3], settings, checkpoint=checkpoint, on_progress=stop_at_first_step)

    with pytest.raises(InterruptedError):
        train()
    train()
    assert steps == list(range(1, 21))


def test_a_simulated_folder_reads_back_and_its_settings_are_checked(tmp_path):
    options = {"slides": 1, "size_px": 128, "wavelengths_nm": [405, 700], "modes": ["reflection"]}
    api.simulate("spectral", tmp_path / "film", **options)
    figures = get_assay("spectral").explore(hemolux.open_capture(tmp_path / "film")).figures
    assert (figures.modes, figures.wavelengths_nm) == (["reflection"] * 2, [405, 700])
    with pytest.raises(InputError, match="wavelengths_nm"):
        api.simulate("spectral", tmp_path / "other", wavelengths_nm=[200])
