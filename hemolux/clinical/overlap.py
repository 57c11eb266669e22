"""Fields that show the same ground, so that each cell counts once.

A field's fingerprint is its landmarks, each with a description of its surroundings that does not
change when the camera turns.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from hemolux.fields import Finding
from hemolux.optics.capture import Capture
from hemolux.optics.overview import overview

OVERVIEW_PX = 400
LANDMARKS = 300
RING_RADII_PX = (3, 6, 9, 12)
HARMONICS = 4
_LANDMARK = np.dtype([("place", "<c8"), ("look", "i1", 48)])

MIN_LIKENESS = 0.75
MIN_MATCHES = 8
# Dust and scale bars match in every field, but are few among the landmarks of shared ground.
MIN_MATCHED_SHARE = 0.25
# A field with less new ground than this is a repeat.
MIN_NEW_SHARE = 0.05

Places = NDArray[np.complex128]


@dataclass(frozen=True)
class Ground:
    """Where a field lies. Stage positions compare only between fields of one `session`."""

    width: int
    height: int
    fingerprint: bytes = b""
    session: str = ""
    stage_um: tuple[float, float] | None = None
    pixel_size_um: float | None = None


@dataclass(frozen=True)
class Overlap:
    """Turning a place by `turn_rad` and adding the shift gives its place in the other field."""

    turn_rad: float
    shift_x: float
    shift_y: float
    other_width: int
    other_height: int

    def covers(self, x: ArrayLike, y: ArrayLike) -> NDArray[np.bool_]:
        there = (np.asarray(x) + 1j * np.asarray(y)) * np.exp(1j * self.turn_rad)
        x, y = there.real + self.shift_x, there.imag + self.shift_y
        return (x >= 0) & (x < self.other_width) & (y >= 0) & (y < self.other_height)


def is_new(overlaps: Sequence[Overlap], x: ArrayLike, y: ArrayLike) -> NDArray[np.bool_]:
    """Whether each place lies in none of the overlapping fields."""
    new = np.ones(np.shape(x), bool)
    for overlap in overlaps:
        new &= ~overlap.covers(x, y)
    return new


def new_share(overlaps: Sequence[Overlap], *, width: int, height: int) -> float:
    """What to multiply the field's amounts examined by."""
    steps = (np.arange(64) + 0.5) / 64
    return float(is_new(overlaps, *np.meshgrid(steps * width, steps * height)).mean())


def find_overlaps(field: Ground, others: Sequence[Ground]) -> dict[int, Overlap]:
    """By index in `others`. The images decide where they match, and otherwise the stage."""
    found = {}
    for index, other in enumerate(others):
        if overlap := _by_image(field, other) or _by_stage(field, other):
            found[index] = overlap
    return found


class Cover:
    """A slide's findings and amounts examined, as its fields are added one by one."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.examined: dict[str, float] = defaultdict(float)
        self._names: list[str] = []
        self._grounds: list[Ground] = []

    def add(
        self, name: str, ground: Ground, findings: Sequence[Finding], examined: Mapping[str, float]
    ) -> list[str]:
        """Count what lies on new ground. A repeat adds nothing, and names the fields it repeats."""
        found = find_overlaps(ground, self._grounds)
        overlaps = list(found.values())
        share = new_share(overlaps, width=ground.width, height=ground.height)
        if share < MIN_NEW_SHARE:
            return [self._names[index] for index in found]
        new = is_new(overlaps, [each.x for each in findings], [each.y for each in findings])
        self.counts.update(each.class_name for each in compress(findings, new))
        for unit, amount in examined.items():
            self.examined[unit] += amount * share
        self._names.append(name)
        self._grounds.append(ground)
        return []


def fingerprint(capture: Capture) -> bytes:
    """About 17 kB. It is empty for an image that is too small to match, and for a recording."""
    if capture.recording:
        return b""
    planes, binning = overview(capture, longest_px=OVERVIEW_PX)
    grey = np.nan_to_num(planes.mean(axis=0), posinf=0, neginf=0)
    margin = RING_RADII_PX[-1] + 2
    if min(grey.shape) <= 3 * margin or grey.mean() <= 0:
        return b""
    contrast = np.log(np.maximum(grey / grey.mean(), 0) + 0.2)
    detail = ndimage.gaussian_filter(contrast, 1.5) - ndimage.gaussian_filter(contrast, 5)
    # An eyepiece's rim stays where it is, whatever the slide does.
    is_lit = ndimage.minimum_filter(ndimage.maximum_filter(grey, 9), 2 * margin) > 0.3 * grey.mean()
    is_peak = (detail == ndimage.minimum_filter(detail, 7)) & (detail < -1e-3) & is_lit
    rows, columns = np.add(np.nonzero(is_peak[margin:-margin, margin:-margin]), margin)
    strongest = np.argsort(detail[rows, columns])[:LANDMARKS]
    rows, columns = rows[strongest], columns[strongest]

    def between_pixels(down: int, right: int) -> NDArray[np.float32]:
        before, after = detail[rows - down, columns - right], detail[rows + down, columns + right]
        return (before - after) / (2 * (before + after - 2 * detail[rows, columns]) + 1e-9)

    places = columns + between_pixels(0, 1) + 1j * (rows + between_pixels(1, 0))
    landmarks = np.empty(len(places), _LANDMARK)
    landmarks["place"] = (places + 0.5 + 0.5j) * binning
    landmarks["look"] = np.round(127 * _looks(detail, places))
    return landmarks.tobytes()


def _looks(detail: NDArray[np.float32], places: Places) -> NDArray[np.float64]:
    """The phases of each ring's harmonics against those of other rings, which turn with it."""
    rings = np.outer(RING_RADII_PX, np.exp(2j * np.pi * np.arange(24) / 24))
    samples = places[:, None, None] + rings
    values = ndimage.map_coordinates(detail, [samples.imag, samples.real], order=1)
    waves = np.fft.rfft(values)[..., 1 : HARMONICS + 1]
    inner, outer = np.triu_indices(len(RING_RADII_PX), 1)
    pairs = (waves[:, inner] * waves[:, outer].conj()).reshape(len(places), len(inner) * HARMONICS)
    pairs /= np.sqrt(np.abs(pairs)) + 1e-9
    looks = np.concatenate([pairs.real, pairs.imag], axis=1)
    return looks / (np.linalg.norm(looks, axis=1, keepdims=True) + 1e-9)


