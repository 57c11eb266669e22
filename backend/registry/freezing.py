"""Turning a selection into a dataset that no later edit can change."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass
from typing import Any
from uuid import UUID

from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction

from backend.accounts.models import User
from backend.labels.current import current_labels, training_labels
from backend.registry.models import Dataset, DatasetField, Split
from backend.registry.selection import Criteria, Selection
from backend.registry.splitting import assign_splits
from backend.slides.models import Field
from backend.slides.tiles import description_of
from hemolux.assays import get_assay
from hemolux.assays.interface import Assay
from hemolux.errors import TrainingError
from hemolux.fields import Label


@dataclass(frozen=True)
class Draft:
    """A dataset and its fields, not yet saved."""

    dataset: Dataset
    entries: list[DatasetField]


def draft(selection: Selection, criteria: Criteria) -> Draft:
    """Refuses what is plain without reading a pixel. The assay judges the rest."""
    assay, classes = get_assay(criteria.assay), selection.classes
    if not set(classes) - set(assay.healthy_classes):
        held = f"only one class, {classes[0]}" if len(classes) == 1 else "no sign of disease"
        raise TrainingError(f"The labels have {held}. Training needs examples of what to find.")
    if not selection.fields:
        raise TrainingError(f"No chosen field is fully labelled for all of {', '.join(classes)}.")

    labels, originals = current_labels(selection.matching), _checksums(selection)
    entries = [
        _entry(field, training_labels(labels[field.id], assay, classes), originals[field.id])
        for field in selection.fields
    ]
    signs = signs_of(assay, classes)
    assign_splits(entries, criteria, lambda entry: is_positive(entry, signs))
    content = [
        _content_digest(field, entry, originals[field.id])
        for field, entry in zip(selection.fields, entries, strict=True)
    ]
    dataset = Dataset(
        assay=assay.name,
        classes=classes,
        sha256=_digest(assay.name, classes, sorted(content)),
        criteria=json.loads(_as_json(asdict(criteria))),
        light=selection.light,
        objective_na=description_of(selection.fields[0])["optics"]["objective_na"],
        simulated=any(field.session.slide.simulated for field in selection.fields),
        balance=[_balance(split, entries, signs) for split in Split],
    )
    return Draft(dataset, entries)


@transaction.atomic
def freeze(drafted: Draft, *, title: str, user: User) -> Dataset:
    dataset = drafted.dataset
    dataset.title, dataset.created_by = title, user
    dataset.save()
    for entry in drafted.entries:
        entry.dataset = dataset
    DatasetField.objects.bulk_create(drafted.entries)
    return dataset


def signs_of(assay: Assay, classes: Sequence[str]) -> set[str]:
    return set(classes) - set(assay.healthy_classes)


def is_positive(entry: DatasetField, signs: set[str]) -> bool:
    return any(class_name in signs for class_name, *_ in entry.labels)


def _entry(field: Field, labels: Sequence[Label], originals: list[str]) -> DatasetField:
    session, slide = field.session, field.session.slide
    # One upload may hold many slides, which the `slide` column of its labels.csv tells apart.
    names = [
        ("patient", slide.patient_code),
        ("slide", field.source_slide or slide.accession_number),
    ]
    links = [f"{_tag(kind, name.casefold())}@{slide.site_id}" for kind, name in names if name]
    return DatasetField(
        field_id=field.id,
        labels=[astuple(label) for label in labels],
        measured=slide.measured,
        specimen=_tag(slide.id, field.source_slide),
        links=[*links, _tag(originals)],
        day=session.created_at.date(),
        site_id=slide.site_id,
        microscope_id=session.microscope_id,
    )


def _checksums(selection: Selection) -> dict[UUID, list[str]]:
    """Of each field's originals. They stand for its pixels, so that freezing reads none."""
    checksums = defaultdict(list)
    pairs = Field.files.through.objects.filter(field__in=selection.matching)
    for field_id, sha256 in pairs.values_list("field", "file__sha256").order_by("file__sha256"):
        checksums[field_id].append(sha256)
    return checksums


def _content_digest(field: Field, entry: DatasetField, originals: list[str]) -> str:
    pixels = originals, field.declared, description_of(field)["optics"], field.calibration_id
    return _digest(pixels, sorted(entry.labels, key=str), entry.measured, entry.split)


def _balance(split: str, entries: Sequence[DatasetField], signs: set[str]) -> dict[str, Any]:
    own = [entry for entry in entries if entry.split == split]
    return {
        "split": split,
        "field_count": len(own),
        "slide_count": len({entry.specimen for entry in own}),
        "positive_slide_count": len({entry.specimen for entry in own if is_positive(entry, signs)}),
        "label_counts": Counter(label[0] for entry in own for label in entry.labels),
    }


def _tag(*parts: Any) -> str:
    return _digest(*parts)[:20]


def _digest(*parts: Any) -> str:
    return hashlib.sha256(_as_json(parts).encode()).hexdigest()


def _as_json(value: Any) -> str:
    return json.dumps(value, cls=DjangoJSONEncoder, sort_keys=True)
