"""Which fields a model may be trained on, and what rules training out before it starts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from uuid import UUID

from django.db.models import Count, QuerySet

from backend.labels.models import Completion, Label
from backend.labels.versions import standing
from backend.slides.models import Field, Slide
from hemolux import fields as library
from hemolux.assays.interface import Assay
from hemolux.detect.imaging import describe_frames
from hemolux.errors import InputError, TrainingError
from hemolux.formats.ome_zarr import open_stored
from hemolux.learning.splits import split_by_slide
from hemolux.optics.capture import Capture


@dataclass(frozen=True)
class Selection:
    """`fields` are fully labelled for `classes`. Any other could pass an object off as nothing."""

    assay: Assay
    classes: list[str]
    fields: QuerySet[Field]
    # Of all the stored fields of the chosen slides.
    label_counts: dict[str, int]
    left_out_count: int


def select(assay: Assay, slides: Sequence[Slide], classes: Collection[str] | None) -> Selection:
    """With no `classes`, all of the assay's that are labelled on the slides."""
    if other := next((slide for slide in slides if slide.assay != assay.name), None):
        raise InputError(f"{other.accession_number} is a {other.assay} slide, not {assay.name}.")
    if unknown := sorted(set(classes or ()) - set(assay.classes)):
        raise InputError(f"The {assay.name} assay has no class {unknown[0]!r}.")
    stored = Field.objects.filter(session__slide__in=slides).exclude(stored_at=None)
    labels = standing(Label.objects.filter(field__in=stored))
    counts = Counter(labels.values_list("class_name", flat=True).iterator())
    label_counts = {name: counts[name] for name in assay.classes if counts[name]}
    needed = [name for name in label_counts if classes is None or name in classes]
    complete = (
        Completion.objects.filter(field__in=stored, class_name__in=needed)
        .values("field")
        .annotate(classes=Count("id"))
        .filter(classes=len(needed))
    )
    fields = Field.objects.filter(id__in=complete.values("field"))
    return Selection(assay, needed, fields, label_counts, stored.count() - fields.count())


def labelled_fields(
    fields: QuerySet[Field], assay: Assay, classes: Collection[str], *, site_id: UUID
) -> list[library.LabelledField]:
    """Everyone at `site_id` may read an error, so another site's field is named by its id."""
    labels = defaultdict(list)
    for label in standing(Label.objects.filter(field__in=fields)).order_by("row").iterator():
        name = label.class_name
        if name not in classes and name in assay.healthy_classes:
            continue
        if name not in classes and name in assay.classes:
            # A sign of disease that is not being learned must not be learned as healthy.
            name = library.UNSURE
        place = (label.x, label.y, label.width, label.height)
        labels[label.field_id].append(library.Label(name, *place))

    labelled = []
    for field in fields.select_related("session__slide").order_by(
        "session__created_at", "position"
    ):
        slide = field.session.slide
        is_ours = slide.site_id == site_id
        name = f"{slide.accession_number}/{field.name}" if is_ours else f"field {field.id}"
        group = field.source_slide or str(slide.id)
        opener = partial(_open, field, name)
        labelled.append(library.LabelledField(name, opener, tuple(labels[field.id]), group))
    return labelled


def require_trainable(selection: Selection) -> None:
    """Refuse what is plain without reading a pixel. The assay judges the rest."""
    assay, classes = selection.assay, selection.classes
    signs = set(classes) - set(assay.healthy_classes)
    if not signs:
        held = f"only one class, {classes[0]}" if len(classes) == 1 else "no sign of disease"
        raise TrainingError(f"The labels have {held}. Training needs examples of what to find.")
    fields = list(selection.fields.select_related("session__slide"))
    if not fields:
        raise TrainingError(f"No field is fully labelled for all of {', '.join(classes)}.")
    kinds = {
        describe_frames(field.capture["frames"], field.capture["is_colour"]): field
        for field in fields
        if field.capture
    }
    if len(kinds) > 1:
        examples = [
            f"{field.session.slide.accession_number}/{field.name} is {kind}"
            for kind, field in kinds.items()
        ]
        raise TrainingError(f"The fields don't match: {', but '.join(examples[:2])}.")
    split_by_slide(
        labelled_fields(selection.fields, assay, classes, site_id=fields[0].session.slide.site_id),
        held_out_share=0,
        is_positive=lambda field: any(label.class_name in signs for label in field.labels),
        seed=0,
    )


def _open(field: Field, name: str) -> Capture:
    return replace(open_stored(field.capture_path), name=name)
