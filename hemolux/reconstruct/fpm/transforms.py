"""Transforms that allocate nothing."""

from typing import Any

import numpy as np

from hemolux.reconstruct.result import Waves


def in_place(transform: Any, values: Waves, *, axis: int) -> None:
    """SciPy is allowed to work in place, and does, but has not promised to."""
    transformed = transform(values, axis=axis, norm="forward", overwrite_x=True)
    if not np.may_share_memory(transformed, values):
        values[:] = transformed
