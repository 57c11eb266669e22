import numpy as np
import pytest

from hemolux.errors import InputError
from hemolux.optics.plan import CapturePlan
from tests.support.instruments import simulated

PHOTOGRAPH = CapturePlan(light="bright_field")


@pytest.mark.parametrize(("film", "focus_um"), [("thick", 22), ("thick", -45), ("thin", 16)])
def test_autofocus_recovers_the_planted_focus(tmp_path, film, focus_um):
    with simulated(tmp_path, film=film, focus_um=focus_um, size_px=128) as instrument:
        simulator = instrument.rig.devices.camera
        error_um = instrument.autofocus().z_um - simulator.best_focus_um
    print(f"{film}: off by {error_um:.2f} µm")
    # The lens's own aberrations move the sharpest plane a little.
    assert abs(error_um) < 0.5 * simulator.microscope.lens.depth_of_field_um


def test_autofocus_on_an_empty_slide_goes_back_and_says_so(tmp_path):
    with simulated(tmp_path) as instrument:
        instrument.rig.devices.operator.mount("blank")
        with pytest.raises(InputError, match="nothing to focus on"):
            instrument.autofocus()
        assert instrument.next_field().z_um == 0
        with pytest.raises(InputError, match="spare the objective"):
            instrument.move(z_um=5000)


def test_a_scan_snakes_over_new_ground_even_after_a_move_back(tmp_path):
    with simulated(tmp_path, leds="rings:1@0,4@0.15:530nm", size_px=48) as instrument:
        places = []
        for index in range(14):
            if index == 12:
                instrument.move(x_um=-30, y_um=-9)
            instrument.next_field()
            (frame,) = instrument.capture(PHOTOGRAPH)
            places.append(frame.record.position_um[:2])
    fields = np.array(places) / (48 * 0.185)
    assert fields[8:12] / 1.1 == pytest.approx(np.array([[8, 0], [9, 0], [9, 1], [8, 1]]))
    gaps = np.abs(fields[:, None] - fields).max(axis=2) + np.eye(14)
    assert gaps.min() >= 0.99


def test_each_accession_number_is_a_slide_of_its_own(tmp_path):
    pictures = []
    with simulated(tmp_path, leds="rings:1@0") as instrument:
        for accession_number in "ABA":
            instrument.load_slide(accession_number)
            pictures += [frame.pixels.ravel() for frame in instrument.capture(PHOTOGRAPH)]
    _, other, same = np.corrcoef(pictures)[0]
    assert same > 0.9
    assert other < 0.6
