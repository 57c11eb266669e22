import shutil
from typing import cast

from backend.jobs.running import Run
from backend.reconstructions.models import Reconstruction
from backend.reconstructions.requests import RECONSTRUCT, input_of
from backend.reconstructions.storage import store
from hemolux.errors import HemoluxError
from hemolux.progress import Progress
from hemolux.reconstruct.methods import reconstruct_field
from hemolux.reconstruct.result import Method, Region
from workers.runner import job_task


@job_task(RECONSTRUCT)
def reconstruct(run: Run, reconstruction_id: str) -> None:
    row = Reconstruction.objects.select_related("field").filter(id=reconstruction_id).first()
    if row is None:
        raise HemoluxError("This reconstruction has been deleted.")
    run.report(Progress("Reading the field", 0, 0))
    method = cast(Method, row.method)
    result = reconstruct_field(
        method,
        input_of(row.field, method, joins_colours=row.joins_colours),
        region=Region(**row.region),
        on_progress=run.report,
        **row.options,
    )
    # Each attempt has its own folder, since a worker given up for dead may still be writing.
    *earlier, scratch = (row.folder.with_suffix(f".{n}") for n in range(run.job.attempt + 1))
    for left_behind in earlier:
        shutil.rmtree(left_behind, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        row.result = store(result, scratch, run.report)
        with run.succeeding():
            shutil.rmtree(row.folder, ignore_errors=True)
            scratch.rename(row.folder)
            row.save(update_fields=["result"])
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
