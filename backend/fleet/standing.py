"""What each microscope should run and does run, now or at any earlier time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import models
from django.db.models import Max, QuerySet

from backend.microscopes.models import Microscope
from backend.registry.models import Acknowledgement, Model
from backend.registry.rollout import Plan, Wanted
from hemolux.assays import ASSAY_NAMES


class RolloutState(models.TextChoices):
    """With no agent, the server analyses the microscope's uploads with the wanted model."""

    ACKNOWLEDGED = "acknowledged"
    WAITING = "waiting"
    REFUSED = "refused"
    NO_AGENT = "no_agent"


@dataclass(frozen=True)
class Running:
    """One assay on one microscope."""

    assay: str
    wanted: Wanted
    acknowledged: Acknowledgement | None
    problem: str
    has_agent: bool

    @property
    def running(self) -> Model | None:
        return self.acknowledged.model if self.acknowledged else None

    @property
    def live(self) -> Model:
        return self.running or self.wanted.model

    @property
    def state(self) -> RolloutState:
        if self.running == self.wanted.model:
            return RolloutState.ACKNOWLEDGED
        if self.problem:
            return RolloutState.REFUSED
        return RolloutState.WAITING if self.has_agent else RolloutState.NO_AGENT


def running_on(
    microscopes: Sequence[Microscope], at: datetime | None = None
) -> dict[Microscope, list[Running]]:
    said = Acknowledgement.objects.filter(microscope__in=microscopes)
    said = said.filter(created_at__lte=at) if at else said
    plan, last_words, accepted = Plan(at), _newest(said), _newest(said.filter(problem=""))

    def running(microscope: Microscope, assay: str) -> Running:
        wanted, last = plan.wanted(microscope, assay), last_words.get((microscope.id, assay))
        problem = last.problem if last and last.model == wanted.model else ""
        enrolled_at = microscope.enrolled_at
        has_agent = bool(enrolled_at and (not at or enrolled_at <= at))
        return Running(assay, wanted, accepted.get((microscope.id, assay)), problem, has_agent)

    return {each: [running(each, assay) for assay in ASSAY_NAMES] for each in microscopes}


def _newest(said: QuerySet[Acknowledgement]) -> dict[tuple[object, str], Acknowledgement]:
    ids = said.values("microscope", "model__assay").annotate(newest=Max("id")).values("newest")
    newest = Acknowledgement.objects.filter(id__in=ids).prefetch_related("model")
    return {(each.microscope_id, each.model.assay): each for each in newest}
