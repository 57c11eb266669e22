"""The microscope as the frames show it, measured where the specimen has the most detail."""

import cmath
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from scipy import fft

from hemolux.errors import InputError
from hemolux.reconstruct.fpm.disagreements import brightness_notes, geometry_notes
from hemolux.reconstruct.fpm.focus import find_defocus_um
from hemolux.reconstruct.fpm.instrument import Grid, Instrument
from hemolux.reconstruct.fpm.rims import FEWEST_LEDS, Placement, Rims, points_of
from hemolux.reconstruct.fpm.settings import FpmSettings
from hemolux.reconstruct.fpm.solver import SolvedTile, solve_tile
from hemolux.reconstruct.fpm.spectra import bright_leds, some_of
from hemolux.reconstruct.fpm.tiles import SpooledFrames, Tiling, centre_of
from hemolux.reconstruct.led_stack import Frames, LedStack, Mask
from hemolux.reconstruct.result import Note, Region

SPARE_SHARE = 1 / 8
# Stated values this close to what the rims show are more precise than the rims are.
SAME_SHARE, SAME_PX = 0.035, 1.0
# A larger disagreement than this, in pupil radii, is beyond doubt.
DOUBTFUL_SHARE = 0.17
# Every other tile starts from the calibration, so it gets more sweeps when there are any.
CARE = 2
# The defocus is sought within so many depths of field, and then each tile's own around it.
DEPTHS, TILE_DEPTHS = 10.0, 2.0
PROBES_EACH_WAY = 3
# The other frames make up for less than this of one.
HARMFUL_SATURATION = 0.25


@dataclass(frozen=True)
class Calibration:
    """`instrument` is as it stands at `tile`, and `solved` is that tile."""

    tile: Region
    solved: SolvedTile
    instrument: Instrument
    notes: list[Note]

    def start_for(self, tile: Region, frames: Frames, settings: FpmSettings) -> Instrument:
        """With the tile's own LED angles and, where its frames show one, its own defocus."""
        grid, offset_px = self.solved.grid, centre_of(tile) - centre_of(self.tile)
        start = self.instrument.moved_by(offset_px, grid)
        if settings.defocus_um is not None:
            return start
        own_um = _defocus_um(frames, start, grid, depths=TILE_DEPTHS)
        return start if own_um is None else replace(start, defocus_um=own_um)


def by_detail(stack: LedStack, spool: SpooledFrames, tiling: Tiling) -> list[Region]:
    """The tiles, those with detail at the most frequencies first."""
    # Oblique light shows a clear specimen too.
    led = int(np.abs(np.hypot(*stack.angles.T) - stack.objective_na / 2).argmin())
    height, width = tiling.tiles[0].height, tiling.tiles[0].width
    reach = np.hypot(fft.fftfreq(height)[:, None], fft.rfftfreq(width)) / stack.cycles_per_px
    passed, taper = reach < stack.objective_na, np.outer(np.hanning(height), np.hanning(width))

    def detail(tile: Region) -> float:
        spectrum = fft.rfft2(spool.of(tile, slice(led, led + 1))[0] * taper)
        return float(np.log(np.abs(spectrum[passed]) + 1e-20).mean())

    return sorted(tiling.tiles, key=detail, reverse=True)


