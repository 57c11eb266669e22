"""Work on a frozen dataset: training, scoring and studies."""

import shutil
from dataclasses import asdict

from backend.jobs.running import Run
from backend.registry.catalogue import keep_file, read_file, register_model
from backend.registry.dataset_jobs import EVALUATE_MODEL, RUN_STUDY, TRAIN_MODEL
from backend.registry.frozen import (
    LEARNED_FROM,
    audited_slides,
    entries_of,
    entries_to_learn,
    labelled_fields,
    regrouped_fields,
    unseen,
)
from backend.registry.gate import FLAG_PREFIX, audit_flags, run_checks
from backend.registry.models import Dataset, DatasetField, Evaluation, Model, Split, Study, Training
from backend.registry.scoring import evaluate
from backend.registry.studies import StudyResult
from backend.registry.training import History
from hemolux.assays import get_assay
from hemolux.durable import make_folder
from hemolux.errors import TrainingError
from hemolux.formats.model_file import Model as ModelFile
from hemolux.learning.audit import audit
from hemolux.progress import Progress
from workers.runner import job_task


@job_task(TRAIN_MODEL)
def train_model(run: Run) -> None:
    training = Training.objects.get(job=run.job)
    dataset, start, history = training.dataset, training.start_from, History(run)
    run.report(Progress("Preparing", 0, 0))
    tests = _unseen_tests(dataset, [start] if start else [])
    if dataset and training.audit is None:
        # First, so that nobody need wait for a model that the gate will stop.
        training.audit = [asdict(check) for check in audit(audited_slides(dataset), run.report)]
        history.save(audit=training.audit)
    try:
        made = _with_provenance(_make(training, history), training)
    finally:
        history.save()

    # What is registered is what came back from the file's bytes, and has run.
    run.report(Progress("Checking the model file", 0, 0))
    loaded = ModelFile.from_bytes(made.to_bytes())
    result = evaluate(dataset, tests, loaded, None, on_progress=run.report)
    scored = loaded.with_card(test=result.for_card(simulated=not dataset or dataset.simulated))
    model_file = ModelFile.load(keep_file(scored))
    with run.succeeding():
        model, _ = register_model(model_file, user=training.created_by)
        training.model, training.pattern = model, model.pattern
        training.save(update_fields=["model", "pattern"])
        Evaluation.objects.create(
            job=run.job, dataset=dataset, model=model, result=result.model_dump(mode="json")
        )
        run_checks(model, dataset, site_id=run.job.site_id)
    shutil.rmtree(training.checkpoint_folder, ignore_errors=True)


@job_task(EVALUATE_MODEL)
def evaluate_model(run: Run) -> None:
    evaluation = Evaluation.objects.get(job=run.job)
    dataset, model, baseline = evaluation.dataset, evaluation.model, evaluation.baseline
    run.report(Progress("Preparing", 0, 0))
    result = evaluate(
        dataset,
        _unseen_tests(dataset, [model, baseline] if baseline else [model]),
        read_file(model.path),
        read_file(baseline.path) if baseline else None,
        on_progress=run.report,
    )
    with run.succeeding():
        evaluation.result = result.model_dump(mode="json")
        evaluation.save(update_fields=["result"])


@job_task(RUN_STUDY)
def run_study(run: Run) -> None:
    study = Study.objects.get(job=run.job)
    dataset, site_id = study.dataset, run.job.site_id
    assay = get_assay(dataset.assay)

    def report(progress: Progress) -> None:
        details = {name: value for name, value in progress.details.items() if name != "pattern"}
        run.report(Progress(progress.stage, progress.done, progress.total, details))

    run.report(Progress("Preparing", 0, 0))
    make_folder(study.trials_folder)
    # A study chooses the light, so it leaves the test split alone, unless that is its purpose.
    held_out = dataset.criteria["held_out_microscope"]
    others = [it for it in entries_of(dataset, [Split.TEST]) if str(it.microscope_id) == held_out]
    found = assay.compare(
        regrouped_fields(entries_of(dataset, LEARNED_FROM), site_id=site_id),
        assay.settings(**study.settings),
        assay.study_settings(**study.study_settings),
        test_fields=labelled_fields(others, named_for_site=site_id) or None,
        trials_folder=study.trials_folder,
        on_progress=report,
    )
    result = StudyResult.of(found)
    result.simulated |= dataset.simulated
    with run.succeeding():
        study.result = result.model_dump(mode="json")
        study.save(update_fields=["result"])
    shutil.rmtree(study.trials_folder, ignore_errors=True)


def _unseen_tests(dataset: Dataset | None, models: list[Model]) -> list[DatasetField]:
    if not dataset:
        return []
    if tests := unseen(entries_of(dataset, [Split.TEST]), models):
        return tests
    names = " or ".join(model.name for model in models)
    raise TrainingError(
        f"Every test slide of this dataset went into the making of {names}, so no score on them "
        "would be honest. Freeze a dataset with newer slides."
    )


def _make(training: Training, history: History) -> ModelFile:
    assay, start = get_assay(training.assay), training.start_from
    dataset, site_id = training.dataset, training.job.site_id
    if dataset and start and training.only_calibrates:
        entries = unseen(entries_of(dataset, LEARNED_FROM), [start], seen_in=[Split.TRAIN])
        fields = labelled_fields(entries, named_for_site=site_id)
        return assay.calibrate(read_file(start.path), fields, on_progress=history.report)
    entries = entries_to_learn(dataset, start) if dataset else []
    make_folder(training.checkpoint_folder)
    return assay.train(
        labelled_fields(entries, named_for_site=site_id),
        assay.settings(**training.settings),
        start_from=read_file(start.path) if start else None,
        checkpoint=training.checkpoint_folder / "checkpoint",
        on_progress=history.report,
    )


def _with_provenance(model: ModelFile, training: Training) -> ModelFile:
    """The file may travel to another installation, so it carries the audit's flags."""
    card, dataset, start = model.manifest.card, training.dataset, training.start_from
    flags = [it["message"] for it in training.audit or () if it["is_flagged"]]
    # A model keeps what its forebears learned.
    flags += audit_flags(start) if start else []
    limits = list(dict.fromkeys([*card.limits, *(FLAG_PREFIX + flag for flag in flags)]))
    if start and training.only_calibrates:
        return model.with_card(title=training.title, limits=limits, started_from=start.sha256)
    if not dataset:
        return model.with_card(title=training.title)
    return model.with_card(
        title=training.title,
        limits=limits,
        dataset_sha256=dataset.sha256,
        simulated=card.simulated or dataset.simulated,
    )
