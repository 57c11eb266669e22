from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import hemolux
from hemolux.errors import InputError, TrainingError
from hemolux.fields import Label, LabelledField
from hemolux.formats.folder import find_fields, labelled_fields
from hemolux.optics.capture import Capture, Optics
from tests.support.drawn_smears import draw_smear

RGB, PLACES = draw_smear(0)


def drawn_field(seed, **sizes):
    rgb, places = draw_smear(seed, **sizes)
    capture = partial(Capture.from_rgb, rgb, optics=Optics(pixel_size_um=0.1))
    labels = tuple(Label("parasite", x, y, 40, 40) for x, y in places)
    return LabelledField(f"smear-{seed}", capture, labels, slide=str(seed))


def resized(rgb, factor):
    image = Image.fromarray(rgb)
    return np.asarray(image.resize((round(image.width * factor), round(image.height * factor))))


def assert_found(analysis, places, within_px=8):
    assert analysis.faults == ()
    assert len(analysis.findings) == len(places)
    for x, y in places:
        assert min(np.hypot(f.x - x, f.y - y) for f in analysis.findings) < within_px


def fault_of(model, capture):
    analysis = hemolux.analyse(model, capture)
    assert not analysis.suitable
    assert analysis.findings == ()
    return analysis.faults[0].code


@pytest.fixture(scope="module")
def fields():
    return [drawn_field(seed, height=450, width=450) for seed in range(10, 20)]


@pytest.fixture(scope="module")
def model(fields):
    return hemolux.train("thick", fields, steps=200)


def test_training_recovers_planted_parasites_on_unseen_fields(model):
    assert_found(hemolux.analyse(model, Capture.from_rgb(RGB)), PLACES, within_px=4)
    assert model.manifest.parameters["object_size_px"] == 40
    assert model.manifest.card.split == "By slide: 2 of 10 held out."


def test_the_same_seed_gives_the_same_model(fields):
    first, second = (hemolux.train("thick", fields[:4], steps=20, seed=3) for _ in range(2))
    assert first.sha256 == second.sha256


@pytest.mark.parametrize("factor", [3, 1.7, 0.75])
def test_another_stated_scale_is_resampled(model, factor):
    capture = Capture.from_rgb(resized(RGB, factor))
    analysis = hemolux.analyse(model, capture, pixel_size_um=0.1 / factor)
    assert_found(analysis, np.array(PLACES) * factor, within_px=5 * factor)


def test_pixels_too_coarse_to_show_a_parasite_are_unsuitable(model):
    assert fault_of(model, Capture.from_rgb(RGB, optics=Optics(pixel_size_um=0.5))) == "scale"


def test_evaluation_excuses_unsure_labels_and_counts_unsuitable_fields_as_missed(model):
    field = drawn_field(30)
    doubted = replace(
        field, labels=(replace(field.labels[0], class_name="unsure"), *field.labels[2:])
    )
    blank = replace(field, name="blank", open=partial(Capture.from_rgb, np.zeros_like(RGB)))
    evaluation = hemolux.evaluate(model, [doubted, blank])
    assert list(evaluation.unsuitable) == ["blank"]
    counts = evaluation.counts
    assert [
        counts[f"{kind}s"] for kind in ("true_positive", "false_positive", "false_negative")
    ] == [6, 1, 8]


@pytest.mark.parametrize("dtype_scale", [np.uint8(1), np.uint16(16), np.float32(1 / 255)])
def test_the_starter_finds_drawn_rings_at_any_bit_depth(dtype_scale):
    assert_found(hemolux.analyse("thick", Capture.from_rgb(RGB * dtype_scale)), PLACES)


def test_a_healthy_field_is_suitable_and_empty():
    assert_found(hemolux.analyse("thick", Capture.from_rgb(draw_smear(1, parasites=0)[0])), [])


def test_a_bare_array_and_a_score_in_percent_are_refused():
    with pytest.raises(InputError, match="from_rgb"):
        hemolux.analyse("thick", RGB)
    with pytest.raises(InputError, match="from 0 to 1"):
        hemolux.analyse("thick", Capture.from_rgb(RGB), min_score=50)


def test_a_cluster_of_white_cells_does_not_make_a_field_unsuitable():
    rows, columns = np.mgrid[:750, :750]
    centres = [(300 + 85 * across, 260 + 85 * down) for across, down in np.ndindex(3, 4)]
    is_nucleus = np.any([np.hypot(columns - x, rows - y) < 40 for x, y in centres], axis=0)
    stain = ndimage.gaussian_filter(1.0 * is_nucleus, 3)[..., None] * [1.9, 2.2, 0.6]
    assert hemolux.analyse("thick", Capture.from_rgb(RGB * np.exp(-stain))).suitable


