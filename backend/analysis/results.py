"""Asking for an analysis, and keeping its result."""

import uuid
from collections import Counter
from dataclasses import asdict

from django.db import transaction

from backend.analysis.models import Analysis, FieldState, Finding
from backend.jobs.models import STOPPED, Queue
from backend.jobs.queueing import JobKind, enqueue, retry
from backend.registry.catalogue import deployed_model
from backend.registry.models import Model
from backend.slides.models import Field, Slide
from hemolux.assays import get_assay, interface
from hemolux.errors import InputError

ANALYSE_FIELD = JobKind("analyse_field", Queue.ANALYSIS)

# Doubtful findings are kept too, so that a reader can lower the threshold without a new analysis.
LOWEST_KEPT_SCORE = 0.05


@transaction.atomic
def request_analysis(field: Field, model: Model) -> Analysis:
    """Make `model`'s analysis the field's current one, queueing it unless it exists."""
    field.analyses.update(is_current=False)
    if analysis := field.analyses.filter(model=model).first():
        analysis.is_current = True
        analysis.save(update_fields=["is_current"])
        if analysis.job and analysis.job.state in STOPPED:
            retry(analysis.job)
        return analysis
    analysis_id = uuid.uuid4()
    job = enqueue(
        ANALYSE_FIELD,
        site_id=field.session.slide.site_id,
        title=f"Analyse {field.name}",
        arguments={"analysis_id": str(analysis_id)},
        slide=field.session.slide_id,
        field=field.id,
    )
    return Analysis.objects.create(
        id=analysis_id,
        field=field,
        model=model,
        job=job,
        is_current=True,
        min_score=min(LOWEST_KEPT_SCORE, model.threshold / 2),
    )


def analyse_slide(slide: Slide, model: Model | None = None) -> None:
    """Analyse every stored field with `model`, or with the one deployed now."""
    if model and model.assay != slide.assay:
        raise InputError(f"This model is for the {model.assay} assay, not {slide.assay}.")
    for session in slide.sessions.order_by("created_at"):
        for field in session.fields.exclude(stored_at=None).order_by("position"):
            request_analysis(field, model or deployed_model(field))


def record_result(analysis: Analysis, result: interface.Analysis) -> None:
    analysis.examined = dict(result.examined)
    analysis.faults = [asdict(fault) for fault in result.faults]
    if result.suitable:
        analysis.outcome = FieldState.ANALYSED
        threshold = analysis.model.threshold
        healthy = get_assay(analysis.model.assay).healthy_classes
        counted = [finding.class_name for finding in result.findings if finding.score >= threshold]
        analysis.class_counts = Counter(counted)
        analysis.finding_count = sum(name not in healthy for name in counted)
        Finding.objects.bulk_create(
            Finding(analysis=analysis, **asdict(finding)) for finding in result.findings
        )
    else:
        analysis.outcome = FieldState.UNSUITABLE
    analysis.save(update_fields=["examined", "faults", "outcome", "class_counts", "finding_count"])
