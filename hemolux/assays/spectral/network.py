"""The network that judges a cell, and its training with or without a light to learn."""

from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from hemolux.assays.spectral.classifier import SIDE_PX
from hemolux.assays.spectral.examples import Examples
from hemolux.assays.spectral.field import CELL_PX
from hemolux.learning.descent import Descent, Schedule, adam_w, training_device
from hemolux.learning.loop import LIGHT_RATE
from hemolux.learning.networks import Taper

BATCH = 64
INFECTED_IN_BATCH = 20
# Each band's contrast and level vary this much, as they do from one microscope to the next.
CONTRAST_SPREAD = 0.05
LEVEL_SPREAD = 0.005
# A cell with this loss is drawn twice as often as one with none.
EASY_LOSS = 0.1


def cell_network(channels: int) -> nn.Sequential:
    """Mixes the bands at each pixel, looks 6 µm around it, and takes the most suspect place."""
    layers: list[nn.Module] = [nn.BatchNorm2d(channels, affine=False), Taper(SIDE_PX, CELL_PX)]
    for (inputs, outputs), size in zip(
        pairwise((channels, 12, 16, 32, 32)), (1, 3, 3, 3), strict=True
    ):
        layers += [nn.Conv2d(inputs, outputs, size, bias=False), nn.BatchNorm2d(outputs)]
        layers += {12: [], 16: [nn.MaxPool2d(2), nn.ReLU()]}.get(outputs, [nn.ReLU()])
    return nn.Sequential(*layers, nn.AdaptiveMaxPool2d(1), nn.Conv2d(32, 1, 1))


class CellRun(Descent):
    """`light` turns bands into exposures. Cells that the network gets wrong are drawn more."""

    def __init__(
        self,
        examples: Examples,
        channels: int,
        schedule: Schedule,
        seed: int,
        light: nn.Module | None = None,
    ) -> None:
        self.network, self.light, self._examples = cell_network(channels), light, examples
        self._device = training_device()
        whole = nn.Sequential(*([light] if light else []), self.network)
        whole.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        lights = [{"params": light.parameters(), "lr": LIGHT_RATE}] if light else []
        super().__init__(whole, adam_w(self.network, *lights), schedule, seed)
        self._losses = np.full(len(examples.squares), EASY_LOSS)

    def loss(self) -> tuple[Tensor, Tensor | float]:
        is_infected = self._examples.is_infected
        kinds = ((is_infected, INFECTED_IN_BATCH), (~is_infected, BATCH - INFECTED_IN_BATCH))
        odds = EASY_LOSS + self._losses.clip(max=1)
        chosen = np.concatenate(
            [self.rng.choice(len(odds), n, p=odds * kind / (odds @ kind)) for kind, n in kinds]
        )
        losses = self._losses_of(self._examples, chosen, self.rng)
        self._losses[chosen] = losses.numpy(force=True)
        return losses.mean(), 0

    def validation_loss(self, examples: Examples) -> float:
        """With both classes weighed equally, and the same noise for every run."""
        self._module.eval()
        rng, loss = np.random.default_rng(0), 0.0
        with torch.no_grad(), torch.random.fork_rng():
            torch.manual_seed(0)
            for kind in (examples.is_infected, ~examples.is_infected):
                chosen = rng.choice(np.flatnonzero(kind), (8, BATCH))
                loss += sum(float(self._losses_of(examples, part, rng).mean()) for part in chosen)
        return loss

    def state(self) -> dict[str, Any]:
        return super().state() | {"losses": torch.from_numpy(self._losses)}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self._losses = state["losses"].numpy()

    def _losses_of(
        self, examples: Examples, chosen: np.typing.NDArray[np.intp], rng: np.random.Generator
    ) -> Tensor:
        squares = torch.from_numpy(examples.batch(rng, chosen)).to(self._device, torch.float32)
        if self.light:
            squares = self.light(squares)
        if self._module.training:
            ground = squares.detach().mean(dim=(0, 2, 3), keepdim=True)
            contrast, level = torch.randn(2, *squares.shape[:2], 1, 1, device=self._device)
            squares = squares * (1 + CONTRAST_SPREAD * contrast)
            squares += ground * (LEVEL_SPREAD * level - CONTRAST_SPREAD * contrast)
        logits = self.network(squares.contiguous(memory_format=torch.channels_last)).flatten()
        targets = logits.new_tensor(examples.is_infected[chosen])
        return nn.functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
