"""A region or a whole field: calibrate once for each colour, then solve tiles on every core."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from skimage.registration import phase_cross_correlation
from threadpoolctl import threadpool_limits

from hemolux.optics.capture import Capture
from hemolux.progress import OnProgress, Progress
from hemolux.reconstruct.fpm.calibration import Calibration, by_detail, calibrate
from hemolux.reconstruct.fpm.settings import FpmSettings, upsampling_for
from hemolux.reconstruct.fpm.solver import solve_tile
from hemolux.reconstruct.fpm.tiles import Mosaic, SpooledFrames, Tiling
from hemolux.reconstruct.led_stack import LedStack, led_stacks
from hemolux.reconstruct.result import Note, Reconstruction, Region, Waves, empty_waves

USUAL_TILE_PX, LARGEST_TILE_PX = 128, 512
SMALLEST_PUPIL_PX = 14
MOST_THREADS = 8
POOR_RESIDUAL = 0.2
# The share of a detailed tile that is taken to be clear.
CLEAR_SHARE = 0.15
LARGEST_COLOUR_SHIFT_PX = 12


class _Piece(NamedTuple):
    wave: Waves
    misfit: float
    power: float


def reconstruct_region(
    capture: Capture, settings: FpmSettings, region: Region, on_progress: OnProgress
) -> Reconstruction:
    stacks = led_stacks(capture)
    upsampling = upsampling_for(stacks, settings.upsampling)
    tiling = Tiling.of(region, Region.of(capture), settings.tile_px or _tile_px(stacks[0]))
    waves = empty_waves(len(stacks), region.height * upsampling, region.width * upsampling)
    colours = _Colours(tiling, settings, upsampling, len(stacks), on_progress)
    # The middle colour goes first, and the others are laid over it.
    order = sorted(range(len(stacks)), key=lambda colour: colour != len(stacks) // 2)
    with TemporaryDirectory() as scratch, threadpool_limits(1, user_api="blas"):
        calibrations = {at: colours.solve(stacks[at], waves[at], Path(scratch)) for at in order}

    in_order = [calibrations[at] for at in range(len(stacks))]
    notes = [note for calibration in in_order for note in calibration.notes]
    residual = math.sqrt(colours.misfit / colours.power)
    if residual > POOR_RESIDUAL:
        message = (
            f"The result fits the frames poorly (residual {residual:.2f}), so its fine detail may "
            "be false. Check the optics, values, the order of frames.csv and any exposure_ms."
        )
        notes.append(Note("poor_fit", message))
    return Reconstruction(
        "fpm",
        waves,
        tuple(stack.wavelength_nm for stack in stacks),
        region,
        capture.optics,
        tuple(notes),
        residual=residual,
        defocus_um=tuple(one.solved.instrument.defocus_um for one in in_order),
    )


class _Colours:
    """Solves one colour after another. The first chooses the tile that all calibrate on."""

    def __init__(
        self,
        tiling: Tiling,
        settings: FpmSettings,
        upsampling: int,
        count: int,
        on_progress: OnProgress,
    ) -> None:
        self._tiling, self._settings, self._upsampling = tiling, settings, upsampling
        self._count, self._on_progress = count, on_progress
        self._ranked: list[Region] = []
        self._reference: Waves | None = None
        self.misfit = self.power = 0.0

    def solve(self, stack: LedStack, canvas: Waves, scratch: Path) -> Calibration:
        def report(stage: str, done: int, total: int) -> None:
            colour = f" at {stack.wavelength_nm:g} nm" if self._count > 1 else ""
            self._on_progress(Progress(stage + colour, done, total))

        tiles, leds = self._tiling.tiles, len(stack.frames)
        spool = SpooledFrames(
            stack, self._tiling.area, scratch / "frames", lambda n: report("reading", n, leds)
        )
        self._ranked = self._ranked or by_detail(stack, spool, self._tiling)
        stage = "calibrating" if len(tiles) > 1 else "solving"
        calibration = calibrate(
            stack, spool, self._ranked, self._settings, lambda *count: report(stage, *count)
        )
        sample = calibration.solved.wave(self._upsampling)
        shift_px = self._colour_shift_px(sample)
        amplitude = np.abs(sample[::2, ::2])
        clear_level = max(float(np.quantile(amplitude, 1 - CLEAR_SHARE)), 1e-12)

        def piece(tile: Region) -> _Piece:
            solved = calibration.solved
            if len(tiles) > 1:
                frames = spool.of(tile)
                start = calibration.start_for(tile, frames, self._settings)
                solved = solve_tile(frames, start, solved.grid, self._settings)
            is_sample = solved is calibration.solved and not any(shift_px)
            wave = sample if is_sample else solved.wave(self._upsampling, shift_px)
            return _Piece(_levelled(wave, clear_level), solved.misfit, solved.power)

        mosaic = Mosaic(self._tiling, canvas)
        for done, (tile, solved) in enumerate(zip(tiles, _in_order(piece, tiles), strict=True), 1):
            mosaic.add(tile, solved.wave)
            self.misfit += solved.misfit
            self.power += solved.power
            if len(tiles) > 1:
                report("solving tiles", done, len(tiles))
        return calibration

    def _colour_shift_px(self, wave: Waves) -> tuple[float, float]:
        """A lens puts each colour's picture in a slightly different place."""
        if self._reference is None:
            self._reference = wave
            return 0.0, 0.0
        moved, fixed = (_edges(one, self._upsampling / 2) for one in (wave, self._reference))
        shift = phase_cross_correlation(moved, fixed, upsample_factor=8, normalization=None)[0]
        rows, columns = shift / self._upsampling
        return (rows, columns) if math.hypot(rows, columns) < LARGEST_COLOUR_SHIFT_PX else (0, 0)


def _edges(wave: Waves, blur_px: float) -> Waves:
    """They lie in the same place whether a colour shows a cell as dark or only as delayed."""
    strength = np.hypot(
        *(ndimage.gaussian_gradient_magnitude(x, blur_px) for x in (wave.real, wave.imag))
    )
    return strength - strength.mean()


def _levelled(wave: Waves, clear_level: float) -> Waves:
    """With an amplitude of 1 and a phase of 0 where the most light passes."""
    sample = wave[::2, ::2]
    amplitude = np.abs(sample)
    clear = sample[amplitude >= np.quantile(amplitude, 1 - 2 * CLEAR_SHARE)].sum()
    return wave * np.complex64(np.exp(-1j * np.angle(clear)) / clear_level)


def _tile_px(stack: LedStack) -> int:
    """Frames with much finer pixels than they need take larger tiles, to resolve the pupil."""
    needed = SMALLEST_PUPIL_PX / (stack.objective_na * stack.cycles_per_px)
    return min(max(USUAL_TILE_PX, 64 * math.ceil(needed / 64)), LARGEST_TILE_PX)


def _in_order(work: Callable[[Region], _Piece], tiles: Sequence[Region]) -> Iterator[_Piece]:
    """Only a few tiles run ahead, which bounds both the memory and the wait on a cancel."""
    threads = min(os.cpu_count() or 1, MOST_THREADS)
    running: deque[Future[_Piece]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for tile in tiles:
            running.append(pool.submit(work, tile))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
