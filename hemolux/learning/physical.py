"""The physical layer: LED weights that are trained with the network, seen through a camera."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hemolux.learning.lighting import Stack
from hemolux.optics.exposure import BRIGHTEST_SHARE, WELL_FILL
from hemolux.optics.pattern import DRIVE_STEPS, Pattern, exposure_factors


@dataclass(frozen=True)
class Exposed:
    """A batch of exposures relative to their `levels`, which are in counts."""

    relative: Tensor
    levels: Tensor
    inherited_variance: Tensor


class PhysicalLayer(nn.Module):
    """I' = Σ wₙ·Iₙ for each exposure. `drive` is where the weights start.

    Signed weights are one row, whose positive and negative parts are the two exposures. Other
    weights are learned as logarithms, since useful dark-field and bright-field levels lie orders
    of magnitude apart.
    """

    typical_levels: Tensor
    exposure_factors: Tensor

    def __init__(
        self,
        stack: Stack,
        drive: NDArray[np.float64],
        *,
        learns: bool,
        signed: bool,
        max_total_drive: float,
    ) -> None:
        super().__init__()
        self.stack, self.max_total_drive = stack, max_total_drive
        self.signed = signed and learns
        if self.signed:
            start = drive[0] / drive[0].max() - drive[1] / drive[1].max()
        else:
            # An LED that starts dark gets a glimmer, or it could never be learned.
            glimmer = 0.3 * (drive @ stack.typical_levels)[:, None] / stack.typical_levels.size
            floor = np.minimum(glimmer / stack.typical_levels, 0.05) if learns else 1e-9
            start = np.log(np.maximum(drive, floor))
        self.weights = nn.Parameter(torch.tensor(start).float(), requires_grad=learns)
        self.register_buffer("typical_levels", torch.tensor(stack.typical_levels).float())
        factors = exposure_factors(stack.lights)[stack.usable]
        self.register_buffer("exposure_factors", torch.tensor(factors).float())

    def drive(self) -> Tensor:
        """Exposures × usable frames, in 8-bit steps and within the current limit."""
        exact = self._exact_drive()
        # The rounding has no gradient, so the gradient passes straight through it.
        return exact + (torch.round(exact * DRIVE_STEPS) / DRIVE_STEPS - exact).detach()

    def pattern(self) -> Pattern:
        drive = np.zeros((len(self.drive()), len(self.stack.lights)))
        drive[:, self.stack.usable] = self._exact_drive().numpy(force=True)
        return Pattern.quantised(drive, self.stack.lights, max_total_drive=self.max_total_drive)

    def signed_shares(self) -> Tensor:
        """How much of each exposure, relative to its level, goes into the paper's one image."""
        drive = self._unscaled_drive()
        if self.signed:
            light = drive @ self.typical_levels
            return light / light.sum() * light.new_tensor([1, -1])
        # A fixed scheme's two exposures are subtracted, unless the second repeats the first.
        is_repeat = torch.equal(drive[0], drive[-1])
        return drive.new_tensor([1, 1 if is_repeat else -1][: len(drive)]) / len(drive)

    def log_current_per_light(self) -> Tensor:
        """Zero when every exposure uses only the LED that gives the most light."""
        drive = self._exact_drive()
        light = drive @ (self.typical_levels / self.typical_levels.max())
        return (drive.sum(dim=1) / light).log().sum()

    def shifts_px(self) -> NDArray[np.int_]:
        """Exposures × (x, y): the chromatic shift of each exposure's mix of colours."""
        light = self.drive().numpy(force=True) * self.stack.typical_levels
        return np.round(light @ self.stack.colour_shifts_px / light.sum(1)[:, None]).astype(int)

    def forward(self, frames: Tensor, levels: Tensor, seen_in: Tensor) -> Exposed:
        """Sum `frames`, which are relative to their `levels`. LED n uses frame `seen_in[:, n]`."""
        drive = self.drive()
        light = drive * levels[:, None]
        totals = light.sum(dim=2).clamp_min(1e-12)
        shares = light / totals[..., None]
        shares = torch.zeros_like(shares).scatter_add(2, seen_in[:, None].expand_as(shares), shares)
        relative = torch.bmm(shares, frames.flatten(2)).unflatten(2, frames.shape[2:])
        inherited = (light * drive * self.exposure_factors).sum(dim=2) * self.stack.noise_share
        return Exposed(relative, totals, inherited / self.stack.budget.electrons_per_count)

    def record(self, exposed: Exposed, *, pixels_per_sample: float) -> Tensor:
        """A differentiable `real_exposures`, for working pixels that average several pixels."""
        budget, relative = self.stack.budget, exposed.relative
        sample = relative[..., ::2, ::2].transpose(0, 1).flatten(1)
        brightest = max(round(sample.shape[1] * BRIGHTEST_SHARE), 1)
        peak = sample.topk(brightest, sorted=False).values.mean(dim=1).clamp_min(1)
        electrons = torch.minimum(
            WELL_FILL * budget.full_well_electrons / peak,
            exposed.levels * budget.electrons_per_count * budget.max_exposure_ratio,
        ).clamp_min(1e-3)[..., None, None]
        variance = relative.detach() / electrons + (budget.read_noise_electrons / electrons) ** 2
        inherited = (exposed.inherited_variance / exposed.levels**2).detach()[..., None, None]
        variance = (variance - inherited * relative.detach()).clamp_min(1e-12)
        noisy = relative + (variance / pixels_per_sample).sqrt() * torch.randn_like(relative)
        return torch.minimum(noisy, budget.full_well_electrons / electrons)

    def _unscaled_drive(self) -> Tensor:
        if self.signed:
            return torch.stack([self.weights, -self.weights]).clamp_min(1e-9)
        return (self.weights - self.weights.amax(dim=1, keepdim=True)).exp()

    def _exact_drive(self) -> Tensor:
        drive = self._unscaled_drive()
        ceiling = torch.maximum(drive.amax(dim=1), drive.sum(dim=1) / self.max_total_drive)
        return drive / ceiling[:, None]
