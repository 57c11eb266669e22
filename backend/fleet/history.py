"""All that has decided which model a microscope runs."""

from dataclasses import dataclass
from datetime import datetime

from django.db import models
from django.db.models import Q

from backend.microscopes.models import Microscope
from backend.registry.catalogue import places_of
from backend.registry.models import Acknowledgement, Deployment, Model, Rollback


class EventKind(models.TextChoices):
    DEPLOYED = "deployed"
    ROLLED_BACK = "rolled_back"
    ACKNOWLEDGED = "acknowledged"
    REFUSED = "refused"


@dataclass(frozen=True)
class Event:
    at: datetime
    kind: EventKind
    model: Model
    by: str = ""
    note: str = ""


def history_of(microscope: Microscope) -> list[Event]:
    """The newest first."""
    places = Q()
    for site_id, microscope_id in places_of(microscope.site_id, microscope.id):
        places |= Q(site=site_id, microscope=microscope_id)
    deployments = Deployment.objects.filter(places)
    rollbacks = Rollback.objects.filter(deployments__in=deployments).distinct()
    said = Acknowledgement.objects.filter(microscope=microscope).prefetch_related("model")
    events = [
        Event(it.created_at, EventKind.DEPLOYED, it.model, it.created_by.username, _reach(it))
        for it in deployments.prefetch_related("model", "created_by")
    ]
    events += [
        Event(it.created_at, EventKind.ROLLED_BACK, it.model, it.created_by.username, it.reason)
        for it in rollbacks.prefetch_related("model", "created_by")
    ]
    for it in said:
        kind = EventKind.REFUSED if it.problem else EventKind.ACKNOWLEDGED
        events.append(Event(it.created_at, kind, it.model, note=it.problem))
    return sorted(events, key=lambda event: event.at, reverse=True)


def _reach(deployment: Deployment) -> str:
    if deployment.microscope_id:
        return ""
    return f"As the {'site' if deployment.site_id else 'installation'}'s default"
