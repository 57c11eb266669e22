from backend.jobs.running import Run
from backend.pictures.exploration import EXPLORE_FIELD, store_exploration
from backend.slides.captures import open_capture
from backend.slides.models import Field
from hemolux.assays import get_assay
from workers.runner import job_task


@job_task(EXPLORE_FIELD)
def explore_field(run: Run, field_id: str) -> None:
    field = Field.objects.select_related("session__slide").get(id=field_id)
    assay = get_assay(field.session.slide.assay)
    store_exploration(field, assay.explore(open_capture(field), on_progress=run.report))
    with run.succeeding():
        pass
