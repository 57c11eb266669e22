"""What is trained: the light, the camera and the network, from frames to outputs."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hemolux.detect.imaging import Imaging
from hemolux.errors import TrainingError
from hemolux.learning import augment
from hemolux.learning.descent import half_precision, training_device
from hemolux.learning.lighting import Stack
from hemolux.learning.networks import LogContrast, Network, WeightedSum, to_onnx
from hemolux.learning.physical import PhysicalLayer
from hemolux.learning.settings import LearningSettings
from hemolux.optics.geometry import TURNS_AND_FLIPS, same_lights, symmetries_of
from hemolux.optics.led_array import LedArray
from hemolux.optics.pattern import Pattern
from hemolux.optics.pattern_mapping import map_pattern
from hemolux.optics.schemes import fixed_drives, starting_drives

LED_SPREAD = 0.1
# Less than for photographs: a pattern is learned to bring out slight differences of hue.
EXPOSURE_STAIN_SPREAD = 0.05


@dataclass(frozen=True)
class Batch:
    """Square patches of every frame, relative to `levels`, and what the network should say."""

    frames: list[NDArray[np.float16]]
    levels: NDArray[np.float32]
    targets: NDArray[np.float32]


@dataclass(frozen=True)
class Turns:
    """How each example is warped and, for a stack, which frame each LED then sees."""

    warps: augment.Warps
    seen_in: NDArray[np.intp] | None = None


@dataclass(frozen=True)
class Variation:
    """How far examples vary: photographs by the first two, exposures by the rest."""

    zoom_spread: float
    stain_spread: float
    focus_spread: float = 0
    shift_spread_px: float = 0


class Learner(nn.Module):
    """`body` builds the network's layers for a number of input channels."""

    def __init__(
        self,
        body: Callable[[int], nn.Sequential],
        light: PhysicalLayer | None,
        imaging: Imaging,
        settings: LearningSettings,
        *,
        side_px: int,
        has_own_background: bool,
        variation: Variation,
    ) -> None:
        super().__init__()
        self._imaging, self._side_px, self._variation = imaging, side_px, variation
        self._is_paper = settings.recipe == "paper"
        sees_one_image = light is not None and (self._is_paper or settings.subtracts)
        self._frames = torch.empty(0)
        self.light = light
        self.network = Network(
            WeightedSum(imaging.channels) if sees_one_image else LogContrast(),
            body(1 if sees_one_image else imaging.channels),
            has_own_background=has_own_background,
        )
        self._symmetries = symmetries_of(light.stack.usable_lights) if light else []
        self._device = training_device()
        self.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def draw_turns(self, rng: np.random.Generator, count: int) -> Turns:
        if self.light:
            # Turning a specimen under oblique light changes which LED sees what.
            chosen = [self._symmetries[i] for i in rng.integers(len(self._symmetries), size=count)]
            return Turns(np.array([s.matrix for s in chosen]), np.array([s.frames for s in chosen]))
        if not self._imaging.is_photograph:
            return Turns(TURNS_AND_FLIPS[np.zeros(count, int)])
        if self._is_paper:
            return Turns(TURNS_AND_FLIPS[rng.integers(4, size=count)])
        return Turns(augment.free_warps(rng, count, zoom_spread=self._variation.zoom_spread))

    def forward(self, batch: Batch, turns: Turns) -> Tensor:
        frames = self._gather(batch.frames).to(self._device)
        image = self.network.contrast(self._record(frames, batch, turns))
        if self.training and self._is_paper:
            image = augment.add_noise_to_some(augment.blur_some(image, share=0.5), share=0.5)
        elif self.training and isinstance(self.network.front, LogContrast):
            spread = EXPOSURE_STAIN_SPREAD if self.light else self._variation.stain_spread
            image = augment.vary_stain(image, spread=spread, mixes_colours=self._imaging.is_colour)
        with half_precision(self._device):
            return self.network.body(image.contiguous(memory_format=torch.channels_last)).float()

    def export(self) -> tuple[bytes, Imaging, Pattern | None]:
        """The network as ONNX, with the imaging and the pattern that it expects."""
        imaging, pattern = self._imaging, None
        if self.light:
            pattern = self.light.pattern()
            shifts = [tuple(shift) for shift in self.light.shifts_px().tolist()]
            imaging = imaging.model_copy(update={"exposure_shifts_px": shifts})
            with torch.no_grad():
                self._balance_exposures(self.light)
        graph = to_onnx(self.network, channels=imaging.channels, side_px=self._side_px)
        return graph, imaging, pattern

    def _gather(self, patches: list[NDArray[np.float16]]) -> Tensor:
        """One buffer serves every step: a new one this large costs more than the network does."""
        shape = (len(patches), *patches[0].shape)
        if self._frames.shape != shape:
            self._frames = torch.empty(shape, memory_format=torch.channels_last)
        for frames, patch in zip(self._frames, patches, strict=True):
            frames.copy_(torch.from_numpy(patch))
        return self._frames

    def _record(self, frames: Tensor, batch: Batch, turns: Turns) -> Tensor:
        elastic_px = 0.7 if self._is_paper and self.training else 0
        if self.light is None:
            return augment.warp(frames, turns.warps, side_px=self._side_px, elastic_px=elastic_px)
        self._balance_exposures(self.light)
        seen_in = torch.from_numpy(turns.seen_in).to(self._device)
        levels = frames.new_tensor(batch.levels)
        shifts_px = self.light.shifts_px() / self._imaging.scale
        variation = self._variation
        if self.training and not self._is_paper:
            # On the next microscope, LEDs will differ in brightness and colours in place.
            levels = levels * (torch.randn_like(levels) * LED_SPREAD).exp()
            if variation.shift_spread_px:
                shifts_px += torch.randn(shifts_px.shape).numpy() * variation.shift_spread_px
        exposed = self.light(frames, levels, seen_in)
        warped = augment.warp(
            exposed.relative,
            turns.warps,
            side_px=self._side_px,
            channel_shifts_px=shifts_px,
            elastic_px=elastic_px,
        )
        if self._is_paper:  # Its physical layer is a digital sum, with no camera.
            return warped
        if self.training and variation.focus_spread:
            warped = augment.vary_focus(warped, spread=variation.focus_spread)
        pixels_per_sample = max(self._imaging.scale, 1) ** 2
        return self.light.record(
            replace(exposed, relative=warped), pixels_per_sample=pixels_per_sample
        )

    def _balance_exposures(self, light: PhysicalLayer) -> None:
        if isinstance(self.network.front, WeightedSum):
            self.network.front.weights = light.signed_shares()


