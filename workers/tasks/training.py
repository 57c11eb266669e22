from backend.jobs.running import Run
from backend.registry.catalogue import keep_file, register_model
from backend.registry.models import Training
from backend.registry.selection import labelled_fields
from backend.registry.training import TRAIN_MODEL, History
from hemolux.assays import get_assay
from hemolux.formats.model_file import Model
from hemolux.progress import Progress
from workers.runner import job_task


@job_task(TRAIN_MODEL)
def train_model(run: Run, training_id: str) -> None:
    training = Training.objects.get(id=training_id)
    assay = get_assay(training.assay)
    history = History(run)
    run.report(Progress("Preparing", 0, 0))
    fields = labelled_fields(
        training.fields.all(), assay, training.classes, site_id=run.job.site_id
    )
    try:
        model = assay.train(fields, assay.settings(**training.settings), on_progress=history.report)
    finally:
        history.save()
    simulated = training.simulated or model.manifest.card.simulated
    model = model.with_card(title=training.title, simulated=simulated)

    # What is registered is what came back from the disk, and has run.
    run.report(Progress("Checking the model file", 0, 0))
    model = Model.load(keep_file(model))
    assay.analyse(model, fields[0].open())
    with run.succeeding():
        training.model, _ = register_model(model, user=training.created_by)
        training.pattern = training.model.pattern
        training.save(update_fields=["model", "pattern"])
