"""Differential phase contrast: the phase of a weak specimen, by one linear solve."""

from hemolux.optics.capture import Capture
from hemolux.progress import OnProgress, ignore_progress
from hemolux.reconstruct.dpc.settings import DpcSettings, check_dpc
from hemolux.reconstruct.result import Reconstruction, Region

__all__ = ["DpcSettings", "check_dpc", "reconstruct_dpc"]


def reconstruct_dpc(
    capture: Capture,
    settings: DpcSettings | None = None,
    *,
    region: Region | None = None,
    on_progress: OnProgress = ignore_progress,
) -> Reconstruction:
    """From four half-pupil frames of each colour, or the bright-field frames of an LED stack.

    The phase holds up to about a radian. Broad, flat features come out hollow, since no frame
    records the lowest frequencies.
    """
    from hemolux.reconstruct.dpc.field import reconstruct_region  # Numba is slow to import.

    return reconstruct_region(
        capture, settings or DpcSettings(), Region.of(capture, region), on_progress
    )
