"""A region or a whole field: calibrate once for each colour, then solve tiles on every core."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from scipy import fft
from threadpoolctl import threadpool_limits

from hemolux.optics.capture import Capture
from hemolux.progress import OnProgress, Progress
from hemolux.reconstruct.fpm.calibration import Calibration, by_detail, calibrate
from hemolux.reconstruct.fpm.levelling import clear_level, colour_shift_px, levelled
from hemolux.reconstruct.fpm.settings import FpmSettings, upsampling_for
from hemolux.reconstruct.fpm.solver import solve_tile
from hemolux.reconstruct.fpm.tiles import Mosaic, SpooledFrames, Tiling
from hemolux.reconstruct.led_stack import LedStack, led_stacks
from hemolux.reconstruct.result import Note, Reconstruction, Region, Waves, empty_waves

USUAL_TILE_PX, LARGEST_TILE_PX = 128, 512
SMALLEST_PUPIL_PX = 14
MOST_THREADS = 8
POOR_RESIDUAL = 0.2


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
    with TemporaryDirectory() as scratch, threadpool_limits(1, user_api="blas"), fft.set_workers(1):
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
        self._count, self._solved, self._on_progress = count, 0, on_progress
        self._ranked: list[Region] = []
        self._reference: Waves | None = None
        self.misfit = self.power = 0.0

    def solve(self, stack: LedStack, canvas: Waves, scratch: Path) -> Calibration:
        def report(stage: str, done: int, total: int) -> None:
            self._on_progress(Progress(stage, self._solved * total + done, self._count * total))

        tiles, leds = self._tiling.tiles, len(stack.frames)
        spool = SpooledFrames(
            stack,
            self._tiling.area,
            scratch / "frames",
            lambda n: report("Reading the field", n, leds),
        )
        self._ranked = self._ranked or by_detail(stack, spool, self._tiling)
        stage = "Measuring the optics" if len(tiles) > 1 else "Recovering the phase"
        calibration = calibrate(
            stack, spool, self._ranked, self._settings, lambda *count: report(stage, *count)
        )
        sample = calibration.solved.wave(self._upsampling)
        shift_px = (0.0, 0.0)
        if self._reference is None:
            self._reference = sample
        else:
            shift_px = colour_shift_px(sample, self._reference, self._upsampling)
        level = clear_level(sample)

        def piece(tile: Region) -> _Piece:
            solved = calibration.solved
            if len(tiles) > 1:
                frames = spool.of(tile)
                start = calibration.start_for(tile, frames, self._settings)
                solved = solve_tile(
                    frames, start, solved.grid, self._settings, saturated=spool.saturated_in(tile)
                )
            is_sample = solved is calibration.solved and not any(shift_px)
            wave = sample if is_sample else solved.wave(self._upsampling, shift_px)
            wave = levelled(wave, level, flatten=len(tiles) > 1)
            return _Piece(wave, solved.misfit, solved.power)

        mosaic = Mosaic(self._tiling, canvas)
        for done, (tile, solved) in enumerate(zip(tiles, _in_order(piece, tiles), strict=True), 1):
            mosaic.add(tile, solved.wave)
            self.misfit += solved.misfit
            self.power += solved.power
            if len(tiles) > 1:
                report("Solving tiles", done, len(tiles))
        self._solved += 1
        return calibration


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
