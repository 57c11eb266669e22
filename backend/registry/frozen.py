"""Reading a frozen dataset for the library, and knowing what a model has already seen."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from backend.registry.freezing import is_positive, signs_of
from backend.registry.models import Dataset, DatasetField, Model, Split, Training
from backend.registry.splitting import linked_groups
from backend.slides.captures import open_capture
from backend.slides.models import Field
from hemolux.assays import get_assay
from hemolux.errors import TrainingError
from hemolux.fields import Label, LabelledField
from hemolux.learning.audit import AuditedSlide
from hemolux.optics.capture import Capture

LEARNED_FROM = (Split.TRAIN, Split.VALIDATION)


def entries_of(dataset: Dataset, splits: Collection[Split] = tuple(Split)) -> list[DatasetField]:
    entries = dataset.entries.filter(split__in=splits).select_related("field__session__slide")
    return list(entries.defer("field__fingerprint").order_by("id"))


def labelled_fields(
    entries: Sequence[DatasetField], *, named_for_site: UUID | None = None
) -> list[LabelledField]:
    """An error names its field, so only the fields of the site that reads it get their names."""
    labelled = []
    for entry in entries:
        field, slide = entry.field, entry.field.session.slide
        is_ours = slide.site_id == named_for_site
        name = f"{slide.accession_number}/{field.name}" if is_ours else f"field {field.id}"
        split: Any = None if entry.split == Split.TEST else entry.split
        labels = tuple(Label(*label) for label in entry.labels)
        opener = partial(_open, field, name)
        labelled.append(LabelledField(name, opener, labels, entry.specimen, split, entry.measured))
    return labelled


def regrouped_fields(entries: Sequence[DatasetField], *, site_id: UUID) -> list[LabelledField]:
    """For work that makes its own split: what must stay together counts as one slide."""
    return [
        replace(field, slide=f"group {number}", split=None)
        for number, group in enumerate(linked_groups(entries), 1)
        for field in labelled_fields(group, named_for_site=site_id)
    ]


def audited_slides(dataset: Dataset) -> list[AuditedSlide]:
    """All splits, since a confound among the test slides flatters the scores."""
    signs = signs_of(get_assay(dataset.assay), dataset.classes)
    by_specimen = defaultdict(list)
    for entry in entries_of(dataset):
        by_specimen[entry.specimen].append(entry)
    return [
        AuditedSlide(
            "positive" if any(is_positive(entry, signs) for entry in own) else "negative",
            own[0].day,
            str(own[0].site_id),
            str(own[0].microscope_id or "") or None,
            [field.open for field in labelled_fields(own)],
        )
        for own in by_specimen.values()
    ]


def lineage(model: Model) -> list[Training]:
    """The runs on this server that made a model and those it started from, the newest first."""
    runs = Training.objects.defer("losses", "pattern").order_by("job__finished_at")
    found: list[Training] = []
    model_id: UUID | None = model.id
    # Calibrating again may give an earlier model back, so a run can turn up twice.
    while model_id and (run := runs.filter(model=model_id).first()) and run not in found:
        found.append(run)
        model_id = run.start_from_id
    return found


def unseen(
    entries: Sequence[DatasetField],
    models: Sequence[Model],
    *,
    seen_in: Collection[Split] = LEARNED_FROM,
) -> list[DatasetField]:
    """Those that share no slide, patient or picture with what any of the models came from.

    A whole group goes if one field does: its patient code may have been given only since.
    """
    learned = DatasetField.objects.filter(dataset__in=_datasets_behind(models), split__in=seen_in)
    seen = {link for links in learned.values_list("links", flat=True).iterator() for link in links}
    fresh = {
        entry.id
        for group in linked_groups(entries)
        if all(seen.isdisjoint(entry.links) for entry in group)
        for entry in group
    }
    return [entry for entry in entries if entry.id in fresh]


def entries_to_learn(dataset: Dataset, start: Model | None) -> list[DatasetField]:
    """Validation slides that `start` was trained on would flatter the threshold and calibration.

    In this run they are training slides.
    """
    entries = entries_of(dataset, LEARNED_FROM)
    if not start:
        return entries
    fresh = {entry.id for entry in unseen(entries, [start], seen_in=[Split.TRAIN])}
    for entry in entries:
        if entry.id not in fresh:
            entry.split = Split.TRAIN
    signs = signs_of(get_assay(dataset.assay), dataset.classes)
    if not any(it.split == Split.VALIDATION and is_positive(it, signs) for it in entries):
        raise TrainingError(
            f"{start.name} was trained on every positive validation slide of this dataset, so "
            "none is left to choose a threshold on. Freeze a dataset with newer slides."
        )
    return entries


def _datasets_behind(models: Sequence[Model]) -> QuerySet[Dataset]:
    """Cards count too, since a model may have been tuned elsewhere and brought back."""
    known: set[Model] = set()
    generation = set(models)
    while generation:
        known |= generation
        by_run = Q(id__in=Training.objects.filter(model__in=generation).values("start_from"))
        by_card = Q(sha256__in=[model.card["started_from"] for model in generation])
        generation = set(Model.objects.filter(by_run | by_card)) - known
    by_run = Q(id__in=Training.objects.filter(model__in=known).values("dataset"))
    by_card = Q(sha256__in=[model.card["dataset_sha256"] for model in known])
    return Dataset.objects.filter(by_run | by_card)


def _open(field: Field, name: str) -> Capture:
    return replace(open_capture(field), name=name)
