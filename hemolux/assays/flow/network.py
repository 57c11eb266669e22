"""The small non-linear classifier, as arrays.

It sees a pattern's shape, its spectrum, which changes little with the particle's place, and its
strength. A weighted sum of pixels cannot tell a small particle in the beam's middle from a large
one at its edge, and this can.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.fft import rfft2

from hemolux.assays.flow.logistic import Matrix

LAYERS = 3

Network = Mapping[str, NDArray[Any]]


def views_of(patterns: Matrix, shape: tuple[int, int]) -> list[Matrix]:
    strength = np.linalg.norm(patterns, axis=1, keepdims=True)
    shapes = patterns / strength
    spectra = np.sqrt(np.abs(rfft2(shapes.reshape(-1, *shape))))
    return [shapes, spectra.reshape(len(patterns), -1), np.log(strength)]


def features_of(network: Network, views: list[Matrix]) -> Matrix:
    return np.hstack(
        [(view - network[f"mean_{n}"]) @ network[f"axes_{n}"] for n, view in enumerate(views)]
    )


def network_logits(network: Network, patterns: Matrix, shape: tuple[int, int]) -> Matrix:
    values = features_of(network, views_of(patterns, shape))
    for layer in range(LAYERS):
        values = values.clip(min=0) if layer else values
        values = values @ network[f"weights_{layer}"] + network[f"biases_{layer}"]
    return values
