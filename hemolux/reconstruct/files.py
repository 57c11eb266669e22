"""A reconstruction as JSON and as an OME-TIFF file."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hemolux.formats.ome_tiff import channel_names, write_channels
from hemolux.reconstruct.result import Reconstruction

CHANNELS = ("amplitude", "phase")


def summary_of(result: Reconstruction) -> dict[str, Any]:
    """All but the pixels. A distance that the search is unsure of is not given as the distance."""
    of_method: dict[str, Any] = {}
    if result.residual is not None:
        of_method = {"residual": float(result.residual)}
        of_method["defocus_um"] = list(map(float, result.defocus_um))
    if result.distance_um is not None:
        of_method = {
            "distance_um": None if result.is_focus_sure is False else result.distance_um,
            "focus": {None: "stated", True: "found", False: "unsure"}[result.is_focus_sure],
            "pictured_distance_um": result.distance_um,
        }
    return {
        "method": result.method,
        "region": asdict(result.region),
        "upsampling": result.upsampling,
        "pixel_size_um": result.pixel_size_um,
        "scale": "as stated",
        "wavelengths_nm": list(map(float, result.wavelengths_nm)),
        **of_method,
        "simulated": result.optics.simulated,
        "notes": [asdict(note) for note in result.notes],
    }


def write_reconstruction(result: Reconstruction, path: str | Path) -> None:
    """Two float32 channels, amplitude and phase in radians. In colour, each has three samples."""

    def amplitude(rows: slice, columns: slice) -> NDArray[np.float32]:
        return np.abs(result.waves[:, rows, columns])

    def phase(rows: slice, columns: slice) -> NDArray[np.float32]:
        if result.unwrapped_phase_rad is None:
            return np.angle(result.waves[:, rows, columns])
        return result.unwrapped_phase_rad[:, rows, columns]

    write_channels(
        Path(path),
        dict(zip(CHANNELS, (amplitude, phase), strict=True)),
        shape=result.waves.shape,
        pixel_size_um=result.pixel_size_um,
        description=json.dumps(summary_of(result)),
    )


def is_reconstruction(path: Path) -> bool:
    """Whether a file is the output of an earlier run, and so neither raw data nor an input."""
    return channel_names(path) == CHANNELS
