"""Splitting a dataset so that no slide, patient or picture lies on two sides."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence

from backend.registry.models import DatasetField, Split
from backend.registry.selection import Criteria
from hemolux.errors import TrainingError

Group = list[DatasetField]


def assign_splits(
    entries: Sequence[DatasetField], criteria: Criteria, is_positive: Callable[[DatasetField], bool]
) -> None:
    """Positive and negative groups are shared out apart, so that every split has positives.

    A group's turn comes from its own name. As data grow, test slides therefore stay test slides,
    and the next model can be compared with this one on slides that neither has seen.
    """
    held_out: Group = []
    positive: list[Group] = []
    negative: list[Group] = []
    for group in sorted(linked_groups(entries), key=lambda group: _turn(group, criteria.seed)):
        microscopes = {entry.microscope_id for entry in group} - {None}
        if criteria.held_out_microscope in microscopes:
            held_out += group
        else:
            (positive if any(map(is_positive, group)) else negative).append(group)
    if criteria.held_out_microscope and not held_out:
        raise TrainingError("None of the chosen fields is from the microscope to hold out.")
    _assign([held_out], Split.TEST)

    needed = 2 if any(map(is_positive, held_out)) else 3
    if len(positive) < needed:
        others = " of the other microscopes" if held_out else ""
        raise TrainingError(
            f"Too few slides to split: signs of disease are labelled in {len(positive)}{others}, "
            f"and {needed} are needed, since training, validation and test each need their own. "
            "Slides that share a patient code, an accession number or a picture count as one."
        )
    for groups in (positive, negative):
        tests = _count(criteria.test_share, len(groups), if_at_least=3)
        validations = _count(criteria.validation_share, len(groups), if_at_least=2)
        _assign(groups, Split.TRAIN)
        _assign(groups[:tests], Split.TEST)
        _assign(groups[tests : tests + validations], Split.VALIDATION)


def linked_groups(entries: Sequence[DatasetField]) -> list[Group]:
    """Fields that share a link, directly or through other fields."""
    from scipy.cluster.hierarchy import DisjointSet

    links = DisjointSet(link for entry in entries for link in entry.links)
    for entry in entries:
        for link in entry.links[1:]:
            links.merge(entry.links[0], link)
    groups = defaultdict(list)
    for entry in entries:
        groups[links[entry.links[0]]].append(entry)
    return list(groups.values())


def _turn(group: Group, seed: int) -> bytes:
    """Without the site's id, so that the same slides split the same way on any server."""
    name = min(entry.links[0] for entry in group).partition("@")[0]
    return hashlib.sha256(f"{seed} {name}".encode()).digest()


def _count(share: float, groups: int, *, if_at_least: int) -> int:
    return max(round(share * groups), 1) if groups >= if_at_least else 0


def _assign(groups: Sequence[Group], split: Split) -> None:
    for group in groups:
        for entry in group:
            entry.split = split
