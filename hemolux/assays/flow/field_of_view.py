"""The length of channel in which a particle passes the gate, from Poisson arrivals."""

import math

from hemolux.assays.flow.settings import FlowStudy


def field_of_view_mm(accepted_share: float, particles_per_ml: float, setup: FlowStudy) -> float:
    """`accepted_share` is of this class's own frames, and so differs from the particle ratio."""
    flow_ml_per_s = setup.flow_ml_per_min / 60
    speed_mm_per_s = flow_ml_per_s * 1e9 / setup.channel_area_um2
    in_view_s = -math.log1p(-accepted_share) / (particles_per_ml * flow_ml_per_s)
    return max(speed_mm_per_s * (in_view_s - setup.exposure_us * 1e-6), 0)
