"""Drawing cells or slides at random, so that a reader cannot guess how many are positive."""

import random
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q, QuerySet

from backend.accounts.access import require_role
from backend.accounts.models import Role, Site, User
from backend.analysis.models import Analysis, FieldState, Finding
from backend.labels.current import CONFIRMED, CurrentLabel, current_labels, labels_of_findings
from backend.labels.models import PLACE, Completion, Label, Verdict
from backend.labels.versions import standing
from backend.pictures.crops import crop_size_px
from backend.reviews.models import NEGATIVE, POSITIVE, Item, Sample, Subject
from backend.slides.models import Field, Slide
from hemolux.assays import get_assay
from hemolux.assays.interface import Assay
from hemolux.errors import InputError
from hemolux.fields import UNSURE

# A plain random sample of a thin film would be healthy cells alone.
POSITIVE_SHARES = (0.3, 0.7)

_random = random.SystemRandom()
Drawn = TypeVar("Drawn")


def signs_of(assay: Assay) -> dict[str, str]:
    """The category of each class that the assay looks for. A stage counts as its class."""
    signs = [name for name in assay.classes if name not in assay.healthy_classes] or assay.classes
    return {name: signs[0] if name in assay.stages else name for name in signs}


def answer_of(label: CurrentLabel | Label, signs: Mapping[str, str]) -> str:
    if label.verdict == Verdict.CONFIRMED:
        return signs.get(label.class_name, NEGATIVE)
    return UNSURE if label.verdict == Verdict.UNSURE else NEGATIVE


def draw_slides(
    *, site: Site, assay: str, size: int, calls: Mapping[UUID, str], user: User
) -> Sample:
    """From the slides whose signed call, positive or negative, is in `calls`."""
    require_role(user, Role.EXPERT, site.id)
    with_pixels = set(_fields(site, assay).values_list("session__slide", flat=True).distinct())
    positive, negative = (
        [id for id, call in calls.items() if call == wanted and id in with_pixels]
        for wanted in (POSITIVE, NEGATIVE)
    )
    items = [Item(slide_id=id, first_answer=calls[id]) for id in _mix(positive, negative, size)]
    if not items:
        raise InputError(f"{site.name} has no signed {assay} slides to re-check.")
    sample = Sample(site=site, assay=assay, subject=Subject.SLIDES, created_by=user)
    return _save(sample, [POSITIVE, NEGATIVE], items)


def draw_cells(
    *, site: Site, assay: str, size: int, user: User, slide: Slide | None = None
) -> Sample:
    """From findings, the doubtful ones too, and from labels, which hold what a model missed."""
    require_role(user, Role.EXPERT, site.id)
    fields = _fields(site, assay)
    if slide:
        fields = fields.filter(session__slide=slide)
    signs = signs_of(get_assay(assay))
    findings = Finding.objects.filter(analysis__field__in=fields, analysis__is_current=True)
    labels = standing(Label.objects.filter(field__in=fields)).exclude(x=None)
    is_sign = Q(class_name__in=signs)
    drawn: dict[UUID, set[UUID]] = defaultdict(set)
    for rows, path, is_positive in (
        (findings, "analysis__field", is_sign & Q(score__gte=F("analysis__model__threshold"))),
        (labels, "field", is_sign & CONFIRMED),
    ):
        for stratum in (rows.filter(is_positive), rows.exclude(is_positive)):
            for id, field_id in stratum.order_by("?").values_list("id", path)[:size]:
                drawn[field_id].add(id)
    cells = _cells(drawn, signs)
    positive: list[tuple[Item, int]] = []
    negative: list[tuple[Item, int]] = []
    for item, crop_px in cells:
        is_positive_cell = {item.model_answer, item.first_answer} & set(signs)
        (positive if is_positive_cell else negative).append((item, crop_px))
    chosen = _mix(positive, negative, size)
    if not chosen:
        raise InputError(f"There are no {assay} findings or labels here to draw from.")
    sample = Sample(site=site, assay=assay, subject=Subject.CELLS, created_by=user)
    sample.crop_px = statistics.median_high(crop_px for _, crop_px in chosen)
    return _save(sample, [*dict.fromkeys(signs.values()), NEGATIVE], [item for item, _ in chosen])


def _fields(site: Site, assay: str) -> QuerySet[Field]:
    slides = Slide.objects.filter(site=site, assay=assay, withdrawn_at=None)
    return Field.objects.filter(session__slide__in=slides).exclude(stored_at=None)


def _cells(drawn: Mapping[UUID, set[UUID]], signs: Mapping[str, str]) -> list[tuple[Item, int]]:
    """An item and a crop's side for each drawn id. A finding and its label are one cell."""
    labels = current_labels(list(drawn))
    analyses = Analysis.objects.filter(field__in=list(drawn), is_current=True)
    thresholds = dict(
        analyses.filter(outcome=FieldState.ANALYSED).values_list("field", "model__threshold")
    )
    findings: dict[UUID, list[Any]] = defaultdict(list)
    for row in Finding.objects.filter(analysis__in=analyses).values_list(
        "id", "analysis__field", "class_name", "score", *PLACE, named=True
    ):
        findings[row.analysis__field].append(row)
    completions = Completion.objects.filter(field__in=list(drawn), class_name__in=signs)
    fully_labelled = set(completions.values_list("field", flat=True))
    cells = []
    for field_id, slide_id in Field.objects.filter(id__in=drawn).values_list(
        "id", "session__slide"
    ):
        own = findings[field_id]
        pairs = list(zip(own, labels_of_findings(own, labels[field_id]), strict=True))
        matched = {label.id for _, label in pairs if label}
        pairs += [(None, label) for label in labels[field_id] if label.id not in matched]
        for finding, label in pairs:
            if not drawn[field_id] & {each.id for each in (finding, label) if each}:
                continue
            place: Any = finding or label
            item = Item(slide_id=slide_id, field_id=field_id, x=place.x, y=place.y)
            if field_id in thresholds:
                is_counted = finding and finding.score >= thresholds[field_id]
                item.model_answer = (
                    signs.get(finding.class_name, NEGATIVE) if is_counted else NEGATIVE
                )
            if finding:
                item.finding = finding.id
            if label:
                item.first_answer, item.label_version = answer_of(label, signs), label.version
            elif field_id in fully_labelled:
                item.first_answer = NEGATIVE
            cells.append((item, crop_size_px(place.width, place.height)))
    return cells


def _mix(positive: Sequence[Drawn], negative: Sequence[Drawn], size: int) -> list[Drawn]:
    """Where one kind runs short, the other makes up the size."""
    wanted = round(size * _random.uniform(*POSITIVE_SHARES))
    count = min(max(wanted, size - len(negative)), len(positive))
    return _random.sample(positive, count) + _random.sample(
        negative, min(size - count, len(negative))
    )


@transaction.atomic
def _save(sample: Sample, categories: list[str], items: list[Item]) -> Sample:
    sample.categories = categories
    sample.save()
    for item in items:
        item.sample = sample
    Item.objects.bulk_create(items)
    return sample
