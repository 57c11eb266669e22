"""The affine map from the fluorescence microscope's pixels to the hologram's."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import maximum_bipartite_matching
from scipy.spatial import KDTree

from hemolux.errors import InputError

Places = NDArray[np.complex128]
# The spots of a fluorescence image, and the platelets found in its hologram.
Pair = tuple[Places, Places]

VOTE_BIN_PX = 12
VOTING_PAIRS = 6
VOTING_SPOTS = 80
TURNS_DEG = np.arange(-6, 6.5, 1.0)
SCALES = np.arange(0.94, 1.061, 0.015)
# Spots further than this from every platelet don't steer the fit. It narrows round by round.
REACHES_PX = (24, 20, 16, 12, 12, 12)
MIN_MATCHES = 12


@dataclass(frozen=True)
class Affine:
    """z ↦ a·z + b·conj(z) + shift, which is any affine map of the plane."""

    a: complex
    b: complex
    shift: complex

    def __call__(self, places: Places) -> Places:
        return self.a * places + self.b * places.conj() + self.shift

    def inverse(self) -> "Affine":
        determinant = abs(self.a) ** 2 - abs(self.b) ** 2
        a, b = self.a.conjugate() / determinant, -self.b / determinant
        return Affine(a, b, -a * self.shift - b * self.shift.conjugate())


def matches_within(first: Places, second: Places, radius_px: float) -> int:
    """The most pairs that can be made one to one, each within the radius."""
    if not (len(first) and len(second)):
        return 0
    trees = [KDTree(np.column_stack([places.real, places.imag])) for places in (first, second)]
    near = trees[0].sparse_distance_matrix(trees[1], radius_px, output_type="coo_matrix")
    near.data[:] = 1
    return int(np.count_nonzero(maximum_bipartite_matching(near.tocsr()) >= 0))


def align(pairs: Sequence[Pair], *, scale: float, turn_deg: float) -> Affine:
    """From a rough scale and turn, mirrored or not, by alternately assigning and fitting."""
    affine = _rough(pairs, scale * np.exp(1j * np.radians(turn_deg)))
    for reach_px in REACHES_PX:
        assigned = [_assigned(spots, platelets, affine, reach_px) for spots, platelets in pairs]
        spots, platelets = (np.concatenate(side) for side in zip(*assigned, strict=True))
        if len(spots) < MIN_MATCHES:
            raise _unaligned()
        terms = np.column_stack([spots, spots.conj(), np.ones(len(spots))])
        affine = Affine(*np.linalg.lstsq(terms, platelets)[0].tolist())
    # Any two sets of points agree a little. Shifted far aside, these show by how much.
    aside = [
        sum(matches_within(affine(s) + shift, p, REACHES_PX[-1]) for s, p in pairs)
        for shift in (50, -50, 50j, -50j)
    ]
    if len(spots) < 1.5 * np.mean(aside) + 6 * np.sqrt(np.mean(aside) + 1):
        raise _unaligned()
    return affine


def _rough(pairs: Sequence[Pair], stated: complex) -> Affine:
    """Every spot votes for the shift to every platelet. The true shift gets a vote from each."""
    voters = []
    for spots, platelets in sorted(pairs, key=lambda pair: -len(pair[0]))[:VOTING_PAIRS]:
        if len(spots) and len(platelets):
            voters.append((spots, platelets))
    if not voters:
        raise _unaligned()
    middle = np.concatenate([spots for spots, _ in voters]).mean()
    voters = [(s[np.argsort(np.abs(s - middle))[:VOTING_SPOTS]], p) for s, p in voters]
    best_votes, best = 0, Affine(stated, 0, 0)
    for is_mirrored, turn_deg, scale in product((False, True), TURNS_DEG, SCALES):
        factor = stated * scale * np.exp(1j * np.radians(turn_deg))
        linear = Affine(0, factor, 0) if is_mirrored else Affine(factor, 0, 0)
        shifts = np.concatenate([np.subtract.outer(p, linear(s)).ravel() for s, p in voters])
        x, y = (
            ((part - part.min()) / VOTE_BIN_PX).astype(int) for part in (shifts.real, shifts.imag)
        )
        bins = x * (y.max() + 1) + y
        votes = np.bincount(bins)
        if votes.max() > best_votes:
            best_votes = votes.max()
            best = Affine(linear.a, linear.b, shifts[bins == votes.argmax()].mean())
    return best


def _assigned(spots: Places, platelets: Places, affine: Affine, reach_px: float) -> Pair:
    distances = np.abs(np.subtract.outer(affine(spots), platelets))
    rows, columns = linear_sum_assignment(np.minimum(distances, reach_px))
    is_near = distances[rows, columns] < reach_px
    return spots[rows[is_near]], platelets[columns[is_near]]


def _unaligned() -> InputError:
    return InputError(
        "The fluorescence images cannot be aligned with the holograms. Check that files of one "
        "name show one field, and give the pixel size within 6% and the turn within 6°."
    )
