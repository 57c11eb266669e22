import numpy as np
import pytest
from scipy import ndimage

import hemolux
from hemolux.detect.background import survey
from hemolux.detect.quality import measure_quality
from hemolux.detect.view import View
from hemolux.optics.capture import Capture
from tests.support.drawn_smears import draw_smear


def relative(rgb):
    return (rgb + 1) / np.quantile(rgb, 0.9, axis=(0, 1))


SPOILT = {
    "focus": lambda rgb: ndimage.gaussian_filter(rgb, (4, 4, 0)),
    "overexposed": lambda rgb: rgb * 1.6,
    "underexposed": lambda rgb: rgb * 0.06,
    "pale": lambda rgb: rgb * relative(rgb) ** -0.7,
    "overstained": lambda rgb: rgb * relative(rgb) ** 2,
    "crowded": lambda rgb: rgb * relative(rgb)[::-1],
}


def analysed(assay, rgb):
    return hemolux.analyse(assay, Capture.from_rgb(rgb.round().clip(0, 255).astype(np.uint8)))


@pytest.mark.parametrize("code", ["focus", "overexposed", "underexposed", "pale", "overstained"])
def test_a_spoilt_thick_field_is_refused_with_its_cause(code):
    analysis = analysed("thick", SPOILT[code](draw_smear(1)[0].astype(float)))
    assert [fault.code for fault in analysis.faults] == [code]
    assert analysis.quality["brightness"] > 0


@pytest.mark.parametrize("code", ["focus", "overexposed", "underexposed", "pale", "crowded"])
def test_a_spoilt_thin_field_is_refused_with_its_cause(code, data_dir):
    path = next((data_dir / "iml-thin-smear").rglob("PA171690.JPG"))
    rgb = np.moveaxis(hemolux.open_capture(path).read(), 0, 2).astype(float)
    assert analysed("thin", rgb).suitable
    assert [fault.code for fault in analysed("thin", SPOILT[code](rgb)).faults] == [code]


@pytest.mark.parametrize("blur_px", [1.5, 3])
def test_the_blur_of_planted_edges_is_recovered(blur_px):
    stripes = np.tile(np.where(np.arange(256) // 32 % 2, 200.0, 120.0), (256, 1))
    view = View(ndimage.gaussian_filter(stripes, blur_px)[None], is_photograph=True)
    assert 1 / measure_quality(view, survey(view)).focus == pytest.approx(blur_px, rel=0.2)
