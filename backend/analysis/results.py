"""Asking for an analysis, and keeping its result."""

import uuid
from collections import Counter
from dataclasses import asdict

from django.db import transaction

from backend.analysis.models import Analysis, FieldState, Finding
from backend.jobs.models import STOPPED, Queue
from backend.jobs.queueing import JobKind, enqueue, retry
from backend.registry.models import Model
from backend.registry.rollout import deployed_model
from backend.slides.models import Field, Slide
from hardware_agent.protocol.results import PAINTED_LIGHT, kept_score
from hemolux.assays import get_assay, interface
from hemolux.errors import InputError

ANALYSE_FIELD = JobKind("analyse_field", Queue.ANALYSIS)

OTHER_LIGHT = interface.Fault(
    "light", "This field was captured under the light of another model. Capture it again."
)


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
        min_score=kept_score(model.threshold),
    )


@transaction.atomic
def analyse_slide(slide: Slide, model: Model | None = None) -> None:
    """Analyse every stored field with `model`, or with the one deployed now.

    A field keeps the model that lit it where the deployed one needs another light.
    """
    if model and model.assay != slide.assay:
        raise InputError(f"This model is for the {model.assay} assay, not {slide.assay}.")
    # After a slide's assay is corrected, an agent's result for the old one must not count.
    of_slide = Analysis.objects.filter(field__session__slide=slide)
    of_slide.exclude(model__assay=slide.assay).update(is_current=False)
    for session in slide.sessions.order_by("created_at"):
        for field in session.fields.exclude(stored_at=None).order_by("position"):
            chosen = model or deployed_model(field)
            if light_fault(field, chosen) == OTHER_LIGHT:
                if model:
                    raise InputError(f"{field.name} was captured under another model's light.")
                chosen = first_model(field)
            request_analysis(field, chosen)


def first_model(field: Field) -> Model:
    """The model that an agent's session ran, so that none changes in mid-slide."""
    return _session_model(field) or deployed_model(field)


def light_fault(field: Field, model: Model) -> interface.Fault | None:
    """Exposures under one pattern look much like those under another, but mislead its model."""
    match field.declared and field.declared["lighting"]:
        case "shown":
            return PAINTED_LIGHT
        case "bright_field" | "point" if model.pattern:
            return OTHER_LIGHT
        case "pattern" if not (own := _session_model(field)) or own.pattern != model.pattern:
            return OTHER_LIGHT
    return None


def record_result(
    analysis: Analysis, result: interface.Analysis, *, ids_from: uuid.UUID | None = None
) -> None:
    """In a transaction. Only the first result is kept, whether an agent's or a worker's."""
    pending = Analysis.objects.select_for_update().filter(outcome=FieldState.PENDING)
    if not pending.filter(id=analysis.id).exists():
        return
    analysis.examined = dict(result.examined)
    analysis.quality = dict(result.quality)
    analysis.faults = [asdict(fault) for fault in result.faults]
    if result.suitable:
        analysis.outcome = FieldState.ANALYSED
        threshold = analysis.model.threshold
        healthy = get_assay(analysis.model.assay).healthy_classes
        counted = [finding.class_name for finding in result.findings if finding.score >= threshold]
        analysis.class_counts = Counter(counted)
        analysis.finding_count = sum(name not in healthy for name in counted)
        Finding.objects.bulk_create(
            Finding(id=finding_id(ids_from or analysis.id, place), analysis=analysis, **asdict(one))
            for place, one in enumerate(result.findings)
        )
    else:
        analysis.outcome = FieldState.UNSUITABLE
    analysis.save(
        update_fields=["examined", "quality", "faults", "outcome", "class_counts", "finding_count"]
    )


def finding_id(result: uuid.UUID, place: int) -> uuid.UUID:
    """So that an agent can name a finding without a word from the server."""
    return uuid.uuid5(result, str(place))


def _session_model(field: Field) -> Model | None:
    session = field.session
    return Model.objects.filter(sha256=session.model_sha256, assay=session.slide.assay).first()
