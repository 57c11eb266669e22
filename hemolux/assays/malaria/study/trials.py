"""Running a study's trials, and keeping each as it ends."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from hemolux import __version__
from hemolux.assays.malaria.study.calls import Calls, call_test_fields
from hemolux.assays.malaria.study.design import Arm, Design, digest_of
from hemolux.errors import TrainingError
from hemolux.formats.model_file import Model
from hemolux.optics.pattern import Pattern
from hemolux.progress import OnProgress, Progress

# Progress is counted in hundredths of a trial, of which these stages take most.
TRIAL_STEPS = 100
STAGE_SPANS = {"Training": (0, 85), "Scoring": (85, TRIAL_STEPS)}


@dataclass(frozen=True)
class Trial:
    number: int
    model: Model
    model_name: str
    calls: Calls

    @property
    def pattern(self) -> Pattern:
        assert self.model.manifest.pattern is not None
        return self.model.manifest.pattern


class _StudyProgress:
    """Turns the stages of one trial after another into a count that only rises."""

    def __init__(self, trials: int, on_progress: OnProgress) -> None:
        self._total, self._on_progress = trials * TRIAL_STEPS, on_progress
        self._finished = self._within = 0

    def of_trial(self, arm: Arm, number: int) -> OnProgress:
        def report(progress: Progress) -> None:
            start, end = STAGE_SPANS.get(progress.stage, (0, 0))
            reached = start + (end - start) * progress.done // max(progress.total, 1)
            self._within = max(self._within, reached)
            details = {**progress.details, **vars(arm), "trial": number}
            done = self._finished * TRIAL_STEPS + self._within
            self._on_progress(Progress("Comparing", done, self._total, details))

        return report

    def finish_trial(self) -> None:
        self._finished, self._within = self._finished + 1, 0
        self._on_progress(Progress("Comparing", self._finished * TRIAL_STEPS, self._total))


def run_trials(
    design: Design, folder: Path | None, on_progress: OnProgress
) -> dict[Arm, list[Trial]]:
    if folder is None:
        with TemporaryDirectory() as scratch:
            return run_trials(design, Path(scratch), on_progress)
    trials: dict[Arm, list[Trial]] = {arm: [] for arm in design.arms if arm not in design.refusals}
    progress = _StudyProgress(len(trials) * design.trials, on_progress)
    # Seed by seed, so that an interrupted study can be read off with fewer trials.
    for number in range(design.trials):
        for arm, finished in trials.items():
            finished.append(_trial(design, arm, number, folder, progress.of_trial(arm, number)))
            progress.finish_trial()
    return trials


def _trial(design: Design, arm: Arm, number: int, folder: Path, on_progress: OnProgress) -> Trial:
    """Files are named after all that decides their content, so a stale one is never used."""
    settings = design.settings_of(arm, number)
    key = digest_of(__version__, design.assay.name, settings, design.training_fingerprint)
    model_path = folder / f"{arm.scheme}-{arm.colours}-seed-{settings.seed}-{key}.hemolux"
    if not model_path.exists():
        try:
            design.assay.train(design.training, settings, on_progress=on_progress).save(model_path)
        except TrainingError as error:
            raise TrainingError(f"Training the {arm.scheme} scheme: {error}") from error
    model = Model.load(model_path)

    calls_path = model_path.with_suffix(f".{digest_of(model.sha256, design.test_fingerprint)}.json")
    if not calls_path.exists():
        partial = calls_path.with_suffix(".partial")
        calls = call_test_fields(design, model, number, on_progress)
        partial.write_bytes(calls.model_dump_json().encode())
        partial.replace(calls_path)
    return Trial(number, model, model_path.name, Calls.model_validate_json(calls_path.read_bytes()))
