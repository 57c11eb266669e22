"""Fourier ptychography: amplitude and phase, finer than the objective alone, from an LED stack."""

from hemolux.optics.capture import Capture
from hemolux.progress import OnProgress, ignore_progress
from hemolux.reconstruct.fpm.settings import FpmSettings, check_fpm
from hemolux.reconstruct.result import Reconstruction, Region

__all__ = ["FpmSettings", "check_fpm", "reconstruct_fpm"]


def reconstruct_fpm(
    capture: Capture,
    settings: FpmSettings | None = None,
    *,
    region: Region | None = None,
    on_progress: OnProgress = ignore_progress,
) -> Reconstruction:
    """The specimen in focus, for each wavelength of a capture with one LED behind each frame.

    The stated NA and LED angles are only a start. Where the frames contradict them, the measured
    ones are used and the result's notes say so. Without a `region`, the whole field is solved.
    """
    from hemolux.reconstruct.fpm.field import reconstruct_region  # Numba is slow to import.

    check_fpm(capture)
    return reconstruct_region(
        capture, settings or FpmSettings(), Region.of(capture, region), on_progress
    )
