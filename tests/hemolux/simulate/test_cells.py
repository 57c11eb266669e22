import numpy as np
import pytest

from hemolux.simulate.cells import biconcave_thickness_um


def test_the_red_cell_has_the_stated_profile_and_volume():
    radius_um = np.linspace(0, 5, 5001)
    thickness_um = biconcave_thickness_um(
        radius_um, diameter_um=7.8, greatest_um=2.4, central_um=1.0, ring_share=0.7
    )
    assert (thickness_um[0], thickness_um.max()) == pytest.approx((1.0, 2.4))
    assert 2 * radius_um[thickness_um.argmax()] == pytest.approx(5.46, abs=0.01)
    volume_fl = np.trapezoid(2 * np.pi * radius_um * thickness_um, radius_um)
    assert volume_fl == pytest.approx(93.3, abs=0.1)
