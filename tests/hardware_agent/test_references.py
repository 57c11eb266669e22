"""A plan of bands on the simulated multispectral microscope."""

import numpy as np
import pytest

from hardware_agent.instrument import references
from hemolux.assays.spectral.field import normalised, read_signals
from hemolux.assays.spectral.frames import bands_of
from hemolux.errors import InputError
from hemolux.optics.bands import PAPER_BANDS
from hemolux.optics.capture import Light
from hemolux.optics.pattern import Pattern
from hemolux.optics.plan import CapturePlan
from hemolux.simulate.multispectral import focus_error_um
from tests.support.instruments import captured, simulated

BANDS = (PAPER_BANDS[1], PAPER_BANDS[20], PAPER_BANDS[32])
PLAN = CapturePlan(light="each_led", bands=BANDS)


@pytest.fixture
def instrument(tmp_path):
    with simulated(tmp_path, film="unstained", size_px=128) as instrument:
        instrument.load_slide("A-1")
        instrument.prepare(PLAN)
        yield instrument


def take_all(instrument):
    asked = []
    while step := instrument.reference_step:
        asked.append(step.name)
        instrument.take_references(step.name)
    return asked


def test_it_asks_for_the_diffuser_and_the_empty_slide_and_adds_their_frames(instrument):
    assert take_all(instrument) == ["diffuser", "blank"]
    capture, _ = captured(instrument, PLAN)
    assert capture.frames == instrument.frames_of(PLAN) == 9
    assert [light.role for light in capture.lights[::3]] == ["sample", "dark", "bright"]
    assert len({light.exposure_ms for light in capture.lights[2::3]}) == 1
    field = normalised(*read_signals(capture, bands_of(capture)))
    assert len(field.cells) > 10
    assert np.quantile(field.planes[0], 0.8) == pytest.approx(1, abs=0.03)
    assert np.quantile(field.planes[2], 0.2) == pytest.approx(0, abs=0.01)


def test_references_serve_the_next_slide_until_they_are_old(instrument, monkeypatch):
    take_all(instrument)
    instrument.load_slide("A-2")
    assert instrument.reference_step is None
    monkeypatch.setattr(references, "KEPT_SECONDS", -1)
    instrument.load_slide("A-3")
    assert instrument.reference_step.name == "diffuser"


@pytest.mark.parametrize(
    ("left_on", "message"),
    [
        (None, "in view in the bright reference of transmission at 405 nm"),
        ("diffuser", "dark reference of scattering at 630 nm is too bright"),
    ],
)
def test_the_wrong_thing_on_the_stage_is_named(instrument, monkeypatch, left_on, message):
    instrument.take_references("diffuser")
    operator = instrument.rig.devices.operator
    operator.mount(left_on)
    with monkeypatch.context() as forgetful:
        forgetful.setattr(operator, "mount", lambda what: None)
        with pytest.raises(InputError, match=message):
            instrument.take_references("blank")
    assert take_all(instrument) == ["blank"]


def test_a_pattern_lights_its_bands_together(instrument):
    pattern = Pattern(drive=[[1, 0.2, 0], [0, 0, 1]], lights=(*PAPER_BANDS[1:3], BANDS[2]))
    plan = CapturePlan(light="pattern", pattern=pattern, bands=pattern.lights)
    instrument.prepare(plan)
    take_all(instrument)
    _, records = captured(instrument, plan)
    assert [record.drive for record in records[:2]] == [{1: 255, 2: 51}, {32: 255}]
    assert [record.light.mode for record in records] == ["transmission", "scattering"] * 3


def test_a_band_with_no_led_is_named(instrument):
    plan = CapturePlan(light="each_led", bands=(Light(mode="reflection", wavelength_nm=560),))
    with pytest.raises(InputError, match="no LED for reflection at 560 nm"):
        instrument.frames_of(plan)


def test_a_scan_finds_the_focus_of_an_unstained_film(tmp_path):
    with simulated(tmp_path, film="unstained", focus_um=12) as instrument:
        instrument.load_slide("A-1")
        error_um = focus_error_um(instrument.rig.devices.stage._slide)
        assert instrument.next_field().z_um == pytest.approx(12 + error_um, abs=3)
