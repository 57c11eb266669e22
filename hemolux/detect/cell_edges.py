"""The edges of a thin film at the working scale, and the places that they encircle."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import fft, ndimage

Floats = NDArray[np.float32]
# Points and directions in the image plane are complex numbers, x + iy.
Vectors = NDArray[np.complex64]

WORKING_DIAMETER_PX = 14.0
WORKING_RADIUS_PX = WORKING_DIAMETER_PX / 2
TINY = np.finfo(np.float32).tiny

# An edge counts by half at this share of the edge strength around it.
_HALF_WEIGHT_SHARE = 0.3
_SURROUNDINGS_PX = 42
_RING_WIDTH_PX = 1.2


@dataclass(frozen=True)
class Edges:
    """`normals` point across each edge, either way; their length, 0 to 1, is its clarity."""

    pixels: Floats  # channels × rows × columns
    gradients: Vectors  # channels × rows × columns
    strength: Floats
    normals: Vectors


def reduce_image(image: NDArray[Any], scale: float) -> Floats:
    """Shrink by `scale`, and take the square root so that shot noise is the same everywhere."""
    size = (max(1, round(image.shape[2] / scale)), max(1, round(image.shape[1] / scale)))
    reduced = np.empty((len(image), size[1], size[0]), np.float32)
    for channel, target in zip(image, reduced, strict=True):
        plane = Image.fromarray(channel if channel.dtype == np.uint8 else channel.astype("f4"))
        values = np.asarray(plane.resize(size, Image.Resampling.BICUBIC, reducing_gap=1.0), "f4")
        np.copysign(np.sqrt(np.abs(values)), values, out=target)
    return reduced


def find_edges(reduced: Floats) -> Edges:
    """Pool the channels' gradients as doubled angles, so that opposite contrasts add up."""
    gradients = np.stack([_gradient(channel) for channel in reduced])
    doubled = np.einsum("cyx,cyx->yx", gradients, gradients)
    energy = np.abs(doubled)
    strength = np.sqrt(energy)
    around = ndimage.uniform_filter(_halve(energy), _SURROUNDINGS_PX // 2).clip(min=0) / 4
    floor = (_HALF_WEIGHT_SHARE**2 * around).repeat(2, axis=0).repeat(2, axis=1)
    floor = floor[: energy.shape[0], : energy.shape[1]]
    # Adding its own length to a vector halves its angle. The nudge covers half a turn exactly.
    normals = doubled + energy
    normals += 1e-3j * energy
    normals *= energy / (energy + floor + TINY) / (np.abs(normals) + TINY)
    return Edges(reduced, gradients, strength, normals)


def ring_votes(field: Vectors, radii_px: tuple[float, ...], *, order: int) -> Floats:
    """How well `field` fits a ring of each radius, -1 to 1, on a grid of two pixels' pitch.

    Order 1 is for outward normals, and order 2 for doubled angles, which have no polarity.
    """
    reach = int(max(radii_px) / 2 + _RING_WIDTH_PX) + 1
    halved = _halve(field) / 4
    shape = [fft.next_fast_len(side + 2 * reach) for side in halved.shape]
    spectrum = fft.fft2(halved, shape)
    steps = 2.0 * np.arange(reach, -reach - 1, -1)
    offsets = steps + 1j * steps[:, None]
    votes = np.empty((len(radii_px), *halved.shape), np.float32)
    for radius_px, target in zip(radii_px, votes, strict=True):
        ring = np.exp(-0.5 * ((np.abs(offsets) - radius_px) / _RING_WIDTH_PX) ** 2)
        kernel = (ring / ring.sum() * np.exp(-1j * order * np.angle(offsets))).astype("c8")
        response = fft.fft(fft.fft(kernel, shape[0], axis=0), shape[1], axis=1)
        response *= spectrum
        target[:] = fft.ifft2(response, overwrite_x=True).real[
            reach : reach + halved.shape[0], reach : reach + halved.shape[1]
        ]
    return votes


def vote_peaks(votes: Floats, *, at_least: float) -> tuple[Vectors, Floats]:
    """The local maxima of one plane of `ring_votes`, in working pixels, and their heights."""
    padded = np.pad(votes, 1, mode="edge")
    highest = np.maximum(np.maximum(padded[:-2], padded[2:]), padded[1:-1])
    highest = np.maximum(np.maximum(highest[:, :-2], highest[:, 2:]), highest[:, 1:-1])
    rows, columns = np.nonzero((votes >= highest) & (votes > at_least))
    heights = votes[rows, columns]
    x = columns + _vertex(padded[rows + 1, columns], heights, padded[rows + 1, columns + 2])
    y = rows + _vertex(padded[rows, columns + 1], heights, padded[rows + 2, columns + 1])
    return (2 * x + 1 + 1j * (2 * y + 1)).astype(np.complex64), heights


def _vertex(before: Floats, peak: Floats, after: Floats) -> Floats:
    """Where the parabola through three samples peaks, in steps from the middle one."""
    return ((after - before) / np.maximum(4 * peak - 2 * (before + after), 1e-9)).clip(-0.5, 0.5)


def sample(planes: NDArray[Any], points: Vectors) -> NDArray[Any]:
    """The pixels under `points`. Beyond the image, the nearest pixel stands in."""
    rows, columns = planes.shape[-2:]
    index = points.imag.astype(np.int32).clip(0, rows - 1) * columns
    index += points.real.astype(np.int32).clip(0, columns - 1)
    return planes.reshape(*planes.shape[:-2], -1).take(index, axis=-1)


def _gradient(plane: Floats) -> Vectors:
    """Sobel's operator. The outermost pixels get none, so nothing is seen beyond the image."""
    gradient = np.zeros(plane.shape, np.complex64)
    across = plane[:, 2:] - plane[:, :-2]
    across = across[1:] + across[:-1]
    np.add(across[1:], across[:-1], out=gradient.real[1:-1, 1:-1])
    down = plane[2:] - plane[:-2]
    down = down[:, 1:] + down[:, :-1]
    np.add(down[:, 1:], down[:, :-1], out=gradient.imag[1:-1, 1:-1])
    return gradient


def _halve(plane: NDArray[Any]) -> NDArray[Any]:
    """Sums over squares of four pixels."""
    rows = plane[::2].copy()
    rows[: len(plane) // 2] += plane[1::2]
    halved = rows[:, ::2].copy()
    halved[:, : plane.shape[1] // 2] += rows[:, 1::2]
    return halved
