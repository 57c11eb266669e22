"""Training a network with its light, and the race between starting patterns."""

from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from hemolux.learning.augment import Warps
from hemolux.learning.descent import Descent, Schedule, adam_w
from hemolux.learning.learner import Batch, Learner
from hemolux.learning.settings import LearningSettings
from hemolux.learning.warm_start import taking_weights
from hemolux.progress import OnProgress

PAPER_STEPS = 25_000
PAPER_BATCH = 50
# The share of the steps at which each round ends, and how many starts go on from it.
RACE_ROUNDS = ((0.1, 2), (0.3, 1))
# After this share the pattern is fixed, and the network settles on it.
PATTERN_SHARE = 0.6
VALIDATION_BATCHES = 24
CURRENT_PENALTY = 2e-3
LIGHT_RATE = 0.1
SIGNED_LIGHT_RATE = 0.01


class Examples(Protocol):
    def draw(self, rng: np.random.Generator, warps: Warps) -> Batch:
        """One example for each warp, with targets for the warped image."""

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor: ...


def schedule_of(settings: LearningSettings, *, steps: int, batch: int) -> Schedule:
    """`steps` and `batch` are what the task would choose for the fast recipe."""
    if settings.recipe == "paper":
        return Schedule(settings.steps or PAPER_STEPS, PAPER_BATCH, is_paper=True)
    return Schedule(settings.steps or steps, batch, is_paper=False)


class Run(Descent):
    """One learner on its way through a schedule."""

    def __init__(self, learner: Learner, examples: Examples, schedule: Schedule, seed: int) -> None:
        super().__init__(learner, _optimiser(learner, schedule), schedule, seed)
        self.learner, self.examples = learner, examples
        # By round of the race. They are kept, since a resumed run may be past that round.
        self.race_losses: dict[float, float] = {}

    def loss(self) -> tuple[Tensor, Tensor | float]:
        is_settling = self.step >= PATTERN_SHARE * self.schedule.steps
        if self.learner.light and is_settling and not self.schedule.is_paper:
            self.learner.light.requires_grad_(False)
        return self._loss(self.examples, self.rng), self._current_penalty()

    def details(self) -> dict[str, Any]:
        light = self.learner.light
        return {"pattern": light.pattern().model_dump(mode="json")} if light else {}

    def start_from(self, graph: bytes, *, keeps_head: bool) -> None:
        self.learner.train()
        with taking_weights(self.learner.network.body, graph, keeps_head=keeps_head):
            self.loss()

    def state(self) -> dict[str, Any]:
        return super().state() | {"race_losses": self.race_losses}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self.race_losses = state["race_losses"]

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
    if not learner.light:
        return adam_w(learner.network)
    rate = SIGNED_LIGHT_RATE if learner.light.signed else LIGHT_RATE
    return adam_w(learner.network, {"params": learner.light.parameters(), "lr": rate})
