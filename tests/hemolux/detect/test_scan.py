import numpy as np
import pytest

import hemolux
from hemolux.assays.malaria.thick_detector import ThickDetector
from hemolux.detect.background import survey
from hemolux.detect.matching import UNMATCHED, match
from hemolux.detect.scan import scan_field
from hemolux.fields import Finding, Label
from hemolux.optics.capture import Capture
from tests.support.drawn_smears import draw_smear


@pytest.mark.parametrize("tile_px", [8, 40, 104])
def test_tiles_leave_no_seams(tile_px):
    detector = ThickDetector.of(hemolux.load_model("thick"))
    view = detector.view(Capture.from_rgb(draw_smear(3, height=371, width=459, parasites=15)[0]))
    whole, tiled = (
        scan_field(
            view, survey(view).levels, detector.network, separation_px=10, tile_px=size
        ).peaks
        for size in (512, tile_px)
    )
    assert len(whole) >= 15
    np.testing.assert_allclose(tiled.tolist(), whole.tolist(), atol=1e-3)


def test_a_label_is_matched_once_and_to_the_better_finding():
    findings = [Finding("parasite", x, 0, 1, 1, 1) for x in (15, 1, 100, 121)]
    labels = [Label("parasite", 0, 0), Label("parasite", 100, 0), Label("parasite", 100.5, 0)]
    assert match(findings, labels, radius_px=20).tolist() == [0, UNMATCHED, 1, UNMATCHED]
