"""Gradient descent for the platelet detector, and for its second look."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from hemolux.assays.platelets.examples import SIDE_PX, Example, draw_batch
from hemolux.assays.platelets.peaks import peaks
from hemolux.assays.platelets.second_look import (
    ORIENTATIONS,
    VIEW_CHANNELS,
    Patches,
    lenses_of,
    oriented,
)
from hemolux.assays.platelets.settings import PlateletSettings
from hemolux.detect.graphs import run_graph
from hemolux.learning import networks
from hemolux.learning.descent import Descent, Schedule, adam_w, half_precision, training_device
from hemolux.optics.propagation import Sampling
from hemolux.progress import OnProgress, Progress
from hemolux.reconstruct.result import Region

PAPER_STEPS_PER_BATCH = 50
RIGHT_WITHIN_PX = 3
JITTER_PX = 0.5
FOCUS_JITTER_UM = 3


class DetectorDescent(Descent):
    def __init__(
        self, settings: PlateletSettings, schedule: Schedule, examples: list[Example]
    ) -> None:
        self._examples, self._device = examples, training_device()
        self.detector = networks.wave_detector(outputs=2)
        self.paper = networks.paper_wave_network() if schedule.is_paper else None
        both = nn.ModuleList(filter(None, [self.detector, self.paper]))
        both.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        optimiser = (
            torch.optim.SGD(both.parameters(), lr=0.03, momentum=0.9, nesterov=True)
            if self.paper
            else adam_w(both)
        )
        self._batch: list[Tensor] = []
        super().__init__(both, optimiser, schedule, settings.seed)

    def loss(self) -> tuple[Tensor, Tensor | float]:
        if not (self.paper and self._batch and self.step % PAPER_STEPS_PER_BATCH):
            side_px = 128 if self.paper else 64
            drawn = draw_batch(self._examples, self.rng, count=self.schedule.batch, side_px=side_px)
            self._batch = [torch.from_numpy(planes).to(self._device) for planes in drawn]
        waves, masks, maps = self._batch
        waves = waves.contiguous(memory_format=torch.channels_last)
        with half_precision(self._device):
            errors = binary_cross_entropy_with_logits(
                self.detector(waves).float(), maps, reduction="none"
            )
            # Red cells are many and plain, and only need to be counted.
            loss = 20 * errors[:, 0].mean() + 4 * errors[:, 1].mean()
            if self.paper:
                loss = loss + 10 * binary_cross_entropy_with_logits(
                    self.paper(waves).float(), masks
                )
        return loss, 0


class SecondLookDescent(Descent):
    """It learns from the detector's candidates, so `collect` comes before the first step."""

    def __init__(
        self, settings: PlateletSettings, schedule: Schedule, examples: list[Example]
    ) -> None:
        self._examples, self._device, self._depth_um = (
            examples,
            training_device(),
            settings.channel_depth_um,
        )
        self._sampling = Sampling.of(
            settings.pixel_size_um, settings.wavelength_nm, settings.medium_index
        )
        self.network = networks.view_classifier(VIEW_CHANNELS)
        self.network.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        super().__init__(self.network, adam_w(self.network), schedule, settings.seed)

    def collect(self, graph: bytes, on_progress: OnProgress) -> None:
        found, is_right = [], []
        for done, example in enumerate(self._examples):
            on_progress(Progress("Collecting candidates", done, len(self._examples)))
            found.append(peaks(run_graph(graph, example.wave[None].astype(np.float32))[0, 0]))
            distances_px = np.abs(found[-1]["place"][:, None] - example.platelets)
            is_right.append((distances_px <= RIGHT_WITHIN_PX).any(axis=1))
        self._sources = np.repeat(np.arange(len(found)), [len(cells) for cells in found])
        self._candidates, self._is_right = np.concatenate(found), np.concatenate(is_right)
        # Those that the detector doubts come up most. The choice must not depend on the truth,
        # or the scores would stop being probabilities.
        scores = self._candidates["score"]
        self._running_weights = np.cumsum(scores * (1 - scores) + 0.05 * scores)

    def loss(self) -> tuple[Tensor, Tensor | float]:
        count, rng, whole = self.schedule.batch, self.rng, Region(0, 0, SIDE_PX, SIDE_PX)
        chosen = self._running_weights.searchsorted(rng.random(count) * self._running_weights[-1])
        places = self._candidates["place"][chosen] + rng.normal(0, JITTER_PX, (count, 2)) @ [1, 1j]
        waves = [self._examples[source].wave for source in self._sources[chosen]]
        lenses = lenses_of(self._sampling, self._depth_um, rng.uniform(-1, 1) * FOCUS_JITTER_UM)
        views = Patches.cut(waves, places, whole, whole).views(lenses)
        batch = torch.from_numpy(oriented(views, int(rng.integers(ORIENTATIONS))))
        with half_precision(self._device):
            logits = self.network(batch.to(self._device, memory_format=torch.channels_last))
        is_right = torch.from_numpy(self._is_right[chosen]).to(self._device, torch.float32)
        return binary_cross_entropy_with_logits(logits.float().ravel(), is_right), 0
