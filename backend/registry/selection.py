"""Which fields a dataset takes, and why it leaves the others out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from uuid import UUID

from django.db import models
from django.db.models import Count, QuerySet

from backend.accounts.access import visible
from backend.accounts.models import User
from backend.labels.current import CONFIRMED
from backend.labels.models import Completion, Label
from backend.labels.versions import standing
from backend.slides.models import Field
from hemolux.assays import get_assay
from hemolux.detect.imaging import describe_frames
from hemolux.errors import InputError


class LabelState(models.TextChoices):
    """Each asks more than the last. A field that is not fully labelled is never taken."""

    COMPLETE = "complete", "fully labelled"
    SETTLED = "settled", "fully labelled, with no open conflict"
    EXPERT = "expert", "fully labelled by experts, with no open conflict"


@dataclass(frozen=True)
class Criteria:
    """An empty list or `None` restricts nothing. Days are in UTC, and both ends are included."""

    assay: str
    sites: Sequence[UUID] = ()
    microscopes: Sequence[UUID] = ()
    slides: Sequence[UUID] = ()
    first_day: date | None = None
    last_day: date | None = None
    label_state: str = LabelState.COMPLETE
    classes: Sequence[str] | None = None
    light: str = ""
    mix_in_simulated: bool = False
    held_out_microscope: UUID | None = None
    validation_share: float = 0.15
    test_share: float = 0.2
    seed: int = 0


@dataclass
class Selection:
    """`fields` are fully labelled for `classes`. Any other could pass an object off as nothing."""

    fields: list[Field]
    # Includes `fields`, and can be a subquery however many there are.
    matching: QuerySet[Field]
    classes: list[str]
    # These two count what could be chosen.
    label_counts: dict[str, int]
    light_counts: dict[str, int] = field(default_factory=dict)
    light: str = ""
    left_out: dict[str, int] = field(default_factory=dict)

    def keep(self, ids: set[UUID], *, others_are: str) -> None:
        kept = [each for each in self.fields if each.id in ids]
        if len(kept) < len(self.fields):
            self.left_out[others_are] = len(self.fields) - len(kept)
        self.fields = kept


def select(criteria: Criteria, user: User) -> Selection:
    """With no `classes`, all of the assay's that are labelled. With no `light`, the commonest."""
    assay = get_assay(criteria.assay)
    if assay.classes and (unknown := sorted(set(criteria.classes or ()) - set(assay.classes))):
        raise InputError(f"The {assay.name} assay has no class {unknown[0]!r}.")
    # One label covers a whole recording, and so completes it.
    covering = standing(Label.objects.filter(x=None)).filter(CONFIRMED)
    complete = (covering if assay.reads_recordings else Completion.objects).values_list(
        "field", flat=True
    )
    labelled = _matching(criteria, user).filter(id__in=complete)
    left_out = {"not labelled": _matching(criteria, user).count() - labelled.count()}
    real = labelled.filter(session__slide__simulated=False)
    if not criteria.mix_in_simulated and real.exists():
        left_out["simulated"] = labelled.count() - real.count()
        labelled = real

    labels = standing(Label.objects.filter(field__in=labelled))
    counts = dict(labels.filter(CONFIRMED).values_list("class_name").annotate(Count("pk")))
    label_counts = {
        name: counts[name] for name in assay.classes or sorted(counts) if name in counts
    }
    classes = [
        name for name in label_counts if criteria.classes is None or name in criteria.classes
    ]
    fields = labelled.select_related("session__slide").defer("fingerprint")
    selection = Selection(
        list(fields.order_by("session__created_at", "position")),
        labelled,
        classes,
        label_counts,
        left_out={reason: count for reason, count in left_out.items() if count},
    )
    _keep_labelled(selection, labels, criteria)
    _keep_one_light(selection, criteria.light)
    return selection


def _matching(criteria: Criteria, user: User) -> QuerySet[Field]:
    restrictions = {
        "session__slide__site__in": criteria.sites,
        "session__microscope__in": criteria.microscopes,
        "session__slide__in": criteria.slides,
        "session__created_at__date__gte": criteria.first_day,
        "session__created_at__date__lte": criteria.last_day,
    }
    return visible(Field.objects.exclude(stored_at=None), user).filter(
        session__slide__assay=criteria.assay,
        session__slide__withdrawn_at=None,
        **{lookup: value for lookup, value in restrictions.items() if value},
    )


def _keep_labelled(selection: Selection, labels: QuerySet[Label], criteria: Criteria) -> None:
    state = criteria.label_state
    completions = Completion.objects.filter(
        field__in=selection.matching, class_name__in=selection.classes
    )
    complete = completions.values("field").annotate(classes=Count("id"))
    ids = set(complete.filter(classes=len(selection.classes)).values_list("field", flat=True))
    if get_assay(criteria.assay).reads_recordings:
        ids = set(labels.filter(class_name__in=selection.classes).values_list("field", flat=True))
    selection.keep(ids, others_are="not fully labelled for every class")
    if state != LabelState.COMPLETE:
        ids -= set(labels.filter(in_conflict=True).values_list("field", flat=True))
        selection.keep(ids, others_are="in conflict")
    if state == LabelState.EXPERT:
        ids -= set(labels.filter(by_expert=False).values_list("field", flat=True))
        selection.keep(ids, others_are="not labelled by an expert")


def _keep_one_light(selection: Selection, light: str) -> None:
    reusable = {
        each.id
        for each in selection.fields
        if (each.declared or {}).get("lighting") not in ("pattern", "shown")
    }
    selection.keep(reusable, others_are="exposed under a pattern, with no stack to learn from")
    lights = {
        each.id: "recordings"
        if each.capture.get("is_recording")
        else describe_frames(each.capture["frames"], each.capture["is_colour"])
        for each in selection.fields
        if each.capture
    }
    selection.light_counts = dict(Counter(lights.values()).most_common())
    selection.light = light or next(iter(selection.light_counts), "")
    ids = {id for id, own in lights.items() if own == selection.light}
    selection.keep(ids, others_are=f"not {selection.light}")
