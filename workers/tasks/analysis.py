from backend.analysis.models import Analysis
from backend.analysis.reconstructed import keep_reconstructed
from backend.analysis.results import ANALYSE_FIELD, light_fault, record_result
from backend.jobs.running import Run
from backend.registry.catalogue import read_file
from backend.slides.captures import open_capture
from hemolux.assays import get_assay, interface
from hemolux.progress import Progress
from workers.runner import job_task


@job_task(ANALYSE_FIELD)
def analyse_field(run: Run, analysis_id: str) -> None:
    analysis = Analysis.objects.select_related("field", "model").get(id=analysis_id)
    run.report(Progress("Analysing", 0, 0))
    if fault := light_fault(analysis.field, analysis.model):
        result = interface.Analysis(faults=(fault,))
    else:
        result = get_assay(analysis.model.assay).analyse(
            read_file(analysis.model.path),
            open_capture(analysis.field),
            min_score=analysis.min_score,
            on_progress=run.report,
        )
    # A field that was stored under another assay has none yet.
    if result.suitable and keep_reconstructed(analysis.field, analysis.model):
        analysis.field.save(update_fields=["capture"])
    with run.succeeding():
        record_result(analysis, result)
