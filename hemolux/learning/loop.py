"""The training loop, shared by every task and recipe."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from hemolux.errors import TrainingError
from hemolux.learning.augment import Warps
from hemolux.learning.learner import Batch, Learner
from hemolux.learning.settings import LearningSettings
from hemolux.learning.warm_start import taking_weights
from hemolux.progress import OnProgress, Progress

PAPER_STEPS = 25_000
PAPER_BATCH = 50
# The share of the steps at which each round ends, and how many starts go on from it.
RACE_ROUNDS = ((0.1, 2), (0.3, 1))
# After this share the pattern is fixed, and the network settles on it.
PATTERN_SHARE = 0.6
VALIDATION_BATCHES = 24
REPORTS = 100
CURRENT_PENALTY = 2e-3
LIGHT_RATE = 0.1
SIGNED_LIGHT_RATE = 0.01


class Examples(Protocol):
    def draw(self, rng: np.random.Generator, warps: Warps) -> Batch:
        """One example for each warp, with targets for the warped image."""

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor: ...


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int
    is_paper: bool
    rate_factor: float = 1

    @classmethod
    def of(cls, settings: LearningSettings, *, steps: int, batch: int) -> "Schedule":
        """`steps` and `batch` are what the task would choose for the fast recipe."""
        if settings.recipe == "paper":
            return cls(settings.steps or PAPER_STEPS, PAPER_BATCH, is_paper=True)
        return cls(settings.steps or steps, batch, is_paper=False)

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


class Run:
    """One learner on its way through a schedule."""

    def __init__(self, learner: Learner, examples: Examples, schedule: Schedule, seed: int) -> None:
        self.learner, self.examples, self.schedule = learner, examples, schedule
        self.step = 0
        # By round of the race. They are kept, since a resumed run may be past that round.
        self.race_losses: dict[float, float] = {}
        self._rng = np.random.default_rng(seed)
        self._optimiser = _optimiser(learner, schedule)
        self._rates = torch.optim.lr_scheduler.LambdaLR(
            self._optimiser, schedule.learning_rate_factor
        )

    def advance(self, share: float, on_progress: OnProgress, *, stage: str = "Training") -> None:
        """Train until `share` of the schedule is done."""
        learner, schedule = self.learner, self.schedule
        learner.train()
        losses = []
        while self.step < round(share * schedule.steps):
            is_settling = self.step >= PATTERN_SHARE * schedule.steps and not schedule.is_paper
            if learner.light and is_settling:
                learner.light.requires_grad_(False)
            loss = self._loss(self.examples, self._rng)
            self._optimiser.zero_grad()
            (loss + self._current_penalty()).backward()
            self._optimiser.step()
            self._rates.step()
            self.step += 1
            losses.append(loss.detach())
            if self.step % max(min(schedule.steps // REPORTS, 50), 1) == 0:
                on_progress(Progress(stage, self.step, schedule.steps, self._details(losses)))
                losses.clear()

    def start_from(self, graph: bytes, *, keeps_head: bool) -> None:
        self.learner.train()
        with taking_weights(self.learner.network.body, graph, keeps_head=keeps_head):
            self._loss(self.examples, self._rng)

    def state(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "race_losses": self.race_losses,
            "rng": json.dumps(self._rng.bit_generator.state),
            "learner": self.learner.state_dict(),
            "optimiser": self._optimiser.state_dict(),
            "rates": self._rates.state_dict(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.step, self.race_losses = state["step"], state["race_losses"]
        self._rng.bit_generator.state = json.loads(state["rng"])
        self.learner.load_state_dict(state["learner"])
        self._optimiser.load_state_dict(state["optimiser"])
        self._rates.load_state_dict(state["rates"])

    def validation_loss(self, examples: Examples) -> float:
        self.learner.eval()
        rng = np.random.default_rng(0)
        with torch.no_grad(), torch.random.fork_rng():
            torch.manual_seed(0)  # Every start is judged on the same examples and noise.
            return sum(float(self._loss(examples, rng)) for _ in range(VALIDATION_BATCHES))

    def _loss(self, examples: Examples, rng: np.random.Generator) -> Tensor:
        turns = self.learner.draw_turns(rng, self.schedule.batch)
        batch = examples.draw(rng, turns.warps)
        outputs = self.learner(batch, turns)
        return examples.loss(outputs, torch.from_numpy(batch.targets).to(outputs.device))

    def _current_penalty(self) -> Tensor | float:
        """Puts out LEDs that do nothing, which would otherwise drift on and waste current."""
        light = self.learner.light
        return (
            CURRENT_PENALTY * light.log_current_per_light()
            if light and not self.schedule.is_paper
            else 0
        )

    def _details(self, losses: list[Tensor]) -> dict[str, Any]:
        loss = float(torch.stack(losses).mean())
        if not math.isfinite(loss):
            raise TrainingError("Training diverged. Check the images for extreme values.")
        if self.learner.light is None:
            return {"loss": loss}
        return {"loss": loss, "pattern": self.learner.light.pattern().model_dump(mode="json")}


def race(runs: list[Run], validation: Examples, on_progress: OnProgress) -> Run:
    """Train every start a little, and in each round keep those that do best on validation."""
    for share, places in RACE_ROUNDS:
        if len(runs) > places:
            for number, run in enumerate(runs, 1):
                run.advance(share, on_progress, stage=f"Trying pattern {number} of {len(runs)}")
                if share not in run.race_losses:
                    run.race_losses[share] = run.validation_loss(validation)
            runs = sorted(runs, key=lambda run: run.race_losses[share])[:places]
    return runs[0]


def _optimiser(learner: Learner, schedule: Schedule) -> torch.optim.Optimizer:
    if schedule.is_paper:
        return torch.optim.Adam(learner.parameters(), lr=1e-3, fused=True)
    groups: list[dict[str, Any]] = [
        {"params": _parameters(learner.network, is_kernel=True), "weight_decay": 0.05},
        {"params": _parameters(learner.network, is_kernel=False)},
    ]
    if learner.light:
        rate = SIGNED_LIGHT_RATE if learner.light.signed else LIGHT_RATE
        groups.append({"params": learner.light.parameters(), "lr": rate})
    return torch.optim.AdamW(groups, lr=4e-3, weight_decay=0, fused=True)


def _parameters(network: nn.Module, *, is_kernel: bool) -> list[nn.Parameter]:
    return [weights for weights in network.parameters() if (weights.ndim > 1) == is_kernel]
