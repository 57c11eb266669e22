"""Scoring a model, or two side by side, on test fields that neither has seen."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal
from uuid import UUID

from django.db import transaction
from pydantic import BaseModel, Field

from backend.jobs.models import STOPPED
from backend.jobs.queueing import enqueue
from backend.registry.dataset_jobs import EVALUATE_MODEL
from backend.registry.frozen import labelled_fields
from backend.registry.models import Dataset, DatasetField, Evaluation, Model, Split
from backend.slides.tiles import description_of
from hemolux.assays import get_assay
from hemolux.errors import InputError
from hemolux.fields import JudgedField, LabelledField
from hemolux.formats.model_file import CurvePoint, HeldOutScores
from hemolux.formats.model_file import Model as ModelFile
from hemolux.learning import scorecard
from hemolux.learning.scorecard import Score
from hemolux.progress import OnProgress


class GroupScores(BaseModel):
    kind: Literal["site", "microscope"]
    id: UUID | None = Field(description="null if it is not of your sites")
    site: UUID | None
    slide_count: int
    scores: dict[str, Score]


class Mistake(BaseModel):
    kind: Literal["false", "missed"]
    site: UUID
    slide: UUID
    field: UUID
    score: float
    x: float
    y: float
    size_px: float | None


class Scorecard(BaseModel):
    scores: dict[str, Score] = Field(description="With 95% intervals, from resampling slides")
    groups: list[GroupScores]
    figures: dict[str, float | None] = Field(description="The assay's own scores")
    counts: dict[str, int]
    unsuitable_field_count: int = Field(description="What lies in these counts as missed")
    curve: list[CurvePoint]
    mistakes: list[Mistake] = Field(description="The worst first, and only of your sites")


class EvaluationResult(BaseModel):
    field_count: int
    slide_count: int
    seen_field_count: int = Field(description="Left out, since a model learned from their slides")
    model: Scorecard
    baseline: Scorecard | None
    differences: dict[str, Score] = Field(description="Model less baseline, resampled in pairs")

    def for_card(self, *, simulated: bool) -> HeldOutScores:
        """Without the ids and the mistakes, which belong to their sites."""
        own = self.model.model_dump(include={"scores", "groups", "curve"})
        return HeldOutScores(**own, slide_count=self.slide_count, simulated=simulated)


@transaction.atomic
def request_evaluation(
    dataset: Dataset | None, model: Model, baseline: Model | None, *, site_id: UUID
) -> Evaluation:
    """Models and datasets never change, so an evaluation is made once unless it fails."""
    assay = get_assay(dataset.assay if dataset else model.assay)
    if assay.needs_labels and not dataset:
        raise InputError(f"Choose a dataset to score {model.name} on.")
    for each in filter(None, (model, baseline)):
        if each.assay != assay.name:
            raise InputError(f"{each.name} is for the {each.assay} assay, not {assay.name}.")
    same = Evaluation.objects.filter(dataset=dataset, model=model, baseline=baseline)
    if earlier := same.exclude(job__state__in=STOPPED).first():
        return earlier
    title = f"Compare {model.name} with {baseline.name}" if baseline else f"Score {model.name}"
    job = enqueue(EVALUATE_MODEL, site_id=site_id, title=title, arguments={})
    return Evaluation.objects.create(job=job, dataset=dataset, model=model, baseline=baseline)


def evaluate(
    dataset: Dataset | None,
    entries: Sequence[DatasetField],
    model: ModelFile,
    baseline: ModelFile | None,
    *,
    on_progress: OnProgress,
) -> EvaluationResult:
    """`entries` are those of the dataset's test split that neither model has seen.

    With no dataset, both are scored on what the assay simulates for the optics of `model`.
    """
    assay = get_assay(model.manifest.assay)
    fields = labelled_fields(entries) if dataset else assay.simulated_tests(model)
    entry_of = {field.name: entry for field, entry in zip(fields, entries, strict=False)}
    card, judged = _score(fields, entry_of, model, on_progress)
    baseline_card, differences = None, {}
    if baseline:
        baseline_card, baseline_judged = _score(fields, entry_of, baseline, on_progress)
        differences = scorecard.differences(
            judged, model.manifest.threshold, baseline_judged, baseline.manifest.threshold
        )
    return EvaluationResult(
        field_count=len(fields),
        slide_count=len({field.slide for field in fields}),
        seen_field_count=dataset.entries.filter(split=Split.TEST).count() - len(entries)
        if dataset
        else 0,
        model=card,
        baseline=baseline_card,
        differences=differences,
    )


def _score(
    fields: Sequence[LabelledField],
    entry_of: Mapping[str, DatasetField],
    model: ModelFile,
    on_progress: OnProgress,
) -> tuple[Scorecard, Sequence[JudgedField]]:
    assay, threshold = get_assay(model.manifest.assay), model.manifest.threshold
    evaluation = assay.evaluate(model, fields, on_progress=on_progress)
    judged = evaluation.judged
    groups: dict[tuple[UUID, UUID | None], list[JudgedField]] = defaultdict(list)
    for field in judged if entry_of else ():
        entry = entry_of[field.name]
        groups[entry.site_id, None].append(field)
        if entry.microscope_id:
            groups[entry.site_id, entry.microscope_id].append(field)
    card = Scorecard(
        scores=scorecard.scores(judged, threshold),
        groups=[
            GroupScores(
                kind="microscope" if microscope_id else "site",
                id=microscope_id or site_id,
                site=site_id,
                slide_count=len(scorecard.by_slide(own)),
                scores=scorecard.scores(own, threshold),
            )
            for (site_id, microscope_id), own in sorted(groups.items(), key=lambda it: it[0][0])
        ],
        figures=dict(evaluation.scores),
        counts=dict(evaluation.counts),
        unsuitable_field_count=len(evaluation.unsuitable),
        curve=[
            CurvePoint(threshold=at, precision=precision, recall=recall)
            for at, precision, recall in scorecard.precision_recall_curve(judged)
        ],
        mistakes=[
            _placed(mistake, entry_of[mistake.field])
            for mistake in scorecard.worst_mistakes(judged, threshold)
            if entry_of
        ],
    )
    return card, judged


def _placed(mistake: scorecard.Mistake, entry: DatasetField) -> Mistake:
    """A label with no place covers its field."""
    field = entry.field
    capture = description_of(field)
    x, y, size_px = mistake.x, mistake.y, max(mistake.width or 0, mistake.height or 0) or None
    if x is None or y is None:
        x, y, size_px = capture["width"] / 2, capture["height"] / 2, capture["width"]
    return Mistake(
        kind=mistake.kind,
        site=entry.site_id,
        slide=field.session.slide_id,
        field=field.id,
        score=mistake.score,
        x=x,
        y=y,
        size_px=size_px,
    )
