"""From findings and experts' labels to cells, each of which counts once."""

import cmath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from django.db.models import F

from backend.analysis.models import Finding
from backend.labels.current import CurrentLabel, labels_of_findings, without_twins
from backend.labels.models import PLACE, Verdict
from backend.reports.ground import CountedField, Ground
from hemolux.assays.interface import Assay
from hemolux.clinical.overlap import is_new
from hemolux.fields import UNSURE

# How far apart, as a share of its side, two fields may place the same cell.
_MATCHING_ERROR = 0.01
_GRAVITY: dict[str, int] = {Verdict.CONFIRMED: 2, Verdict.UNSURE: 1}

Labels = Mapping[UUID, list[CurrentLabel]]


class Cell(NamedTuple):
    """A finding that awaits a verdict, or what an expert says is there."""

    field: str
    class_name: str
    is_reviewed: bool
    x: float | None
    y: float | None
    width: float | None
    height: float | None
    finding: str | None
    score: float | None = None
    species: str = ""


@dataclass
class Count:
    """`plain` fields have no label or overlap, so their findings are counted unread."""

    cells: list[Cell] = field(default_factory=list)
    plain: list[CountedField] = field(default_factory=list)
    rejected: Counter[str] = field(default_factory=Counter)
    has_outside_cells: bool = False

    @property
    def confirmed(self) -> Counter[str]:
        return Counter(cell.class_name for cell in self.cells if cell.is_reviewed)

    @property
    def unreviewed(self) -> Counter[str]:
        counts = Counter(cell.class_name for cell in self.cells if not cell.is_reviewed)
        for each in self.plain:
            counts.update(each.analysis.class_counts)
        return counts

    def cells_of(self, classes: Collection[str]) -> list[Cell]:
        """Reviewed ones first, and then the likeliest."""
        cells = [cell for cell in self.cells if cell.class_name in classes]
        for id, findings in _findings(self.plain, class_name__in=classes).items():
            cells += [_unreviewed(id, finding) for finding in findings]
        return sorted(cells, key=lambda cell: (not cell.is_reviewed, -(cell.score or 0)))


def count_cells(ground: Ground, labels: Labels, assay: Assay) -> Count:
    """`labels` are those of experts alone."""
    if assay.reads_recordings:
        # A label with no place says what was loaded, and is no particle.
        labels = {id: [each for each in own if each.x is not None] for id, own in labels.items()}
    placed = _on_counted_ground(ground, labels)
    count = Count(plain=[each for each in ground.counted if not (each.overlaps or placed[each.id])])
    detailed = [each for each in ground.counted if each.overlaps or placed[each.id]]
    findings = _findings(detailed)
    for each in detailed:
        own = findings[each.id]
        new = is_new(list(each.overlaps.values()), [row.x for row in own], [row.y for row in own])
        own = [finding for finding, keep in zip(own, new, strict=True) if keep]
        for finding, label in zip(own, labels_of_findings(own, placed[each.id]), strict=True):
            if label is None:
                count.cells.append(_unreviewed(each.id, finding))
            elif (label.verdict, label.class_name) != (Verdict.CONFIRMED, finding.class_name):
                count.rejected[finding.class_name] += 1
        count.cells += _reviewed(each.id, placed[each.id], assay)

    if assay.is_quantitative:
        return count

    def are_signs(cells: Iterable[Cell]) -> list[Cell]:
        harmless = (*assay.healthy_classes, UNSURE)
        return [cell for cell in cells if cell.is_reviewed and cell.class_name not in harmless]

    # A field that does not count must not raise the density, but nor may it hide a parasite.
    if not {cell.class_name for cell in are_signs(count.cells)} & {*assay.classes, *assay.stages}:
        outside = [cell for id, *_ in ground.left_out for cell in _reviewed(id, placed[id], assay)]
        count.cells += are_signs(outside)
        count.has_outside_cells = bool(are_signs(outside))
    return count


def _findings(fields: Sequence[CountedField], **filters: Any) -> dict[UUID, list[Any]]:
    field_ids = {each.analysis.id: each.id for each in fields}
    rows = Finding.objects.filter(
        analysis__in=field_ids, score__gte=F("analysis__model__threshold"), **filters
    ).order_by("-score", "id")
    found = defaultdict(list)
    for row in rows.values_list("id", "analysis", "class_name", "score", *PLACE, named=True):
        found[field_ids[row.analysis]].append(row)
    return found


def _unreviewed(field_id: UUID, row: Any) -> Cell:
    place = (row.x, row.y, row.width, row.height)
    return Cell(str(field_id), row.class_name, False, *place, str(row.id), row.score)


def _reviewed(field_id: UUID, labels: Sequence[CurrentLabel], assay: Assay) -> Iterator[Cell]:
    for label in without_twins(labels, assay):
        if label.verdict in (Verdict.CONFIRMED, Verdict.UNSURE):
            is_sure = label.verdict == Verdict.CONFIRMED
            yield Cell(
                str(field_id),
                assay.tallied_class(label.class_name, label.stage) if is_sure else UNSURE,
                True,
                *(label.x, label.y, label.width, label.height),
                str(label.finding) if label.finding else None,
                species=label.species if is_sure else "",
            )


def _on_counted_ground(ground: Ground, labels: Labels) -> Labels:
    """Move each label on shared ground to the field that keeps that ground."""
    placed = defaultdict(list, {id: list(own) for id, own in labels.items()})
    for each in reversed(ground.analysed):
        for other, overlap in each.overlaps.items():
            staying, moved = [], []
            for label in placed[each.id]:
                if label.x is None or label.y is None or not overlap.covers(label.x, label.y):
                    staying.append(label)
                    continue
                there = complex(label.x, label.y) * cmath.rect(1, overlap.turn_rad)
                x, y = there.real + overlap.shift_x, there.imag + overlap.shift_y
                moved.append(label._replace(x=x, y=y))
            placed[each.id] = staying
            placed[other] = _merged(placed[other], moved, _MATCHING_ERROR * each.longest_px)
    return placed


def _merged(
    own: list[CurrentLabel], moved: list[CurrentLabel], radius_px: float
) -> list[CurrentLabel]:
    """A cell that was judged in both fields keeps one label, and the graver verdict prevails."""
    merged = list(own)
    places = np.array([(label.x, label.y) for label in own], float).reshape(-1, 2)
    classes = np.array([label.class_name for label in own], object)
    for label in moved:
        distances = np.nan_to_num(np.hypot(*(places - (label.x, label.y)).T), nan=np.inf)
        distances[classes != label.class_name] = np.inf  # A parasite may lie beside a white cell.
        if not own or distances.min() > radius_px:
            merged.append(label)
            continue
        nearest = int(distances.argmin())
        places[nearest] = np.nan
        merged[nearest] = max(
            merged[nearest], label, key=lambda each: _GRAVITY.get(each.verdict, 0)
        )
    return merged
