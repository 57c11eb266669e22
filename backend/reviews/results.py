"""What the readers of a sample said, how far they agree, and the last word on each item."""

import uuid
from dataclasses import dataclass
from datetime import datetime
from itertools import combinations
from uuid import UUID

from django.db import transaction
from django.db.models import Prefetch, Q

from backend.accounts.models import User
from backend.analysis.models import Finding
from backend.labels.models import CONTENT, PLACE, Label, Verdict
from backend.labels.versions import add_versions, lock_slides
from backend.reviews.models import (
    NEGATIVE,
    POSITIVE,
    Adjudication,
    Item,
    Question,
    ReadingState,
    Sample,
    Subject,
)
from backend.reviews.readings import close
from backend.reviews.sampling import answer_of, signs_of
from backend.slides.models import Field
from hemolux.assays import get_assay
from hemolux.clinical.agreement import Agreement, agreement
from hemolux.errors import InputError
from hemolux.fields import UNSURE


@dataclass(frozen=True)
class Rater:
    """The model, the first reading, or a blind reader by name."""

    rater: str
    name: str = ""


@dataclass(frozen=True)
class Comparison:
    first: int
    second: int
    agreement: Agreement


@dataclass(frozen=True)
class ReadItem:
    item: Item
    answers: list[str]
    adjudication: Adjudication | None

    @property
    def is_disputed(self) -> bool:
        return len(set(self.answers) - {""}) > 1


@dataclass(frozen=True)
class Results:
    """Each item has an answer, or an empty one, for each of `raters`."""

    raters: list[Rater]
    items: list[ReadItem]
    comparisons: list[Comparison]


def results_of(sample: Sample) -> Results:
    history = Adjudication.objects.select_related("author").order_by("-created_at")
    items = list(
        sample.items.select_related("slide")
        .prefetch_related(Prefetch("adjudications", history))
        .order_by("id")
    )
    last_words = {item.id: next(iter(item.adjudications.all()), None) for item in items}
    columns = {
        Rater("model"): {item.id: item.model_answer for item in items},
        Rater("first"): {item.id: item.first_answer for item in items},
    }
    finished = Question.objects.filter(
        reading__sample=sample, reading__reading_state=ReadingState.FINISHED
    ).order_by("reading__created_at")
    for name, item_id, answer in finished.values_list(
        "reading__reader__username", "item", "answer"
    ):
        columns.setdefault(Rater("reader", name), {})[item_id] = answer
    raters = [rater for rater, answers in columns.items() if any(answers.values())]
    read = [
        ReadItem(item, [columns[rater][item.id] for rater in raters], last_words[item.id])
        for item in items
    ]
    comparisons = [
        Comparison(
            first,
            second,
            agreement(
                ((row.answers[first], row.answers[second]) for row in read), sample.categories
            ),
        )
        for first, second in combinations(range(len(raters)), 2)
    ]
    read.sort(key=lambda row: not row.is_disputed)
    return Results(raters, read, [each for each in comparisons if each.agreement.count])


def recheck_agreement(site_id: UUID, since: datetime | None = None) -> Agreement:
    """Signed calls, in rows, against their blind re-readings."""
    samples = Sample.objects.filter(site=site_id, subject=Subject.SLIDES).exclude(closed_at=None)
    if since:
        samples = samples.filter(closed_at__gte=since)
    answered = Question.objects.filter(
        reading__sample__in=samples,
        reading__reading_state=ReadingState.FINISHED,
        item__slide__withdrawn_at=None,
    )
    return agreement(answered.values_list("item__first_answer", "answer"), (POSITIVE, NEGATIVE))


@transaction.atomic
def adjudicate(item: Item, answer: str, author: User) -> None:
    """A cell's adjudication becomes its label. A slide's report is amended apart from this."""
    allowed = (*item.sample.categories, UNSURE)
    if answer not in allowed:
        raise InputError(f"An answer is one of {', '.join(allowed)}.")
    close(item.sample)
    Adjudication.objects.create(item=item, answer=answer, author=author)
    if field := item.field:
        lock_slides([field.session.slide_id])
        item.refresh_from_db(fields=["label_version"])
        _relabel(item, field, answer, author)


def _relabel(item: Item, field: Field, answer: str, author: User) -> None:
    """Built on the label as it was drawn, so a later change is met as a conflict."""
    if item.label_version:
        before = Label.objects.get(version=item.label_version)
        label = Label(id=before.id, **{name: getattr(before, name) for name in CONTENT})
    else:
        found = Finding.objects.filter(Q(id=item.finding)).values("class_name", *PLACE).first()
        content = found or {"class_name": item.sample.categories[0], "x": item.x, "y": item.y}
        label = Label(id=item.finding or uuid.uuid4(), finding=item.finding, **content)
    label.field, label.author = field, author
    label.finding = item.finding or label.finding
    # A label that agrees already keeps its finer class, species and stage.
    if answer_of(label, signs_of(get_assay(item.sample.assay))) != answer:
        if answer == NEGATIVE:
            label.verdict = Verdict.REJECTED
        elif answer == UNSURE:
            label.verdict = Verdict.UNSURE
        else:
            label.verdict, label.class_name = Verdict.CONFIRMED, answer
    add_versions([(label, [item.label_version] if item.label_version else [])])
    item.label_version = label.version
    item.save(update_fields=["label_version"])
