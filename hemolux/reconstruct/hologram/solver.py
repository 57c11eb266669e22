"""A hologram's reconstruction from start to end: flatten, focus, and recover tile by tile."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from hemolux.errors import InputError
from hemolux.optics.capture import Capture
from hemolux.optics.propagation import Sampling
from hemolux.progress import OnProgress, Progress, ignore_progress
from hemolux.reconstruct.hologram.flattening import FlatHologram
from hemolux.reconstruct.hologram.focus import find_focus
from hemolux.reconstruct.hologram.recovery import UNMEASURED, recover_wave
from hemolux.reconstruct.hologram.settings import (
    HologramSettings,
    check_hologram,
    sample_frames,
    wavelength_nm_of,
)
from hemolux.reconstruct.result import Note, Reconstruction, Region, empty_waves, stated

# A 13-megapixel sensor is one tile.
TILE_PX = 4608
WIDEST_MARGIN_PX = 768
NARROWEST_MARGIN_PX = 16
FOCUS_MARGIN_PX = 1024
# Opposite edges continue each other if they differ by no more than this many neighbouring lines.
SEAMLESS_RATIO = 1.3
SATURATED_SHARE = 0.01


def reconstruct_hologram(
    capture: Capture,
    settings: HologramSettings | None = None,
    *,
    region: Region | None = None,
    on_progress: OnProgress = ignore_progress,
) -> Reconstruction:
    """A number in `optics.distance_um` is trusted. A range, or nothing, is searched."""
    settings = settings or HologramSettings()
    check_hologram(capture)
    whole, region = Region.of(capture), Region.of(capture, region)
    frame = sample_frames(capture)[0] if settings.frame is None else settings.frame
    if frame >= capture.frames:
        raise InputError(f"{capture.name}: frame is {frame}, but the last is {capture.frames - 1}")
    wavelength_nm = wavelength_nm_of(capture, frame)
    optics = capture.optics
    sampling = Sampling.of(stated(capture, "pixel_size_um"), wavelength_nm, optics.medium_index)

    on_progress(Progress("Finding the focus", 0, 0))
    hologram = FlatHologram(capture, frame)
    parts = list(region.grown(FOCUS_MARGIN_PX, whole).tiles(TILE_PX))
    middle = parts[len(parts) // 2]
    distance_um, is_sure, of_focus = _focus(
        hologram.intensity(middle), sampling, optics.distance_um
    )
    notes = (*of_focus, *_notes_on(capture, settings, frame, middle, wavelength_nm))

    margin = min(sampling.spread_px(distance_um) + NARROWEST_MARGIN_PX, WIDEST_MARGIN_PX)
    waves = empty_waves(1, region.height, region.width)
    tiles = list(region.tiles(TILE_PX))
    for index, tile in enumerate(tiles):

        def report(step: Progress, index: int = index) -> None:
            done = index * step.total + step.done
            on_progress(replace(step, done=done, total=len(tiles) * step.total))

        around = tile.grown(margin, whole)
        wave = recover_wave(
            _padded_amplitude(hologram.intensity(around), tile.within(around), margin),
            distance_um,
            sampling,
            sparsity=settings.sparsity,
            iterations=settings.iterations,
            on_progress=report,
        )
        waves[0][tile.within(region)] = wave[tile.within(around)]
    return Reconstruction(
        "hologram",
        waves,
        (wavelength_nm,),
        region,
        optics,
        notes,
        distance_um=distance_um,
        is_focus_sure=is_sure,
    )


def _focus(
    intensity: NDArray[np.float32],
    sampling: Sampling,
    stated_um: float | tuple[float, float] | None,
) -> tuple[float, bool | None, list[Note]]:
    """The distance, whether a search is sure of it, and what the user should know."""
    if isinstance(stated_um, tuple) and stated_um[0] == stated_um[1]:
        stated_um = stated_um[0]
    if isinstance(stated_um, float | int):
        found = find_focus(intensity, sampling)
        tolerance_um = max(0.05 * stated_um, 2 * sampling.depth_of_field_um)
        if found.doubt or abs(found.distance_um - stated_um) <= tolerance_um:
            return stated_um, None, []
        message = (
            f"distance_um is stated as {stated_um:g}, but the fringes focus at "
            f"{found.distance_um:.5g} µm. Check it, pixel_size_um and wavelength_nm, or give a "
            "range to search."
        )
        return stated_um, None, [Note("distance_disagrees", message)]
    found = find_focus(intensity, sampling, stated_um)
    if not found.doubt:
        return found.distance_um, True, []
    message = (
        f"The focus is unsure: {found.doubt}. The picture is of the plane at "
        f"{found.distance_um:.5g} µm, which may be out of focus. State distance_um if you know it."
    )
    return found.distance_um, False, [Note("focus_unsure", message)]


def _notes_on(
    capture: Capture, settings: HologramSettings, frame: int, middle: Region, wavelength_nm: float
) -> Iterator[Note]:
    if settings.frame is None and (count := len(sample_frames(capture))) > 1:
        message = f"There are {count} holograms, and this is frame {frame}. Set frame for another."
        yield Note("several_frames", message)
    pixel_um, aperture = stated(capture, "pixel_size_um"), capture.optics.objective_na
    if aperture and pixel_um > (coarsest_um := wavelength_nm / 1000 / (2 * aperture)):
        yield Note(
            "pixel_too_coarse",
            f"pixel_size_um is {pixel_um:g}, too coarse for objective_na {aperture:g}, so the "
            f"finest fringes are lost. Magnify more, to {coarsest_um:.3g} µm a pixel or less.",
        )
    counts = capture.read(slice(frame, frame + 1), middle.rows, middle.columns)
    # Sensors of 10 or 12 bits clip below the largest value of their type, and floats anywhere.
    if counts.max() > counts.min() and (share := np.mean(counts == counts.max())) > SATURATED_SHARE:
        message = f"{share:.0%} of the pixels are saturated. Shorten the exposure."
        yield Note("saturated", message)


def _padded_amplitude(
    intensity: NDArray[np.float32], wanted: tuple[slice, slice], margin: int
) -> NDArray[np.float32]:
    """With enough unmeasured pixels after it that no fringes wrap around into the wanted part."""
    shape = []
    for lines, part in zip((intensity, intensity.T), wanted, strict=True):
        spare = min(part.start, len(lines) - part.stop)
        is_periodic = part == slice(0, len(lines)) and _is_seamless(lines)
        shape.append(len(lines) if is_periodic else fft.next_fast_len(len(lines) + margin - spare))
    amplitude = np.full(shape, UNMEASURED, np.float32)
    np.sqrt(intensity, out=amplitude[: intensity.shape[0], : intensity.shape[1]])
    return amplitude


def _is_seamless(lines: NDArray[np.float32]) -> bool:
    """Whether the last line runs on into the first, as at clear edges or in a simulation."""
    before, seam, after = np.mean(np.diff(lines[[-2, -1, 0, 1]], axis=0) ** 2, axis=1)
    return bool(seam <= SEAMLESS_RATIO * (before + after) / 2)
