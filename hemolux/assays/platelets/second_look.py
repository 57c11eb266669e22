"""A second look at each candidate platelet, refocused to several depths of the channel.

A platelet that lies over a red cell is seldom at the same depth, so in some plane it stands out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hemolux.detect.graphs import run_graph
from hemolux.optics.propagation import Sampling
from hemolux.reconstruct.result import Region

PLANES = 5
VIEW_CHANNELS = 3 * PLANES + 1
VIEW_PX = 20
# Light that refocusing brings into the view comes from this far around it.
SURROUND_PX = 6
PATCH_PX = VIEW_PX + 2 * SURROUND_PX
# Cells this near the sensor's edge have lost enough fringes to look different.
EDGE_PX = 30
ORIENTATIONS = 8
# Few views fall between these logits, and they are also judged turned and flipped.
DOUBTFUL_LOGITS = (-1, 6)
OTHER_ORIENTATIONS = (2, 5, 7)
BATCH = 64


@dataclass(frozen=True)
class Patches:
    """What each candidate has scattered, and how near its pixels are to the sensor's edge."""

    scattered: NDArray[np.complex64]
    nearness: NDArray[np.float32]

    @classmethod
    def cut(
        cls,
        sources: Sequence[NDArray[np.floating]],
        places: NDArray[np.complex128],
        covered: Region,
        whole: Region,
    ) -> "Patches":
        """Each place's source holds the real and imaginary parts of `covered`."""
        x, y = (np.rint(along).astype(int) for along in (places.real, places.imag))
        parts = np.zeros((len(places), 2, PATCH_PX, PATCH_PX), np.float32)
        corners = (y - covered.y - PATCH_PX // 2).tolist(), (x - covered.x - PATCH_PX // 2).tolist()
        for patch, source, top, left in zip(parts, sources, *corners, strict=True):
            seen = source[:, max(top, 0) : top + PATCH_PX, max(left, 0) : left + PATCH_PX]
            patch[:, max(-top, 0) :, max(-left, 0) :][:, : seen.shape[1], : seen.shape[2]] = seen
        steps = np.arange(VIEW_PX) - (VIEW_PX - 1) / 2
        across, down = (
            np.exp((np.abs(at[:, None] + steps - side / 2) - side / 2) / EDGE_PX, dtype=np.float32)
            for at, side in ((x, whole.width), (y, whole.height))
        )
        scattered = (parts[:, 0] + 1j * parts[:, 1]).astype(np.complex64, copy=False)
        return cls(scattered, np.maximum(across[:, None], down[:, :, None]))

    def views(self, lenses: NDArray[np.complex64]) -> NDArray[np.float32]:
        """The real part, imaginary part and amplitude in each plane, and the nearness."""
        planes = lenses @ self.scattered[:, None] @ lenses.transpose(0, 2, 1)
        channels = [planes.real, planes.imag, np.abs(planes + 1) - 1, self.nearness[:, None]]
        return np.concatenate(channels, axis=1)


def lenses_of(sampling: Sampling, depth_um: float, offset_um: float = 0) -> NDArray[np.complex64]:
    """For each plane, Fresnel propagation along one axis, as a matrix from patch to view."""
    reach_um = min(0.4 * depth_um, SURROUND_PX * sampling.pixel_size_um / sampling.steepest_sine)
    distances_um = offset_um + np.linspace(-reach_um, reach_um, PLANES)[:, None, None]
    sines = sampling.sines(PATCH_PX)[:, None]
    transfer = np.exp(-1j * np.pi * distances_um / sampling.wavelength_um * sines**2)
    matrices = np.fft.ifft(transfer * np.fft.fft(np.eye(PATCH_PX), axis=0), axis=1)
    return matrices[:, SURROUND_PX:-SURROUND_PX].astype(np.complex64)


def oriented(views: NDArray[np.float32], orientation: int) -> NDArray[np.float32]:
    turned = np.rot90(views, orientation % 4, (2, 3))
    return np.ascontiguousarray(turned[..., ::-1] if orientation >= 4 else turned)


def second_logits(graph: bytes, views: NDArray[np.float32]) -> NDArray[np.float32]:
    logits = _logits(graph, views)
    in_doubt = (logits > DOUBTFUL_LOGITS[0]) & (logits < DOUBTFUL_LOGITS[1])
    others = sum(_logits(graph, oriented(views[in_doubt], way)) for way in OTHER_ORIENTATIONS)
    logits[in_doubt] = (logits[in_doubt] + others) / (1 + len(OTHER_ORIENTATIONS))
    return logits


def _logits(graph: bytes, views: NDArray[np.float32]) -> NDArray[np.float32]:
    logits = np.empty(len(views), np.float32)
    for start in range(0, len(views), BATCH):
        logits[start : start + BATCH] = run_graph(graph, views[start : start + BATCH]).ravel()
    return logits
