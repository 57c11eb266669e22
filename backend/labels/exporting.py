"""A slide's labels, as the library's writers take them."""

from collections import Counter

from backend.labels.current import CurrentLabel, current_labels
from backend.labels.models import Completion, Verdict
from backend.slides.models import Field, Slide
from backend.slides.tiles import description_of
from hemolux.formats.label_file import Canvas, DescribedLabel, ImageLabels


def fields_by_name(slide: Slide) -> dict[str, Field]:
    """The stored ones. A name that two sessions share gets its session's id as a folder."""
    stored = Field.objects.filter(session__slide=slide).exclude(stored_at=None)
    fields = list(
        stored.select_related("session__slide")
        .defer("fingerprint")
        .order_by("session__created_at", "position")
    )
    uses = Counter(field.name for field in fields)
    return {
        field.name if uses[field.name] == 1 else f"{field.session_id}/{field.name}": field
        for field in fields
    }


def size_of(field: Field) -> tuple[int, int]:
    description = description_of(field)
    return description["width"], description["height"]


def slide_labels(slide: Slide, *, complete_only: bool) -> dict[str, ImageLabels]:
    """In a file, an image with no labels is an empty one, so an unlabelled field is left out."""
    fields = fields_by_name(slide)
    labels = current_labels([field.id for field in fields.values()])
    marked = set(
        Completion.objects.filter(field__session__slide=slide).values_list("field", "class_name")
    )
    classes = {name for _, name in marked} | {
        label.class_name
        for own in labels.values()
        for label in own
        if label.verdict == Verdict.CONFIRMED
    }
    images = {}
    for name, field in fields.items():
        own = tuple(
            _described(label) for label in labels[field.id] if label.verdict != Verdict.REJECTED
        )
        is_complete = bool(classes) and all((field.id, each) in marked for each in classes)
        if is_complete or (own and not complete_only):
            group = field.source_slide or slide.accession_number
            images[name] = ImageLabels(own, group, Canvas(size_of(field)))
    return images


def _described(label: CurrentLabel) -> DescribedLabel:
    name = label.class_name if label.verdict == Verdict.CONFIRMED else str(label.verdict)
    place = (label.x, label.y, label.width, label.height)
    return DescribedLabel(name, *place, label.species, label.stage)
