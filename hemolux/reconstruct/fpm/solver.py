"""One tile: the specimen's spectrum, the pupil and the LEDs, improved together sweep by sweep.

Positions are (row, column) in pixels of the spectrum. The transform is a little larger than the
tile and its spare pixels are left free, so the specimen need not be periodic.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from hemolux.reconstruct.fpm import kernels, refine
from hemolux.reconstruct.fpm.instrument import Grid, Instrument
from hemolux.reconstruct.fpm.lighting import FAINTEST, Lighting
from hemolux.reconstruct.fpm.settings import FpmSettings
from hemolux.reconstruct.fpm.transforms import in_place
from hemolux.reconstruct.led_stack import Frames, Mask
from hemolux.reconstruct.result import Waves

# Frames transformed at once: enough to hide the cost of a call, few enough to stay in the cache.
BATCH = 4
LAST_STEP = 0.15
# Frames with unscattered light are few and hold nearly all the power, so they get extra passes.
EXTRA_BRIGHT_PASSES = 2
# An LED at the pupil's rim is half in and half out, which a point source models badly.
RIM_TRUST = 0.3
# It is trusted less still once it misfits this many times as much as the bright frames do.
RIM_MISFIT = 2.0
# The LEDs that set a tile's brightness, which are bright all over the field.
INNERMOST = 4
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
        if self.instrument.per_mm:
            wave *= self.instrument.curvature(self.grid, upsampling).conj()
        return wave[: self.grid.height * upsampling, : self.grid.width * upsampling]


def solve_tile(
    frames: Frames,
    start: Instrument,
    grid: Grid,
    settings: FpmSettings,
    *,
    saturated: Mapping[int, Mask] | None = None,
    after_sweep: Callable[[], None] = lambda: None,
) -> SolvedTile:
    """Full steps find the answer, and shrinking ones then average the noise over the frames."""
    solver = _Solver(frames, start, grid, settings, saturated or {})
    full = settings.sweeps * 2 // 5
    steps = [1.0] * full + np.geomspace(1, LAST_STEP, settings.sweeps - full + 1)[1:].tolist()
    for done, step in enumerate(steps, 1):
        for _ in range(EXTRA_BRIGHT_PASSES):
            solver.sweep(solver.lit_order, step)
        evidence = refine.Evidence.empty(len(frames), grid.window)
        solver.sweep(solver.order, step, evidence)
        solver.learn(evidence, is_settled=1 < done < len(steps))
        after_sweep()
    for _ in range(EXTRA_BRIGHT_PASSES):
        solver.sweep(solver.lit_order, LAST_STEP)
    return solver.finish()


class _Solver:
    def __init__(
        self,
        frames: Frames,
        start: Instrument,
        grid: Grid,
        settings: FpmSettings,
        saturated: Mapping[int, Mask],
    ) -> None:
        self._grid, self._settings = grid, settings
        self._amplitudes = np.sqrt(np.maximum(frames, 0) / np.float32(start.bright_level))
        self._clipped = {
            led: (mask, self._amplitudes[led][mask]) for led, mask in saturated.items()
        }
        self._lighting = lighting = Lighting.of(frames / np.float32(start.bright_level), start)
        self._instrument = self._start = (
            lighting.agreeing(start) if settings.calibrate_leds else start
        )
        self._trust = np.where(lighting.is_at_rim, RIM_TRUST, 1).astype(np.float32)
        outwards = np.argsort(np.hypot(*start.positions.T), kind="stable")
        self.order = outwards[~lighting.is_dead[outwards]]
        self.lit_order = self.order[~lighting.is_dark[self.order]]
        self._gains, self._strays = start.gains.copy(), lighting.strays.copy()

        # Frames hardly show the broadest phase, so it starts as what the LEDs are known to bring.
        half = int(np.abs(start.positions).max()) + grid.window // 2 + SLACK_PX
        self._spectrum = np.zeros((2 * half, 2 * half), np.complex64)
        broad = np.arange(-(grid.window // 2), grid.window // 2)
        lit = fft.fft2(start.curvature(grid, 1), norm="forward") * np.sqrt(lighting.veil.mean())
        self._spectrum[np.ix_(half + broad, half + broad)] = lit[np.ix_(broad, broad)]
        self._seen = np.zeros((BATCH, grid.window, grid.window), np.complex64)
        self._work = np.zeros((BATCH, grid.size, grid.size + 4), np.complex64)
        self._sums = np.zeros((len(frames), 6), np.float32)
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
        lighting = self._lighting
        refit_gain = ~lighting.is_dark & self._settings.calibrate_leds
        light = (self._gains, refit_gain, self._strays, lighting.veil)
        for first in range(0, len(order), BATCH):
            batch = order[first : first + BATCH]
            window = (batch, corners, centres, radius, self._seen, self._work)
            # Columns beyond the pupil are empty, and rows beyond the tile are not measured.
            columns = self._work[: len(batch), :, : grid.window]
            rows = self._work[: len(batch), : grid.height, : grid.size]
            kernels.gather(self._spectrum, self._pupil, *window)
            in_place(fft.ifft, columns, axis=1)
            in_place(fft.ifft, rows, axis=2)
            if self._clipped:
                self._lift_saturated(batch, is_solving=bool(step))
            kernels.project(self._work, self._amplitudes, batch, *light, self._sums)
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
        # A bright frame cannot tell stray light from the specimen's own.
        dim = ~self._lighting.is_bright
        pulls = sums[dim][:, [kernels.GLOW_PULL, kernels.OFFSET_PULL]]
        total = 2 * pulls / (sums[dim, kernels.STRAY_WEIGHT, None] + 1e-20)
        shares = self._strays[dim] * (self._lighting.veil.mean(), 1)
        shares /= shares.sum(axis=1, keepdims=True)
        self._strays[dim] *= np.exp(np.clip(total / np.maximum(shares, 0.3), -1, 1))
        self._strays[dim] = np.maximum(self._strays[dim], FAINTEST)
        if is_settled:
            rim, usual = self._lighting.is_at_rim, np.median(noise[self._lighting.is_bright])
            self._trust[rim] = RIM_TRUST * np.minimum(RIM_MISFIT * usual / noise[rim], 1)
        if self._settings.recover_pupil:
            instrument = refine.better_pupil(instrument, evidence, self._grid)
        if self._settings.calibrate_leds and is_settled:
            instrument = refine.better_leds(instrument, self._start, evidence, noise)
            instrument = self._lighting.agreeing(instrument)
        if self._settings.calibrate_leds:
            self._learn_dark_field_gains(is_settled=is_settled)
        self._instrument, self._pupil = instrument, instrument.pupil(self._grid)

    def finish(self) -> SolvedTile:
        self.sweep(self.order, 0)
        instrument, bright = self._instrument, np.flatnonzero(self._lighting.is_bright)
        bright = bright[np.argsort(np.hypot(*self._grid.stack.angles[bright].T))[:INNERMOST]]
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

    def _lift_saturated(self, batch: NDArray[np.intp], *, is_solving: bool) -> None:
        """A saturated pixel was at least as bright as it reads. The misfit is of what it reads."""
        for slot, led in enumerate(batch.tolist()):
            if led in self._clipped:
                mask, least = self._clipped[led]
                wave = self._work[slot, : self._grid.height, : self._grid.width][mask]
                modelled = self._gains[led] * np.abs(wave) if is_solving else 0
                self._amplitudes[led][mask] = np.maximum(least, modelled)

    def _learn_dark_field_gains(self, *, is_settled: bool) -> None:
        """Their common level shows where the inner ones overlap the bright field, and only there.

        Left to each frame, it would trade against the specimen's fine detail and run away.
        """
        dark = self._lighting.is_dark
        if not dark.any():
            return
        overlap, power = self._sums[dark, kernels.OVERLAP], self._sums[dark, kernels.POWER] + 1e-12
        gains = self._gains[dark]
        level = np.median(gains) * (1 + np.clip(overlap.sum() / power.sum(), -0.5, 0.5))
        gains *= 1 + is_settled * refine.GAIN_STEP * np.clip(overlap / power, -0.5, 0.5)
        bounds = 1 / kernels.LARGEST_GAIN, kernels.LARGEST_GAIN
        self._gains[dark] = np.clip(gains * level / np.median(gains), *bounds)
