"""The course of a blind reading. While it is open, its reader is served nothing else."""

import random
from collections.abc import Mapping
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from backend.accounts.models import User
from backend.core.errors import ConflictError
from backend.reviews.models import Question, Reading, ReadingState, Sample, Subject
from hemolux.errors import InputError
from hemolux.fields import UNSURE


@transaction.atomic
def open_reading(sample: Sample, reader: User) -> Reading:
    """Start reading, or go on after a pause."""
    if User.objects.select_for_update().get(id=reader.id).blind_reading:
        raise ConflictError("Finish or pause your other blind reading first.")
    sample = Sample.objects.select_for_update().get(id=sample.id)
    reading, is_new = sample.readings.get_or_create(reader=reader)
    if sample.closed_at or reading.reading_state == ReadingState.FINISHED:
        raise ConflictError("You may have seen this sample's answers. Draw a new sample.")
    if is_new:
        items = list(sample.items.all())
        random.SystemRandom().shuffle(items)
        Question.objects.bulk_create(
            Question(reading=reading, item=item, position=position)
            for position, item in enumerate(items)
        )
    _set_state(reading, ReadingState.OPEN)
    return reading


@transaction.atomic
def save_answers(reading: Reading, answers: Mapping[UUID, str]) -> None:
    if not _is_open(reading):
        raise ConflictError("This reading is not open, so its answers cannot change.")
    allowed = (*reading.sample.categories, UNSURE)
    if not set(answers.values()) <= set(allowed):
        raise InputError(f"An answer is one of {', '.join(allowed)}.")
    questions = list(reading.questions.filter(id__in=answers, is_final=False))
    for question in questions:
        question.answer, question.is_shown = answers[question.id], True
    Question.objects.bulk_update(questions, ["answer", "is_shown"])


@transaction.atomic
def show(question: Question) -> None:
    if not _is_open(question.reading):
        raise ConflictError("This reading is not open.")
    Question.objects.filter(id=question.id).update(is_shown=True)


@transaction.atomic
def pause(reading: Reading) -> None:
    """What has been shown could now be looked up, so it keeps the answer it has, or none."""
    if _is_open(reading):
        reading.questions.filter(is_shown=True).update(is_final=True)
        is_closed = Sample.objects.filter(id=reading.sample_id).exclude(closed_at=None).exists()
        _set_state(reading, ReadingState.FINISHED if is_closed else ReadingState.PAUSED)


@transaction.atomic
def finish(sample: Sample, reader: User) -> None:
    """Also gives up a reading that was never begun, so as to see the results."""
    reading, _ = sample.readings.get_or_create(reader=reader)
    _set_state(reading, ReadingState.FINISHED)
    is_awaited = sample.readings.exclude(reading_state=ReadingState.FINISHED).exists()
    # A re-check is counted on the site's dashboard, where a later reader would see its make-up.
    if sample.subject == Subject.SLIDES and reading.questions.exclude(answer="") and not is_awaited:
        close(sample)


def close(sample: Sample) -> None:
    Sample.objects.filter(id=sample.id, closed_at=None).update(closed_at=timezone.now())
    paused = sample.readings.filter(reading_state=ReadingState.PAUSED)
    paused.update(reading_state=ReadingState.FINISHED)


def _is_open(reading: Reading) -> bool:
    """Holds the row, so that nothing is shown or answered past a pause."""
    return Reading.objects.select_for_update().get(id=reading.id).reading_state == ReadingState.OPEN


def _set_state(reading: Reading, state: ReadingState) -> None:
    reading.reading_state = state
    reading.save(update_fields=["reading_state"])
    reader = User.objects.filter(id=reading.reader_id)
    if state == ReadingState.OPEN:
        reader.update(blind_reading=reading.id)
    else:
        reader.filter(blind_reading=reading.id).update(blind_reading=None)
