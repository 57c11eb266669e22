"""What the labels say now: the one reading that reports, datasets, reviews and exports share."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Protocol
from uuid import UUID

import numpy as np
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast, Concat
from scipy.spatial import KDTree

from backend.labels.models import Label, LabelSource, Verdict
from backend.labels.versions import standing
from backend.slides.models import Field
from hemolux import fields as library
from hemolux.assays.interface import Assay

# Among the standing labels, those that are objects of their class.
CONFIRMED = Q(verdict=Verdict.CONFIRMED, in_conflict=False)
# A file may hold a model's findings or a simulator's truth, whoever sent it.
EXPERTS_VERDICT = Q(by_expert=True) & (Q(source=LabelSource.DRAWN) | Q(in_conflict=True))
# How far apart two people may place one object: a share of its box, or pixels for a point.
_TWIN_SHARE, _TWIN_PX = 0.25, 6
_MOST_TWINS = 4


class CurrentLabel(NamedTuple):
    """`version` names a row that never changes. An open conflict reads as unsure."""

    id: UUID
    version: UUID
    class_name: str
    verdict: str
    species: str
    stage: str
    x: float | None
    y: float | None
    width: float | None
    height: float | None
    finding: UUID | None
    in_conflict: bool
    by_expert: bool
    # Alike for the labels that one person made in one way, such as by drawing.
    origin: str = ""
    is_verdict: bool = True


class Found(Protocol):
    @property
    def id(self) -> UUID: ...
    @property
    def class_name(self) -> str: ...
    @property
    def x(self) -> float: ...
    @property
    def y(self) -> float: ...
    @property
    def width(self) -> float: ...
    @property
    def height(self) -> float: ...


def current_labels(
    fields: QuerySet[Field] | Iterable[UUID], *only: Q
) -> dict[UUID, list[CurrentLabel]]:
    """By field, oldest first. A field with no labels gives an empty list."""
    rows = standing(Label.objects.filter(*only, field__in=fields)).order_by("row")
    origin = Concat(Cast("author", TextField()), "source", output_field=TextField())
    rows = rows.annotate(origin=origin, is_verdict=EXPERTS_VERDICT)
    labels = defaultdict(list)
    for field_id, *values in rows.values_list("field", *CurrentLabel._fields).iterator():
        label = CurrentLabel(*values)
        labels[field_id].append(
            label._replace(verdict=Verdict.UNSURE) if label.in_conflict else label
        )
    return labels


def without_twins(labels: Sequence[CurrentLabel], assay: Assay) -> Sequence[CurrentLabel]:
    """One field's labels, with one for each object that was confirmed more than once.

    Two people may draw the same parasite, or a file may bring one whose finding was accepted.
    What one person placed side by side, in one way, is separate objects however near.
    """
    objects = [each for each in labels if each.verdict == Verdict.CONFIRMED and each.x is not None]
    objects.sort(key=lambda label: not (label.species or label.stage))
    ways = [(label.origin, label.finding is None) for label in objects]
    if len(set(ways)) < 2:
        return labels
    places = np.array([(label.x, label.y) for label in objects])
    sides = np.array([max(label.width or 0, label.height or 0) for label in objects])
    distances, nearest = KDTree(places).query(places, min(_MOST_TWINS, len(objects)))
    larger = np.maximum(sides[:, None], sides[nearest])
    is_near = distances <= np.where(larger, _TWIN_SHARE * larger, _TWIN_PX)
    rows, columns = np.nonzero(is_near & (nearest != np.arange(len(objects))[:, None]))
    joined: dict[int, set[tuple[str, bool]]] = {}
    twins: set[int] = set()
    pairs = zip(distances[rows, columns], rows, nearest[rows, columns], strict=True)
    for _, *pair in sorted(pairs):
        kept, twin = sorted(map(int, pair))
        names = {objects[kept].class_name, objects[twin].class_name}
        is_stage = names & set(assay.stages) and not names & set(assay.healthy_classes)
        own, other = (joined.setdefault(each, {ways[each]}) for each in (kept, twin))
        if (len(names) == 1 or is_stage) and twins.isdisjoint(pair) and own.isdisjoint(other):
            own |= other
            twins.add(twin)
    ids = {objects[twin].id for twin in twins}
    return [label for label in labels if label.id not in ids]


def training_labels(
    labels: Sequence[CurrentLabel], assay: Assay, classes: Collection[str]
) -> tuple[library.Label, ...]:
    """For learning `classes`. Artefacts and rejected findings are background."""
    kept = []
    for label in without_twins(labels, assay):
        name = label.class_name
        is_confirmed = label.verdict == Verdict.CONFIRMED
        if label.verdict in (Verdict.REJECTED, Verdict.ARTEFACT) or (
            is_confirmed and name in assay.healthy_classes and name not in classes
        ):
            continue
        # What may be a sign of disease, and is not being learned, must not be learned as healthy.
        name = name if is_confirmed and name in classes else library.UNSURE
        kept.append(library.Label(name, label.x, label.y, label.width, label.height))
    return tuple(kept)


def labels_of_findings(
    findings: Sequence[Found], labels: Sequence[CurrentLabel]
) -> list[CurrentLabel | None]:
    """The label that speaks for each finding of one field, if any. None speaks for two.

    That is the verdict given on the finding itself, or else the nearest label in its place, so
    that verdicts outlive the analysis that they were given on.
    """
    if len(findings) == len(labels) == 1 and labels[0].x is None:
        return [labels[0]]
    by_finding = {label.finding: label for label in labels}
    matched = [by_finding.get(finding.id) for finding in findings]
    taken = {label.id for label in matched if label}
    free = [label for label in labels if label.id not in taken and label.x is not None]
    if not free or not findings:
        return matched
    places = np.array([(label.x, label.y) for label in free])
    nearby = KDTree(places).query_ball_point(
        [(finding.x, finding.y) for finding in findings],
        [max(finding.width, finding.height) / 2 for finding in findings],
    )
    pairs = []
    for index, (finding, candidates) in enumerate(zip(findings, nearby, strict=True)):
        for candidate in candidates:
            label = free[candidate]
            distance = float(np.hypot(*(places[candidate] - (finding.x, finding.y))))
            differs = label.class_name != finding.class_name
            # "This is no white cell" does not say that it is no parasite.
            if distance <= _reach(label) and not (differs and label.verdict == Verdict.REJECTED):
                pairs.append((differs, distance, index, candidate))
    for _, _, index, candidate in sorted(pairs):
        if not matched[index] and free[candidate].id not in taken:
            matched[index] = free[candidate]
            taken.add(free[candidate].id)
    return matched


def _reach(label: CurrentLabel) -> float:
    return max(label.width, label.height) / 2 if label.width and label.height else np.inf
