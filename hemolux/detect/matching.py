"""Pairing findings with labels, one to one."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from hemolux.fields import Finding, Label

UNMATCHED = -1


def match(
    findings: Sequence[Finding], labels: Sequence[Label], *, radius_px: float
) -> NDArray[np.intp]:
    """The index of each finding's label, or `UNMATCHED`.

    In the order given, each finding takes the nearest label that is still free.
    """
    matched = np.full(len(findings), UNMATCHED, dtype=np.intp)
    if not findings or not labels:
        return matched
    label_places = np.array([(label.x, label.y) for label in labels])
    places = np.array([(finding.x, finding.y) for finding in findings])
    taken = set()
    for index, nearby in enumerate(KDTree(label_places).query_ball_point(places, radius_px)):
        free = [candidate for candidate in nearby if candidate not in taken]
        if free:
            matched[index] = free[np.hypot(*(label_places[free] - places[index]).T).argmin()]
            taken.add(matched[index])
    return matched
