"""What a model must show before it can be deployed."""

from dataclasses import asdict, dataclass, replace
from uuid import UUID

from django.db import models, transaction

from backend.accounts.models import Site, User
from backend.core.errors import ConflictError
from backend.jobs.models import failure_of
from backend.registry.catalogue import starter_model
from backend.registry.frozen import lineage
from backend.registry.models import Dataset, Evaluation, Model, Promotion, Training
from backend.registry.rollout import Plan
from backend.registry.scoring import EvaluationResult, request_evaluation
from hemolux.assays import get_assay

FLAG_PREFIX = "Bias audit: "
MIN_F1 = 0.5
# Where findings are counted without a verdict on each.
MIN_COUNTING_F1 = 0.85
MAX_UNSUITABLE_SHARE = 0.1
# How far a candidate may fall short of a current model.
TOLERANCES = {"f1": 0.02, "recall": 0.05}


class CheckState(models.TextChoices):
    PASSED = "passed"
    FAILED = "failed"
    RUNNING = "running"
    NOT_RUN = "not_run"


@dataclass(frozen=True)
class Check:
    title: str
    state: CheckState
    message: str
    evaluation: str | None = None


def gate_dataset(model: Model) -> Dataset | None:
    """The one that it was last scored on."""
    newest = model.evaluations.filter(baseline=None).order_by("created_at").last()
    return newest.dataset if newest else None


def gate_checks(model: Model, dataset: Dataset | None) -> list[Check]:
    """What a model failed on the dataset of its own run stands, so that no easier one hides it."""
    runs, baselines = lineage(model), _baselines(model)
    checks = _scores_checks(model, dataset, baselines)
    if runs and runs[0].dataset != dataset:
        checks += [
            replace(check, title=f"{check.title}, as first scored")
            for check in _scores_checks(model, runs[0].dataset, baselines)
            if check.state == CheckState.FAILED
        ]
    return [_audit_check(model, runs), *checks] if get_assay(model.assay).needs_labels else checks


def audit_flags(model: Model) -> list[str]:
    """From its card, which names those of its forebears too, wherever they were trained."""
    limits: list[str] = model.card["limits"]
    return [limit.removeprefix(FLAG_PREFIX) for limit in limits if limit.startswith(FLAG_PREFIX)]


def run_checks(model: Model, dataset: Dataset | None, *, site_id: UUID) -> None:
    """Queue the evaluations that the gate still lacks."""
    for baseline in _baselines(model):
        request_evaluation(dataset, model, baseline, site_id=site_id)


@transaction.atomic
def promote(
    model: Model, dataset: Dataset | None, *, override_reason: str, user: User
) -> tuple[Promotion, bool]:
    """A model is promoted once. Says whether that was now."""
    if earlier := Promotion.objects.filter(model=model).first():
        return earlier, False
    checks = gate_checks(model, dataset)
    unmet = [check for check in checks if check.state != CheckState.PASSED]
    if unmet and not override_reason:
        causes = " ".join(f"{check.title}: {check.message}" for check in unmet)
        raise ConflictError(f"The gate stops {model.name}. {causes} An override needs a reason.")
    promotion = Promotion.objects.create(
        model=model,
        dataset=dataset,
        checks=[asdict(check) for check in checks],
        override_reason=override_reason if unmet else "",
        created_by=user,
    )
    return promotion, True


def _baselines(model: Model) -> list[Model | None]:
    """`None` for its own scores, and then each model in force anywhere."""
    in_force = Plan().in_force(model.assay)
    current = [deployment.model for deployment in in_force]
    with_default = {it.site_id for it in in_force if not it.microscope_id}
    if None not in with_default and set(Site.objects.values_list("id", flat=True)) - with_default:
        current.append(starter_model(model.assay))
    return [None, *(each for each in dict.fromkeys(current) if each != model)]


def _audit_check(model: Model, runs: list[Training]) -> Check:
    title = "Bias audit"
    if flags := audit_flags(model):
        return Check(title, CheckState.FAILED, " ".join(flags))
    if all(run.only_calibrates for run in runs):
        message = "It was not trained on this server, so its training data were not audited here."
        return Check(title, CheckState.FAILED, message)
    checks = [check for run in runs for check in run.audit or ()]
    allowed = sum(check["has_run"] for check in checks)
    message = f"Nothing was flagged. Its data allowed {allowed} of {len(checks)} checks."
    if not allowed:
        message = "Its data had no negative slide, so the audit had nothing to compare."
    return Check(title, CheckState.PASSED, message)


def _scores_checks(
    model: Model, dataset: Dataset | None, baselines: list[Model | None]
) -> list[Check]:
    evaluations = model.evaluations.filter(dataset=dataset).select_related("job")
    by_baseline = {each.baseline_id: each for each in evaluations.order_by("created_at")}
    return [_scores_check(each, by_baseline.get(each.id if each else None)) for each in baselines]


def _scores_check(baseline: Model | None, evaluation: Evaluation | None) -> Check:
    title = f"Against {baseline.name}" if baseline else "Scores on test slides"
    if not evaluation:
        return Check(title, CheckState.NOT_RUN, "It has not been scored yet.")
    if failure := failure_of(evaluation.job):
        return Check(title, CheckState.NOT_RUN, failure)
    if not evaluation.result:
        return Check(title, CheckState.RUNNING, "It is being scored.")
    result = EvaluationResult(**evaluation.result)
    passes, message = _comparison(result) if baseline else _own_scores(result, evaluation.model)
    if evaluation.simulated:
        message += " The slides are simulated."
        if not evaluation.model.card["simulated"]:
            passes, message = False, f"{message} A model for real slides is judged on real ones."
    state = CheckState.PASSED if passes else CheckState.FAILED
    return Check(title, state, message, str(evaluation.id))


def _own_scores(result: EvaluationResult, model: Model) -> tuple[bool, str]:
    needed = MIN_COUNTING_F1 if get_assay(model.assay).is_quantitative else MIN_F1
    unsuitable, f1 = result.model.unsuitable_field_count, result.model.scores.get("f1")
    if unsuitable > MAX_UNSUITABLE_SHARE * result.field_count:
        return False, f"It finds {unsuitable} of {result.field_count} test fields unsuitable."
    if not f1:
        return False, "The test fields that it has not seen hold nothing to find."
    message = f"F1 is {f1.value:.2f} ({f1.low:.2f} to {f1.high:.2f}), and {needed} is needed."
    return f1.value >= needed, message


def _comparison(result: EvaluationResult) -> tuple[bool, str]:
    if result.baseline and result.baseline.unsuitable_field_count == result.field_count:
        return True, "That model cannot read these fields at all."
    if not TOLERANCES.keys() <= result.differences.keys():
        return False, "The test fields that neither has seen hold nothing to find."
    changes = {name: result.differences[name] for name in TOLERANCES}
    message = " ".join(
        f"{name.capitalize()} changes by {change.value:+.2f} ({change.low:+.2f} to "
        f"{change.high:+.2f}), and may fall by {TOLERANCES[name]}."
        for name, change in changes.items()
    )
    return all(change.value >= -TOLERANCES[name] for name, change in changes.items()), message
