"""The assay's summary of a slide's unreviewed findings, such as its parasitaemia."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass

from backend.analysis.models import Analysis, FieldState
from backend.registry.models import Model
from backend.slides.models import Slide
from hemolux.assays import get_assay


@dataclass(frozen=True)
class Estimate:
    name: str
    unit: str
    field_count: int
    withheld: str = ""
    value: float | None = None
    interval: tuple[float, float] | None = None
    basis: str = ""


def estimates(slide: Slide) -> list[Estimate]:
    """Models differ in their classes and errors, so each sums up only its own fields."""
    analyses = Analysis.objects.filter(
        field__session__slide=slide, is_current=True, outcome=FieldState.ANALYSED
    )
    by_model = defaultdict(list)
    for analysis in analyses.prefetch_related("model").order_by("created_at"):
        by_model[analysis.model].append(analysis)
    return [row for model, own in by_model.items() for row in _summarise(slide, model, own)]


def _summarise(slide: Slide, model: Model, analyses: list[Analysis]) -> list[Estimate]:
    counts: Counter[str] = Counter()
    examined: Counter[str] = Counter()
    for analysis in analyses:
        counts.update(analysis.class_counts)
        examined.update(analysis.examined)
    lines = get_assay(slide.assay).summarise(counts, examined)
    if reason := _why_withheld(slide, model):
        return [Estimate(line.name, line.unit, len(analyses), withheld=reason) for line in lines]
    return [Estimate(**asdict(line), field_count=len(analyses)) for line in lines]


def _why_withheld(slide: Slide, model: Model) -> str:
    if model.is_starter:
        origin = "A starter model was not trained on this site's slides"
    elif model.card["simulated"] and not slide.simulated:
        origin = "This model was trained on simulated slides"
    else:
        return ""
    return f"{origin}, so its false findings could pass for an infection."
