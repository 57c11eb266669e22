from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from backend.analysis.models import Analysis
from backend.analysis.results import ANALYSE_FIELD, record_result
from backend.jobs.running import Run
from hemolux.assays import get_assay
from hemolux.formats.model_file import Model
from hemolux.formats.ome_zarr import open_stored
from hemolux.progress import Progress
from workers.runner import job_task


@job_task(ANALYSE_FIELD)
def analyse_field(run: Run, analysis_id: str) -> None:
    analysis = Analysis.objects.select_related("field", "model").get(id=analysis_id)
    run.report(Progress("Analysing", 0, 0))
    result = get_assay(analysis.model.assay).analyse(
        _load_model(analysis.model.path),
        replace(open_stored(analysis.field.capture_path), name=analysis.field.name),
        min_score=analysis.min_score,
        on_progress=run.report,
    )
    with run.succeeding():
        record_result(analysis, result)


@lru_cache(maxsize=8)
def _load_model(path: Path) -> Model:
    """A model's file never changes, so it is read once."""
    return Model.load(path)
