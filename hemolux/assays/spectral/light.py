"""Learning which few exposures replace all the bands, through the physical layer."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np
import torch
from torch import Tensor, nn

from hemolux.assays.spectral.examples import Examples
from hemolux.learning.learner import LED_SPREAD
from hemolux.learning.lighting import DEFAULT_FULL_WELL_ELECTRONS, Stack
from hemolux.learning.physical import PhysicalLayer
from hemolux.optics.bands import MODES, SORET_NM, Mode
from hemolux.optics.capture import Capture, Light
from hemolux.optics.exposure import WELL_FILL, PhotonBudget
from hemolux.optics.pattern import Pattern, exposure_factors

# Where exposures of one mode start: haemoglobin's peak, haemozoin's, the infrared, and between.
STARTS_NM = (SORET_NM, 660, 850, 480, 600, 760, 380, 935)
MAX_TRIALS = 4
# An LED that gives less than this share of its exposure's light is put out.
LEAST_SHARE = 0.04


def budget_of(
    first: Capture, bands: Sequence[Light], examples: Examples, read_noise_electrons: float
) -> PhotonBudget:
    """No exposure may be longer than the longest of the stack."""
    well = first.optics.full_well_electrons or DEFAULT_FULL_WELL_ELECTRONS
    return PhotonBudget(
        electrons_per_count=first.optics.electrons_per_count
        or WELL_FILL * well / float(examples.levels.max()),
        full_well_electrons=well,
        read_noise_electrons=read_noise_electrons,
        max_exposure_ratio=1 / exposure_factors(bands).min(),
    )


def shares_of_modes(bands: Sequence[Light], exposures: int) -> list[Counter[Mode]]:
    """Ways to share the exposures. The first mode always has one, in which cells are found."""
    first, *others = (mode for mode in MODES if any(band.mode == mode for band in bands))
    ways = [
        Counter([first, *rest])
        for rest in combinations_with_replacement([first, *reversed(others)], exposures - 1)
    ]
    return sorted(ways, key=lambda way: (way[first] < exposures / 2, -len(way)))[:MAX_TRIALS]


class BandLight(nn.Module):
    """A physical layer for each mode, since each has references of its own."""

    def __init__(
        self,
        bands: Sequence[Light],
        shares: Counter[Mode],
        examples: Examples,
        budget: PhotonBudget,
    ) -> None:
        super().__init__()
        self._bands, self._pixels = tuple(bands), max(examples.scale, 1) ** 2
        levels = np.median(examples.levels, axis=0) * exposure_factors(bands)
        self._layers = []
        for mode in sorted(shares, key=MODES.index):
            usable = np.flatnonzero([band.mode == mode for band in bands])
            stack = Stack(
                self._bands, usable, None, budget, levels[usable], 1, np.zeros((len(usable), 2))
            )
            wavelengths_nm = np.array([bands[index].wavelength_nm for index in usable.tolist()])
            starts_nm = np.roll(STARTS_NM, -1 if mode == "scattering" else 0)[: shares[mode]]
            drive = np.eye(len(usable))[np.abs(wavelengths_nm - starts_nm[:, None]).argmin(axis=1)]
            self._layers.append(
                PhysicalLayer(stack, drive, learns=True, signed=False, max_total_drive=len(usable))
            )
        self.layers = nn.ModuleList(self._layers)

    def forward(self, squares: Tensor) -> Tensor:
        exposures = []
        for layer in self._layers:
            frames = squares[:, layer.stack.usable]
            levels = layer.typical_levels.expand(len(frames), -1)
            levels = levels * (torch.randn_like(levels) * LED_SPREAD).exp()
            own = torch.arange(frames.shape[1], device=frames.device).expand(len(frames), -1)
            exposed = layer(frames, levels, own)
            exposures.append(layer.record(exposed, pixels_per_sample=self._pixels))
        return torch.cat(exposures, dim=1)

    def pattern(self, lights: Sequence[Light]) -> Pattern:
        """On the frames of a stack with these lights, of which the samples are the bands."""
        rows = []
        for layer in self._layers:
            drive = np.array(layer.pattern().drive)
            light = drive[:, layer.stack.usable] * layer.stack.typical_levels
            is_kept = (
                light >= np.minimum(LEAST_SHARE * light.sum(axis=1), light.max(axis=1))[:, None]
            )
            drive[:, layer.stack.usable] *= is_kept
            rows += list(drive)
        on_stack = np.zeros((len(rows), len(lights)))
        on_stack[:, [light.role == "sample" for light in lights]] = rows
        return Pattern.quantised(on_stack, lights, max_total_drive=len(lights))