def calibrate(
    stack: LedStack,
    spool: SpooledFrames,
    ranked: list[Region],
    settings: FpmSettings,
    report: Callable[[int, int], None],
) -> Calibration:
    """Solve the first of the `ranked` tiles, starting from nothing but the stated optics."""
    tile, frames = ranked[0], spool.of(ranked[0])
    bright = some_of(bright_leds(frames))
    if not len(bright):
        raise InputError(f"{stack.capture.name}: the frames hold no light in this region")
    side = max(tile.height, tile.width)
    size = fft.next_fast_len(round(side * (1 + SPARE_SHARE)), real=True)
    px_per_na = size * stack.cycles_per_px
    radius, points = stack.objective_na * px_per_na, points_of(stack.angles * px_per_na)

    can_check = len(bright) >= FEWEST_LEDS
    rims = Rims(frames[bright], size).measure(points[bright], radius) if can_check else None
    seen_radius, placement = _unless_as_stated(radius, *rims) if rims else (radius, Placement())
    window = min(2 * int(1.1 * max(radius, seen_radius) + 2) + 1, size)
    grid = Grid(stack, tile.height, tile.width, size, window)
    stated = Instrument(
        radius,
        stack.angles * px_per_na,
        gains=np.ones(len(frames), np.float32),
        defocus_um=settings.defocus_um or 0.0,
        aberration=np.zeros((window, window), np.complex64),
        bright_level=float(frames[bright].mean()),
        per_mm=1 / settings.led_distance_mm if settings.led_distance_mm else 0.0,
    )
    from_middle_px = centre_of(tile) - centre_of(Region.of(stack.capture))
    starts = [stated.moved_by(from_middle_px, grid)]
    placed = placement.of(points)
    seen = replace(stated, radius=seen_radius, positions=np.stack([placed.imag, placed.real], 1))
    if settings.calibrate_leds and (seen_radius, placement) != (radius, Placement()):
        # The specimen's own spectrum can move the rims a little, so both versions are tried.
        error_px = max(np.abs(placed - points)[bright].max(), abs(seen_radius - radius))
        starts = [seen, *starts] if error_px < DOUBTFUL_SHARE * radius else [seen]
    notes = brightness_notes(frames, starts[0], grid)

    colour = f"At {stack.wavelength_nm:g} nm,"
    if (share := max(spool.saturated_shares.values(), default=0)) > HARMFUL_SATURATION:
        message = f"up to {share:.0%} of a frame's pixels are saturated. Shorten the exposure."
        notes.append(Note("saturated", f"{colour} {message}"))
    if settings.defocus_um is None:
        defocus_um = _defocus_um(frames, starts[0], grid, depths=DEPTHS)
        starts = [replace(start, defocus_um=defocus_um or 0.0) for start in starts]
        if defocus_um is None:
            message = "the frames show no clear focus, so none was applied. Try giving defocus_um."
            notes.append(Note("focus_unsure", f"{colour} {message}"))
    sweeps = settings.sweeps * (CARE if len(ranked) > 1 else 1)
    careful = settings.model_copy(update={"sweeps": sweeps})
    solved = _best_fit(frames, spool.saturated_in(tile), starts, grid, careful, report)

    instrument = solved.instrument
    if len(ranked) > 1 and not instrument.per_mm and settings.calibrate_leds:
        instrument = replace(instrument, per_mm=_measure_per_mm(spool, ranked, solved))
    if rims:
        measured = instrument if settings.calibrate_leds else seen
        notes += geometry_notes(
            stated,
            measured.moved_by(-from_middle_px, grid),
            grid,
            is_mirrored=placement.is_mirrored,
            is_used=settings.calibrate_leds,
        )
    else:
        message = (
            "the stated NA and LED angles could not be confirmed: the specimen has too little "
            "detail here, few frames are bright, or the rows of frames.csv are out of order."
        )
        notes.append(Note("geometry_unchecked", f"{colour} {message}"))
    return Calibration(tile, solved, instrument, notes)


def _best_fit(
    frames: Frames,
    saturated: dict[int, Mask],
    starts: list[Instrument],
    grid: Grid,
    settings: FpmSettings,
    report: Callable[[int, int], None],
) -> SolvedTile:
    sweeps = count(1)

    def after_sweep() -> None:
        report(next(sweeps), settings.sweeps * len(starts))

    fits = [
        solve_tile(frames, start, grid, settings, saturated=saturated, after_sweep=after_sweep)
        for start in starts
    ]
    return min(fits, key=lambda fit: fit.misfit)


def _unless_as_stated(stated: float, radius: float, found: Placement) -> tuple[float, Placement]:
    scale, rad = cmath.polar(found.turn)
    same = max(SAME_SHARE, SAME_PX / stated)
    turn = cmath.rect(scale if abs(scale - 1) > same else 1, rad * (abs(rad) > same))
    shift = found.shift * (abs(found.shift) > same * stated)
    placement = Placement(turn, shift, found.is_mirrored)
    return radius if abs(radius / stated - 1) > same else stated, placement


def _defocus_um(frames: Frames, start: Instrument, grid: Grid, *, depths: float) -> float | None:
    inside = some_of(np.flatnonzero(np.hypot(*start.positions.T) < 0.92 * start.radius))
    return find_defocus_um(
        grid.stack,
        frames[inside],
        start.positions[inside] / grid.px_per_na,
        start.radius / grid.px_per_na,
        around_um=start.defocus_um,
        depths=depths,
    )


def _measure_per_mm(spool: SpooledFrames, ranked: list[Region], solved: SolvedTile) -> float:
    """From how the rims move between tiles far apart. It is 0 unless most pairs agree."""
    grid, instrument = solved.grid, solved.instrument
    centres = np.array([centre_of(tile) for tile in ranked])
    blocks = (centres - centres.min(axis=0)) * PROBES_EACH_WAY // (np.ptp(centres, axis=0) + 1)
    probes = np.unique(blocks, axis=0, return_index=True)[1]
    leds = some_of(np.flatnonzero(np.hypot(*instrument.positions.T) < 0.85 * instrument.radius))
    if len(leds) < FEWEST_LEDS:
        return 0.0
    expected = points_of(instrument.positions[leds])
    shifts = np.array(
        [
            Rims(spool.of(ranked[probe])[leds], grid.size).common_shift(expected, instrument.radius)
            for probe in probes
        ]
    )
    places_mm = points_of(centres[probes]) * grid.stack.pixel_size_um / 1000
    one, other = np.triu_indices(len(probes), 1)
    moves, apart_mm = shifts[one] - shifts[other], places_mm[one] - places_mm[other]
    slopes = (moves / apart_mm).real
    agree = np.abs(slopes[:, None] * apart_mm - moves) < 2 * SAME_PX
    pairs = agree[agree.sum(axis=1).argmax()]
    if pairs.sum() < max(len(pairs) / 3, 3):
        return 0.0
    return float(-np.average(slopes[pairs], weights=abs(apart_mm[pairs]) ** 2) / grid.px_per_na)
