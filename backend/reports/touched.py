from django.db.models import Exists, OuterRef, Q, QuerySet

from backend.analysis.models import Analysis
from backend.registry.models import Model
from backend.reports.models import Report
from backend.slides.models import Slide


def slides_touched_by(model: Model) -> QuerySet[Slide]:
    """Those with the model behind a signed report, which are `signed`, or behind their findings."""
    analyses = Analysis.objects.filter(field__session__slide=OuterRef("id"), is_current=True)
    return (
        Slide.objects.filter(withdrawn_at=None)
        .annotate(signed=Exists(Report.objects.filter(slide=OuterRef("id"), used_models=model)))
        .filter(Q(signed=True) | Exists(analyses.filter(model=model)))
    )
