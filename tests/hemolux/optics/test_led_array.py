import numpy as np
import pytest

from hemolux.errors import InputError
from hemolux.optics.capture import Light
from hemolux.optics.led_array import LedArray, parse_led_array


@pytest.mark.parametrize(
    ("name", "leds", "largest_na"),
    [
        ("quasi-dome-581", 581, 0.968),
        ("sci-dome-793", 793, 0.799),
        ("SCI-bigwing-1529", 1529, 0.978),
    ],
)
def test_the_tables_have_their_published_size_and_reach(name, leds, largest_na):
    array = parse_led_array(name)
    assert len(array) == 3 * leds
    assert array.na.max() == pytest.approx(largest_na, abs=0.001)


def test_a_matrix_gives_the_sine_of_each_angle():
    array = parse_led_array("Matrix:3x1:30mm:40mm:525nm")
    assert array.lights == tuple(Light(na_x=x, na_y=0, wavelength_nm=525) for x in (-0.6, 0, 0.6))


def test_rings_list_every_led_in_one_colour_then_the_next():
    array = parse_led_array("rings:1@0, 4@.5:630, 480nm")
    np.testing.assert_array_equal(array.na_x, [0, 0.5, 0, -0.5, 0] * 2)
    np.testing.assert_array_equal(array.na_y, [0, 0, 0.5, 0, -0.5] * 2)
    np.testing.assert_array_equal(array.wavelength_nm, [630] * 5 + [480] * 5)
    assert LedArray.from_lights(array.lights).lights == array.lights


@pytest.mark.parametrize(
    "text",
    [
        "x_mm,y_mm,z_mm\n0,0,40\n30,0,40\n",
        "\ufeffBoard\r\n\r\nIndex; Z_mm; X_MM; Y_mm\r\n0;40,0;0;0\r\n;;;\r\n1;40;30,0;0\r\n",
        '"na_x"\t"na_y"\n0\t0\n0.6\t0\n\n',
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(tmp_path, text):
    path = tmp_path / "My Board.csv"
    path.write_text(text, encoding="utf-8")
    assert parse_led_array(str(path)).lights == LedArray.from_angles([(0, 0), (0.6, 0)]).lights


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n1,2\n", "columns x_mm"),
        ("x_mm,y_mm,z_mm\n0,0,40\n1,two,40\n", "line 3"),
        ("x_mm,y_mm,z_mm\n0,0,-40\n", "above 0"),
        ("na_x,na_y\n", "at least one LED"),
        ("na_x,na_y\nnan,0\n", "below 1"),
    ],
)
def test_a_bad_csv_is_named_with_its_fault(tmp_path, text, cause):
    path = tmp_path / "board.csv"
    path.write_text(text)
    with pytest.raises(InputError, match=f"board.csv: .*{cause}"):
        parse_led_array(str(path))


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("dome", "quasi-dome-581"),
        ("matrix:8x8", "matrix:8x8:4mm:60mm"),
        ("matrix:99999x99999:4mm:60mm", "limit"),
        ("matrix:8x8:0mm:60mm", "pitch"),
        ("rings:8@40", "below 1"),
        ("rings:0@0.3", "at least one LED"),
        ("rings:8@0.3:0.53nm", "wavelengths"),
    ],
)
def test_a_bad_spec_says_what_is_wrong(spec, cause):
    with pytest.raises(InputError, match=cause):
        parse_led_array(spec)
