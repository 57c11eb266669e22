from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from hemolux.errors import InputError
from hemolux.optics.led_array import LedArray
from hemolux.simulate import SimulatedMicroscope, SimulatedSlide, simulate_field

GREEN_BRIGHT_FIELD = LedArray.rings([(1, 0), (4, 0.2)], [530])


def clean_field(film, *, size_px, slide_traits=None, **options):
    """A field with nothing to confuse a measurement, and its bright-field image."""
    slide = replace(
        SimulatedSlide.from_seed(film, 0),
        **{"focus_error": 0, "dust_per_mm2": 0, "debris_per_mm2": 0} | (slide_traits or {}),
    )
    microscope = SimulatedMicroscope.for_film(film, seed=None, leds=GREEN_BRIGHT_FIELD)
    field = simulate_field(microscope, slide, size_px=size_px, noisy=False, **options)
    return field, field.capture.read().mean(axis=0)


def box_of(label, margin=0):
    return tuple(
        slice(max(round(centre - size / 2) - margin, 0), round(centre + size / 2) + margin)
        for centre, size in ((label.y, label.height), (label.x, label.width))
    )


@pytest.mark.parametrize("film", ["thin", "thick"])
def test_noise_is_the_cameras_and_the_exposure_stays_below_saturation(film):
    microscope, slide = SimulatedMicroscope.for_film(film), SimulatedSlide.from_seed(film, 1)
    noisy, exact = (
        simulate_field(microscope, slide, size_px=(96, 120), noisy=noisy) for noisy in (True, False)
    )
    assert (noisy.capture.dtype, exact.capture.dtype) == (np.uint16, np.float32)
    assert noisy.capture.pixels.shape == (len(microscope.leds), 96, 120)
    assert noisy.labels == exact.labels
    assert noisy.capture.lights == microscope.leds.lights

    optics = noisy.capture.optics
    read, expected = (field.capture.read() * optics.electrons_per_count for field in (noisy, exact))
    assert optics.simulated
    assert 0.3 < expected.max() / optics.full_well_electrons < 1
    errors = ((read - expected) / np.sqrt(expected + 3**2))[expected > 100]
    assert (errors.mean(), errors.std()) == pytest.approx((0, 1), abs=0.01)


def test_the_seeds_decide_everything():
    def pixels(microscope_seed, slide_seed, field_seed):
        microscope = SimulatedMicroscope.for_film("thin", seed=microscope_seed)
        slide = SimulatedSlide.from_seed("thin", slide_seed)
        return (
            simulate_field(microscope, slide, seed=field_seed, size_px=32).capture.read().tobytes()
        )

    assert pixels(0, 0, 0) == pixels(0, 0, 0)
    assert len({pixels(0, 0, 0), pixels(1, 0, 0), pixels(0, 1, 0), pixels(0, 0, 1)}) == 4


def test_red_cell_boxes_are_tight_and_miss_no_cell():
    sparse = {"red_cell_cover": 0.1, "platelets_per_ul": 0, "deposits_per_mm2": 0}
    field, image = clean_field("thin", size_px=(300, 400), slide_traits=sparse, infected_share=0)
    is_cell = image < (np.median(image) + np.percentile(image, 4)) / 2
    seen = Counter()
    for rows, columns in ndimage.find_objects(ndimage.label(is_cell)[0]):
        height, width = rows.stop - rows.start, columns.stop - columns.start
        is_whole = min(rows.start, columns.start, 300 - rows.stop, 400 - columns.stop) > 0
        if is_whole and 20 < min(height, width) <= max(height, width) < 34:
            box = (columns.start + width / 2, rows.start + height / 2, width, height)
            seen[
                any(
                    (each.x, each.y, each.width, each.height) == pytest.approx(box, abs=2)
                    for each in field.labels
                )
            ] += 1
    assert seen[True] >= 8
    assert not seen[False]


def test_every_stage_appears_and_infected_cells_hold_the_outlines():
    field, _ = clean_field("thin", size_px=640, infected_share=0.4, late_stage_share=0.5)
    counts = Counter(label.class_name for label in field.labels)
    assert set(counts) == {"uninfected", "ring", "trophozoite", "schizont", "gametocyte"}
    assert counts["uninfected"] / counts.total() == pytest.approx(0.6, abs=0.08)

    explained = np.zeros_like(field.outlines)
    for label in field.labels:
        assert 0 <= min(label.x, label.y) <= max(label.x, label.y) < 640
        if label.class_name != "uninfected":
            explained[box_of(label, margin=3)] = True
    assert not (field.outlines & ~explained)[25:-25, 25:-25].any()


def test_thick_film_parasites_are_dark_and_fill_their_boxes():
    field, image = clean_field("thick", size_px=600)
    parasites = [label for label in field.labels if label.class_name == "parasite"]
    volume_ul = (600 * 0.185e-3) ** 2 * SimulatedSlide.from_seed("thick", 0).blood_depth_um / 1000
    assert len(parasites) == pytest.approx(105_000 * volume_ul, rel=0.3)
    assert min(field.outlines[box_of(label)].mean() for label in parasites) > 0.4
    assert image[field.outlines].mean() < 0.9 * image[~field.outlines].mean()
    assert {label.class_name for label in field.labels} == {"parasite", "white_cell"}


@pytest.mark.parametrize("film", ["thin", "thick"])
def test_a_negative_slide_has_no_parasites(film):
    field, _ = clean_field(film, size_px=300, infected_share=0, parasites_per_ul=0)
    assert {label.class_name for label in field.labels} <= {"uninfected", "white_cell"}
    assert not field.outlines.any()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"size_px": 0}, "pixels"),
        ({"size_px": 100_000}, "pixels"),
        ({"infected_share": 30}, "between 0 and 1"),
        ({"parasites_per_ul": -1}, "per µL"),
    ],
)
def test_impossible_settings_are_refused(options, cause):
    microscope, slide = SimulatedMicroscope.for_film("thin"), SimulatedSlide.from_seed("thin", 0)
    with pytest.raises(InputError, match=cause):
        simulate_field(microscope, slide, **options)
