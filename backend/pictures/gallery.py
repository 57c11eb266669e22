"""A slide's findings with their verdicts, and the labels that the model missed."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import F, Q, QuerySet, TextChoices

from backend.analysis.models import Finding
from backend.labels.current import CurrentLabel, current_labels, labels_of_findings
from backend.labels.models import PLACE, Verdict
from backend.slides.models import Field


class Standing(TextChoices):
    UNREVIEWED = "unreviewed"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    UNSURE = "unsure"
    ADDED = "added"


class Cell(NamedTuple):
    """A finding, a label or both. `finding` is a named row that also has its model's threshold."""

    field: UUID
    finding: Any
    label: CurrentLabel | None
    standing: Standing


def cells_of(
    fields: QuerySet[Field],
    *,
    classes: Collection[str],
    healthy_classes: Collection[str],
    min_score: float | None,
) -> Iterator[Cell]:
    """With no `classes`, all that are not healthy. With no `min_score`, each model's threshold.

    What a person has confirmed or doubts is there whatever its score.
    """

    def is_wanted(class_name: str) -> bool:
        return class_name in classes if classes else class_name not in healthy_classes

    labels = current_labels(fields)
    of_class = Q(class_name__in=classes) if classes else ~Q(class_name__in=healthy_classes)
    scores = Q(score__gte=F("threshold") if min_score is None else min_score)
    rows = (
        Finding.objects.filter(analysis__field__in=fields, analysis__is_current=True)
        .annotate(field=F("analysis__field"), threshold=F("analysis__model__threshold"))
        # A label speaks for its nearest finding, so in a labelled field all of them compete.
        .filter((of_class & scores) | Q(field__in=list(labels)))
        .values_list("id", "field", "class_name", *PLACE, "score", "threshold", named=True)
    )
    findings: dict[UUID, list[Any]] = defaultdict(list)
    for row in rows:
        findings[row.field].append(row)
    for field_id in fields.values_list("id", flat=True):
        matched = labels_of_findings(findings[field_id], labels[field_id])
        for finding, label in zip(findings[field_id], matched, strict=True):
            lowest = finding.threshold if min_score is None else min_score
            if (is_wanted(finding.class_name) and finding.score >= lowest) or (
                label and _is_object(label) and is_wanted(label.class_name)
            ):
                yield Cell(field_id, finding, label, _standing(finding, label, healthy_classes))
        spoken = set(matched)
        for label in labels[field_id]:
            if label not in spoken and _is_object(label) and is_wanted(label.class_name):
                yield Cell(field_id, None, label, _standing(None, label, healthy_classes))


def by_score(cell: Cell) -> tuple[float, str]:
    return (-cell.finding.score, str(cell.finding.id)) if cell.finding else (1, "")


def by_doubt(cell: Cell) -> tuple[float, str]:
    """The model doubts most where its score is nearest to its threshold."""
    finding = cell.finding
    return (abs(finding.score - finding.threshold), str(finding.id)) if finding else (1, "")


def _is_object(label: CurrentLabel) -> bool:
    return label.verdict in (Verdict.CONFIRMED, Verdict.UNSURE)


def _standing(finding: Any, label: CurrentLabel | None, healthy: Collection[str]) -> Standing:
    if label is None or not label.is_verdict:
        return Standing.UNREVIEWED
    if label.verdict == Verdict.UNSURE:
        return Standing.UNSURE
    if label.verdict != Verdict.CONFIRMED:
        return Standing.REJECTED
    if finding is None:
        return Standing.ADDED
    # Naming another stage accepts an infected cell. One that the model called healthy, it missed.
    if (label.class_name in healthy) == (finding.class_name in healthy):
        return Standing.ACCEPTED
    return Standing.ADDED if finding.class_name in healthy else Standing.REJECTED
