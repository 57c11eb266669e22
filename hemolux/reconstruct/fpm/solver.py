"""One tile: the specimen's spectrum, the pupil and the LEDs, improved together sweep by sweep.

Positions are (row, column) in pixels of the spectrum. The transform is a little larger than the
tile and its spare pixels are left free, so the specimen need not be periodic.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from hemolux.reconstruct.fpm import kernels, refine
from hemolux.reconstruct.fpm.instrument import Grid, Instrument
from hemolux.reconstruct.fpm.settings import FpmSettings
from hemolux.reconstruct.fpm.transforms import in_place
from hemolux.reconstruct.led_stack import Frames
from hemolux.reconstruct.result import Waves

# Frames transformed at once: enough to hide the cost of a call, few enough to stay in the cache.
BATCH = 4
LAST_STEP = 0.15
# Frames with unscattered light are few and hold nearly all the power, so they get extra passes.
EXTRA_BRIGHT_PASSES = 2
# An LED at the pupil's rim is half in and half out, which a point source models badly.
RIM_TRUST = 0.3
# Room in the spectrum for LEDs to move.
SLACK_PX = 8


@dataclass(frozen=True)
class SolvedTile:
    """`misfit` is Σ(|model| − A)² and `power` is ΣA², in the units of the frames."""

    spectrum: Waves
    instrument: Instrument
    grid: Grid
    misfit: float
    power: float

    def wave(self, upsampling: int, shift_px: tuple[float, float] = (0, 0)) -> Waves:
        """The tile with its pixels' edges on the raw ones, moved back by `shift_px`."""
        size, half = self.grid.size * upsampling, len(self.spectrum) // 2
        kept = np.arange(-min(half, size // 2), min(half, size // 2))
        ramps = (
            np.exp(2j * np.pi * kept * (shift - 0.5 + 0.5 / upsampling) / self.grid.size)
            for shift in shift_px
        )
        spectrum = np.zeros((size, size), np.complex64)
        used = slice(half + kept[0], half + kept[-1] + 1)
        spectrum[np.ix_(kept, kept)] = self.spectrum[used, used] * np.outer(*ramps)
        wave = fft.ifft2(spectrum, norm="forward", overwrite_x=True)
        return wave[: self.grid.height * upsampling, : self.grid.width * upsampling]


def solve_tile(
    frames: Frames,
    start: Instrument,
    grid: Grid,
    settings: FpmSettings,
    *,
    after_sweep: Callable[[int], None] = lambda done: None,
) -> SolvedTile:
    """Full steps find the answer, and shrinking ones then average the noise over the frames."""
    solver = _Solver(frames, start, grid, settings)
    full = settings.sweeps * 2 // 5
    steps = [1.0] * full + np.geomspace(1, LAST_STEP, settings.sweeps - full + 1)[1:].tolist()
    for done, step in enumerate(steps, 1):
        for _ in range(EXTRA_BRIGHT_PASSES):
            solver.sweep(solver.lit_order, step)
        evidence = refine.Evidence.empty(len(frames), grid.window)
        solver.sweep(solver.order, step, evidence)
        if done < len(steps):
            solver.learn(evidence, is_settled=done > 1)
        after_sweep(done)
    solver.sweep(solver.lit_order, LAST_STEP)
    return solver.finish()


class _Solver:
    def __init__(
        self, frames: Frames, start: Instrument, grid: Grid, settings: FpmSettings
    ) -> None:
        self._instrument = self._start = start
        self._grid, self._settings = grid, settings
        self._amplitudes = np.sqrt(np.maximum(frames, 0) / np.float32(start.bright_level))
        means = frames.mean(axis=(1, 2)) / start.bright_level
        reach = np.hypot(*start.positions.T)
        self._is_bright = reach <= max(start.radius - kernels.RIM_PX, reach.min())
        level = np.median(means[self._is_bright])
        self._is_lit = self._is_bright | ((reach < 1.25 * start.radius) & (means > level / 20))
        self._trust = np.where(self._is_lit & ~self._is_bright, RIM_TRUST, 1).astype(np.float32)
        self.order = np.argsort(reach, kind="stable")
        self.lit_order = self.order[self._is_lit[self.order]]

        self._gains = start.gains.copy()
        # Stray light and the camera's offset show in the darkest parts of dark-field frames.
        self._glows = 0.7 * np.quantile(self._amplitudes[:, ::6, ::6], 0.1, axis=(1, 2)) ** 2
        self._glows = (self._glows + 1e-7).astype(np.float32)
        self._share_glow()

        half = int(np.abs(start.positions).max()) + grid.window // 2 + SLACK_PX
        self._spectrum = np.zeros((2 * half, 2 * half), np.complex64)
        self._spectrum[half, half] = np.sqrt(max(level, 1e-12))
        self._seen = np.zeros((BATCH, grid.window, grid.window), np.complex64)
        self._work = np.zeros((BATCH, grid.size, grid.size + 4), np.complex64)
        self._sums = np.zeros((len(frames), 5), np.float32)
        self._pupil = start.pupil(grid)

    def sweep(
        self, order: NDArray[np.intp], step: float, evidence: refine.Evidence | None = None
    ) -> None:
        """Pull the spectrum towards each frame in turn. A step of 0 only measures the misfit."""
        grid, positions = self._grid, self._instrument.positions
        nearest = np.rint(positions)
        corners = nearest.astype(np.intp) + len(self._spectrum) // 2 - grid.window // 2
        corners = np.clip(corners, 0, len(self._spectrum) - grid.window)
        centres = (positions - nearest + grid.window // 2).astype(np.float32)
        radius = np.float32(self._instrument.radius)
        steps = self._trust * np.float32(step)
        refit_gain = self._is_lit & self._settings.calibrate_leds
        for first in range(0, len(order), BATCH):
            batch = order[first : first + BATCH]
            window = (batch, corners, centres, radius, self._seen, self._work)
            # Columns beyond the pupil are empty, and rows beyond the tile are not measured.
            columns = self._work[: len(batch), :, : grid.window]
            rows = self._work[: len(batch), : grid.height, : grid.size]
            kernels.gather(self._spectrum, self._pupil, *window)
            in_place(fft.ifft, columns, axis=1)
            in_place(fft.ifft, rows, axis=2)
            kernels.project(
                self._work,
                self._amplitudes,
                batch,
                self._gains,
                refit_gain,
                self._glows,
                self._sums,
            )
            if not step:
                continue
            in_place(fft.fft, rows, axis=2)
            in_place(fft.fft, columns, axis=1)
            if evidence:
                cap = np.float32(refine.LARGEST_VOTE / grid.size**2)
                kernels.add_evidence(batch, *window[2:], self._trust, cap, *evidence)
            kernels.scatter(self._spectrum, self._pupil, *window, steps)

    def learn(self, evidence: refine.Evidence, *, is_settled: bool) -> None:
        """Until the spectrum has settled, the outer frames say little about their LEDs."""
        sums, instrument = self._sums, self._instrument
        noise = sums[:, kernels.MISFIT].astype(float) / self._grid.size**4 + 1e-30
        glow_change = 2 * sums[:, kernels.GLOW_PULL] / (sums[:, kernels.GLOW_WEIGHT] + 1e-20)
        self._glows *= np.exp(np.clip(glow_change, -1, 1))
        self._share_glow()
        if self._settings.recover_pupil:
            instrument = refine.better_pupil(instrument, evidence, self._grid)
        if self._settings.calibrate_leds and is_settled:
            instrument = refine.better_leds(instrument, self._start, evidence, noise)
            self._learn_dark_field_gains()
        self._instrument, self._pupil = instrument, instrument.pupil(self._grid)

    def finish(self) -> SolvedTile:
        self.sweep(self.order, 0)
        instrument, bright = self._instrument, self._is_bright
        # Gains, pupil and specimen can trade a factor. Fixing it keeps tiles equally bright.
        unscattered = np.rint(self._grid.window // 2 - instrument.positions[bright]).astype(int)
        passed = np.abs(self._pupil[tuple(np.clip(unscattered, 0, self._grid.window - 1).T)])
        scale = np.mean(self._gains[bright] * passed)
        return SolvedTile(
            self._spectrum * scale,
            replace(instrument, gains=self._gains / np.median(self._gains[bright])),
            self._grid,
            misfit=float(self._sums[:, kernels.MISFIT].sum()) * instrument.bright_level,
            power=float(np.vdot(self._amplitudes, self._amplitudes)) * instrument.bright_level,
        )

    def _share_glow(self) -> None:
        """A bright frame cannot tell its glow from the specimen, so it takes the darkest's."""
        dark = self._glows[~self._is_lit]
        self._glows[self._is_bright] = dark.min() if len(dark) else 0

    def _learn_dark_field_gains(self) -> None:
        dark = ~self._is_lit
        if dark.any():
            change = self._sums[dark, kernels.OVERLAP] / (self._sums[dark, kernels.POWER] + 1e-12)
            gains = self._gains[dark] * (1 + refine.GAIN_STEP * np.clip(change, -0.5, 0.5))
            # Dimming them all would look just like finer detail in the specimen, and run away.
            self._gains[dark] = gains * np.median(self._gains[self._is_bright]) / np.median(gains)
