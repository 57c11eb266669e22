"""Training the non-linear classifier. The networks of all folds descend side by side."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from hemolux.assays.flow.events import Events
from hemolux.assays.flow.logistic import Matrix, principal_axes
from hemolux.assays.flow.network import LAYERS, Network, features_of, views_of
from hemolux.learning.descent import Descent, Schedule, adam_w, training_context
from hemolux.learning.mislabelling import Indices
from hemolux.progress import OnProgress

AXES = 48
HIDDEN = 96
BATCH = 96
JITTER = 0.1


def train_networks(
    events: Events, folds: Sequence[Indices], *, steps: int, seed: int, on_progress: OnProgress
) -> list[Network]:
    """One for each set of events, with its axes and scaling from that set alone."""
    views = views_of(events.patterns, events.shape)
    count = min(AXES, *map(len, folds))
    fronts = [_front([view[fold] for view in views], count) for fold in folds]
    features = np.stack([features_of(front, views) for front in fronts])
    with training_context(seed):
        descent = _Descent(features, events.labels, folds, Schedule(steps, BATCH, False, 2), seed)
        descent.advance(1, on_progress)
    layers = {name: each.detach().numpy() for name, each in descent.layers.items()}
    return [
        {**front, **{name: each[fold] for name, each in layers.items()}}
        for fold, front in enumerate(fronts)
    ]


def _front(views: list[Matrix], count: int) -> Network:
    """Half-way to whitened, so that faint axes count and their noise does not rule."""
    front = {}
    for number, view in enumerate(views):
        mean = view.mean(axis=0)
        axes, energies = principal_axes(view - mean, count)
        spreads = np.sqrt(energies / len(view)) + np.float32(1e-6)
        front[f"mean_{number}"] = mean
        front[f"axes_{number}"] = axes / np.sqrt(spreads * spreads.mean())
    return front


class _Descent(Descent):
    def __init__(
        self,
        features: Matrix,
        labels: Indices,
        folds: Sequence[Indices],
        schedule: Schedule,
        seed: int,
    ) -> None:
        self._features, self._labels = torch.from_numpy(features), torch.from_numpy(labels)
        self._members = [
            [fold[labels[fold] == label] for label in np.unique(labels)] for fold in folds
        ]
        widths = (features.shape[2], *[HIDDEN] * (LAYERS - 1), int(labels.max()) + 1)
        self.layers = nn.ParameterDict()
        for layer, (before, after) in enumerate(pairwise(widths)):
            self.layers[f"weights_{layer}"] = torch.randn(len(folds), before, after) / before**0.5
            self.layers[f"biases_{layer}"] = torch.zeros(len(folds), 1, after)
        super().__init__(self.layers, adam_w(self.layers), schedule, seed)

    def loss(self) -> tuple[Tensor, float]:
        each = -(-self.schedule.batch // len(self._members[0]))
        drawn = torch.from_numpy(
            np.array(
                [
                    np.concatenate([own[self.rng.integers(len(own), size=each)] for own in fold])
                    for fold in self._members
                ]
            )
        )
        values = self._features[torch.arange(len(drawn))[:, None], drawn]
        values = values + JITTER * torch.randn(values.shape[1:])
        for layer in range(LAYERS):
            values = torch.baddbmm(
                self.layers[f"biases_{layer}"],
                values.relu() if layer else values,
                self.layers[f"weights_{layer}"],
            )
        return nn.functional.cross_entropy(values.flatten(0, 1), self._labels[drawn].flatten()), 0
