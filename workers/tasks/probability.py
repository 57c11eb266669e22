from backend.analysis.models import Analysis
from backend.jobs.running import Run
from backend.pictures.probability import MAP_PROBABILITIES, store_map
from backend.slides.captures import open_capture
from hemolux.assays import get_assay
from hemolux.formats.model_file import Model
from workers.runner import job_task


@job_task(MAP_PROBABILITIES)
def map_probabilities(run: Run, analysis_id: str) -> None:
    analysis = Analysis.objects.select_related("field", "model").get(id=analysis_id)
    pixel_map = get_assay(analysis.model.assay).map_pixels(
        Model.load(analysis.model.path),
        open_capture(analysis.field),
        on_progress=run.report,
    )
    store_map(analysis, pixel_map.probabilities)
    with run.succeeding():
        pass