def test_the_dark_surround_of_an_eyepiece_yields_nothing():
    rgb, places = draw_smear(2, height=1500, width=2000, parasites=80)
    rows, columns = np.mgrid[:1500, :2000]
    window = ndimage.gaussian_filter(1.0 * (np.hypot(columns - 1000, rows - 750) < 700), 3)
    noise = np.random.default_rng(0).normal(0, 3, rgb.shape) * (1 - window[..., None])
    photo = (rgb * (0.04 + 0.96 * window[..., None]) + noise).clip(0, 255).astype(np.uint8)
    analysis = hemolux.analyse("thick", Capture.from_rgb(photo))
    radii = np.array([np.hypot(f.x - 1000, f.y - 750) for f in analysis.findings])
    assert radii.max() < 700
    assert (radii < 660).sum() == sum(np.hypot(x - 1000, y - 750) < 660 for x, y in places)
    assert analysis.examined["megapixels"] == pytest.approx(np.pi * 0.49, rel=0.1)


@pytest.mark.parametrize(
    ("capture", "code"),
    [
        (Capture.from_rgb(resized(RGB, 3)), "focus"),
        (Capture.from_rgb(ndimage.gaussian_filter(RGB, (4, 4, 0))), "focus"),
        (Capture.from_rgb(np.full_like(RGB, 255)), "overexposed"),
        (Capture.from_rgb(RGB[..., [2, 0, 1]]), "colour"),
        (Capture.from_rgb(np.zeros_like(RGB)), "dark"),
        (Capture.from_rgb(RGB[:40, :700]), "size"),
        (Capture.from_rgb(np.where(RGB.min() == RGB, np.nan, RGB)), "pixels"),
        (Capture(RGB[None, ..., 1]), "light"),
        (Capture(np.moveaxis(RGB, 2, 0)), "light"),
    ],
    ids=["enlarged", "blurred", "white", "green", "black", "sliver", "nan", "grey", "stack"],
)
def test_input_unlike_the_training_data_is_unsuitable(capture, code):
    assert fault_of("thick", capture) == code


@pytest.mark.parametrize("name", ["iml-thin-smear", "bccd"])
def test_real_thin_films_are_unsuitable(data_dir, name):
    starter = hemolux.load_model("thick")
    for field in find_fields([data_dir / name]).fields[::4]:
        assert fault_of(starter, field.open()) is not None


def test_real_thick_films_are_suitable_until_they_are_enlarged(data_dir):
    starter = hemolux.load_model("thick")
    for field in labelled_fields(data_dir / "makerere-thick-smear")[::50]:
        capture = field.open()
        assert hemolux.analyse(starter, capture).suitable
        enlarged = Capture.from_rgb(resized(np.moveaxis(capture.read(), 0, 2), 3))
        assert fault_of(starter, enlarged) in ("focus", "pale")


def test_training_refuses_what_it_cannot_learn_from(fields):
    with pytest.raises(TrainingError, match="0 parasites"):
        hemolux.train("thick", [replace(field, labels=()) for field in fields])
    with pytest.raises(TrainingError, match="Too few slides"):
        hemolux.train("thick", [replace(field, slide="one") for field in fields])
    with pytest.raises(InputError, match="no class 'parasit'"):
        hemolux.train("thick", [replace(fields[0], labels=(Label("parasit", 1, 1),))])
    grey = replace(fields[5], open=partial(Capture, RGB[None, ..., 0], name="grey.png"))
    with pytest.raises(TrainingError, match=r"grey\.png is a grey image"):
        hemolux.train("thick", [*fields[:5], grey])


def test_whole_fields_whose_labels_have_no_place_are_not_trained_on_as_cut_outs():
    capture = partial(Capture.from_rgb, RGB)
    fields = [LabelledField(str(n), capture, (Label("parasite"),) * (n % 2)) for n in range(20)]
    with pytest.raises(TrainingError, match="needs its x and y"):
        hemolux.train("thick", fields)


def test_a_blank_image_or_an_unsuitable_field_is_no_negative_cut_out():
    for rgb in (np.full((60, 60, 3), 255), resized(RGB, 3)):
        analysis = hemolux.analyse("thick", Capture.from_rgb(rgb), cell=True)
        assert analysis.faults[0].code in ("focus", "detail")


def test_a_model_from_small_fields_still_refuses_a_blank_one():
    small = [drawn_field(seed, height=180, width=180, parasites=2) for seed in range(6)]
    model = hemolux.train("thick", small, steps=20)
    assert "cannot tell an unsuitable field" in model.manifest.card.limits[0]
    assert fault_of(model, Capture.from_rgb(np.full_like(RGB, 200))) == "detail"


def test_raising_from_the_progress_callback_stops_training(fields):
    def cancel(progress):
        if progress.stage == "Training":
            raise InterruptedError(progress.details["loss"])

    with pytest.raises(InterruptedError):
        hemolux.train("thick", fields, on_progress=cancel)
