"""Which model each microscope should run, and which one it says that it does."""

import logging
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from backend.microscopes.models import Microscope
from backend.registry.catalogue import Place, places_of, standing, starter_model
from backend.registry.fit import fit_of
from backend.registry.models import Acknowledgement, Deployment, Model, Rollback
from backend.slides.models import Field
from hemolux.assays import ASSAY_NAMES, get_assay
from hemolux.optics.pattern_mapping import MappedPattern

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Wanted:
    """`light` is the model's pattern on the microscope's own array. A starter has no deployment."""

    model: Model
    deployment: Deployment | None = None
    light: MappedPattern | None = None
    # Why a nearer or newer deployment is not the one.
    passed_over: str = ""
    fit_note: str = ""


class Plan:
    """The deployments that stand at one time, read once for any number of microscopes."""

    def __init__(self, at: datetime | None = None) -> None:
        self._starters = {assay: starter_model(assay) for assay in ASSAY_NAMES}
        if at:
            earlier = Model.objects.filter(is_starter=True, created_at__lte=at)
            self._starters |= {model.assay: model for model in earlier.order_by("created_at")}
        self._newest_first: dict[tuple[str, Place], list[Deployment]] = defaultdict(list)
        for each in standing(at).reverse().prefetch_related("model", "created_by"):
            self._newest_first[each.model.assay, (each.site_id, each.microscope_id)].append(each)

    def wanted(self, microscope: Microscope, assay: str) -> Wanted:
        """A site's default, or an array that has lost LEDs, never forces a model that won't fit."""
        passed_over = ""
        for place in places_of(microscope.site_id, microscope.id):
            for deployment in self._newest_first[assay, place]:
                fit = fit_of(deployment.model, microscope)
                if not fit.refusal:
                    return Wanted(deployment.model, deployment, fit.light, passed_over, fit.note)
                passed_over = passed_over or f"{deployment.model.name}: {fit.refusal}"
        return Wanted(self._starters[assay], passed_over=passed_over)

    def in_force(self, assay: str) -> list[Deployment]:
        """The newest deployment of each place."""
        return [
            deployments[0]
            for (of_assay, _), deployments in self._newest_first.items()
            if of_assay == assay and deployments
        ]


def wanted_models(microscope: Microscope) -> dict[str, Wanted]:
    plan = Plan()
    return {assay: plan.wanted(microscope, assay) for assay in ASSAY_NAMES}


def deployed_model(field: Field) -> Model:
    """The model that the field's microscope wants, among those that suit its kind of picture."""
    session, slide = field.session, field.session.slide
    deployments = standing().filter(model__assay=slide.assay)
    if field.capture and field.capture["is_colour"]:
        # No pattern applies to a photograph, and a real one is never left to a simulated model.
        deployments = deployments.filter(model__pattern__isnull=True)
        is_real = not (slide.simulated or field.capture["optics"]["simulated"])
        if is_real and get_assay(slide.assay).needs_labels:
            deployments = deployments.filter(model__card__simulated=False)
    for site_id, microscope_id in places_of(slide.site_id, session.microscope_id):
        here = deployments.filter(site=site_id, microscope=microscope_id)
        for deployment in here.select_related("model").reverse():
            if not (session.microscope and fit_of(deployment.model, session.microscope).refusal):
                return deployment.model
    return starter_model(slide.assay)


def deployment_revision() -> Hashable:
    """Changes with every deployment and roll-back, and is cheap enough to poll."""
    return Deployment.objects.count(), Rollback.objects.count()


def acknowledge(
    microscope: Microscope, *, sha256: str, problem: str = "", at: datetime | None = None
) -> None:
    """Record that a microscope runs a model or, with a `problem`, cannot. A repeat adds nothing."""
    model = Model.objects.filter(sha256=sha256).first()
    if not model:
        logger.warning("%s reports a model that this server lacks: %s", microscope.name, sha256)
        return
    with transaction.atomic():
        said = Acknowledgement.objects.filter(microscope=microscope, model__assay=model.assay)
        # A microscope repeats both what it runs and what it cannot, so each has its own last word.
        last = (said if problem else said.filter(problem="")).last()
        if not last or (last.model_id, last.problem) != (model.id, problem):
            Acknowledgement.objects.create(
                microscope=microscope, model=model, problem=problem, created_at=at or timezone.now()
            )
