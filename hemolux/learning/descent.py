"""Gradient descent through a schedule, shared by every assay and recipe."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from hemolux.errors import TrainingError
from hemolux.progress import OnProgress, Progress

REPORTS = 100


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int
    is_paper: bool
    rate_factor: float = 1

    def learning_rate_factor(self, step: int) -> float:
        if self.is_paper:
            return self.rate_factor
        warm_up = min((step + 1) / (0.05 * self.steps), 1)
        return self.rate_factor * warm_up * (1 + math.cos(math.pi * step / self.steps)) / 2


@contextmanager
def training_context(seed: int) -> Iterator[None]:
    """Seed torch and leave half the cores for analysis, then put the caller's state back."""
    threads = torch.get_num_threads()
    torch.set_num_threads(min(max(threads // 2, 1), 4))
    try:
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def training_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def half_precision(device: torch.device) -> torch.autocast:
    """It is quicker only where the processor has instructions for it."""
    is_quick = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast("cpu", torch.bfloat16, enabled=is_quick)


def adam_w(network: nn.Module, *more_groups: dict[str, Any]) -> torch.optim.Optimizer:
    """Only kernels decay."""
    kernels = [weights for weights in network.parameters() if weights.ndim > 1]
    others = [weights for weights in network.parameters() if weights.ndim <= 1]
    groups: list[dict[str, Any]] = [
        {"params": kernels, "weight_decay": 0.05},
        {"params": others},
        *more_groups,
    ]
    return torch.optim.AdamW(groups, lr=4e-3, weight_decay=0, fused=True)


class Descent(ABC):
    def __init__(
        self, module: nn.Module, optimiser: torch.optim.Optimizer, schedule: Schedule, seed: int
    ) -> None:
        self.schedule, self.step, self.rng = schedule, 0, np.random.default_rng(seed)
        self._module, self._optimiser = module, optimiser
        self._rates = torch.optim.lr_scheduler.LambdaLR(optimiser, schedule.learning_rate_factor)

    @abstractmethod
    def loss(self) -> tuple[Tensor, Tensor | float]:
        """The loss on the next batch, and a penalty that is minimised with it but not reported."""

    def details(self) -> dict[str, Any]:
        """What else to report with the loss."""
        return {}

    def advance(self, share: float, on_progress: OnProgress, *, stage: str = "Training") -> None:
        """Train until `share` of the schedule is done."""
        steps, losses = self.schedule.steps, []
        self._module.train()
        while self.step < round(share * steps):
            loss, penalty = self.loss()
            self._optimiser.zero_grad()
            (loss + penalty).backward()
            self._optimiser.step()
            self._rates.step()
            self.step += 1
            losses.append(loss.detach())
            if self.step % max(min(steps // REPORTS, 50), 1) == 0:
                mean = float(torch.stack(losses).mean())
                if not math.isfinite(mean):
                    raise TrainingError("Training diverged. Check the images for extreme values.")
                on_progress(Progress(stage, self.step, steps, {"loss": mean, **self.details()}))
                losses.clear()

    def state(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "rng": json.dumps(self.rng.bit_generator.state),
            "module": self._module.state_dict(),
            "optimiser": self._optimiser.state_dict(),
            "rates": self._rates.state_dict(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.step = state["step"]
        self.rng.bit_generator.state = json.loads(state["rng"])
        self._module.load_state_dict(state["module"])
        self._optimiser.load_state_dict(state["optimiser"])
        self._rates.load_state_dict(state["rates"])