def _by_image(field: Ground, other: Ground) -> Overlap | None:
    own, theirs = (np.frombuffer(ground.fingerprint, _LANDMARK) for ground in (field, other))
    if min(len(own), len(theirs)) < MIN_MATCHES:
        return None
    likeness = own["look"].astype(np.float32) @ theirs["look"].T.astype(np.float32) / 127**2
    nearest, best = likeness.argmax(axis=1), likeness.max(axis=1)
    alike = np.argsort(-best)[: np.count_nonzero(best >= MIN_LIKENESS)]
    if len(alike) < MIN_MATCHES:
        return None
    here, there = own["place"][alike], theirs["place"][nearest[alike]]
    tolerance_px = 2 * math.ceil(max(field.width, field.height) / OVERVIEW_PX)

    # Every pair of the best matches proposes a motion, and the one that moves most matches wins.
    first, second = np.triu_indices(min(len(alike), 40), 1)
    spans, other_spans = here[first] - here[second], there[first] - there[second]
    is_rigid = np.abs(np.abs(spans) - np.abs(other_spans)) < tolerance_px
    turns = np.exp(1j * np.angle(other_spans * spans.conj()))[is_rigid, None]
    if not len(turns):
        return None
    start = first[is_rigid, None]
    agree = np.abs((here - here[start]) * turns + there[start] - there) < tolerance_px
    matched = agree[agree.sum(axis=1).argmax()]
    if matched.sum() < MIN_MATCHES:
        return None
    here, there = here[matched], there[matched]
    turn_rad = float(np.angle(np.vdot(here - here.mean(), there - there.mean())))
    shift = complex(there.mean() - here.mean() * np.exp(1j * turn_rad))
    overlap = Overlap(turn_rad, shift.real, shift.imag, other.width, other.height)
    shared = overlap.covers(own["place"].real, own["place"].imag).sum()
    return overlap if len(here) >= MIN_MATCHED_SHARE * shared else None


def _by_stage(field: Ground, other: Ground) -> Overlap | None:
    """A stage position is that of the field's middle, with x along columns and y along rows."""
    pixel_size_um = field.pixel_size_um
    is_comparable = (field.session, pixel_size_um) == (other.session, other.pixel_size_um)
    if not (is_comparable and field.stage_um and other.stage_um and pixel_size_um):
        return None
    moved_x, moved_y = (np.subtract(field.stage_um, other.stage_um) / pixel_size_um).tolist()
    shift_x = moved_x + (other.width - field.width) / 2
    shift_y = moved_y + (other.height - field.height) / 2
    if -field.width < shift_x - 1 < shift_x + 1 < other.width and (
        -field.height < shift_y - 1 < shift_y + 1 < other.height
    ):
        return Overlap(0, shift_x, shift_y, other.width, other.height)
    return None