def lights_to_try(
    settings: LearningSettings,
    stack: Stack,
    rng: np.random.Generator,
    *,
    start: Pattern | None = None,
) -> list[PhysicalLayer]:
    lights, na, exposures = stack.usable_lights, stack.objective_na, settings.exposures
    learns = settings.scheme == "learned"
    if start:
        drives = [_drive_on(stack, start, settings)]
    elif not learns:
        drives = fixed_drives(
            settings.scheme, lights, objective_na=na, exposures=exposures, rng=rng
        )
    elif settings.recipe == "paper":
        gaussian = rng.normal(size=len(lights))
        signed = np.maximum([gaussian, -gaussian], 1e-9)
        drives = [signed if settings.subtracts else np.abs(gaussian)[None]]
    else:
        drives = starting_drives(lights, objective_na=na, exposures=exposures, rng=rng)
    return [
        PhysicalLayer(
            stack,
            drive,
            learns=learns,
            signed=settings.subtracts,
            max_total_drive=settings.max_total_drive,
        )
        for drive in (drives[:1] if settings.recipe == "paper" else drives)
    ]


def _drive_on(stack: Stack, pattern: Pattern, settings: LearningSettings) -> NDArray[np.float64]:
    """Another model's pattern, on the usable frames of this stack."""
    if pattern.exposures != settings.exposures:
        raise TrainingError(
            f"The model to start from has {pattern.exposures} exposures, not {settings.exposures}."
        )
    if len(pattern.lights) == len(stack.lights) and same_lights(pattern.lights, stack.lights):
        return np.array(pattern.drive)[:, stack.usable]
    if stack.objective_na is None:
        raise TrainingError("To fine-tune on another LED array, state objective_na.")
    mapped = map_pattern(
        pattern.of_samples(),
        LedArray.from_lights(stack.usable_lights),
        objective_na=stack.objective_na,
        max_total_drive=settings.max_total_drive,
    )
    return np.array(mapped.pattern.drive)
