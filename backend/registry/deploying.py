"""Deploying a promoted model, and withdrawing it again."""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from backend.accounts.access import require_installation_admin, require_role, sites_of
from backend.accounts.models import Role, User
from backend.core.errors import ConflictError
from backend.microscopes.models import Microscope
from backend.registry.catalogue import standing
from backend.registry.fit import fit_of
from backend.registry.models import Deployment, Model, Rollback
from backend.registry.rollout import Plan


@transaction.atomic
def deploy(
    model: Model,
    *,
    microscopes: Sequence[Microscope] = (),
    site_ids: Sequence[UUID | None] = (),
    user: User,
) -> list[Deployment]:
    """Deploy to all of these places or to none. The site `None` is the installation."""
    places = [(each.site_id, each.id) for each in microscopes] + [(id, None) for id in site_ids]
    for site_id in {site_id for site_id, _ in places}:
        if site_id:
            require_role(user, Role.MODEL_MANAGER, site_id)
        else:
            require_installation_admin(user)
    if not model.is_promoted:
        raise ConflictError(f"{model.name} has not passed the gate. Promote it first.")
    for microscope in microscopes:
        if refusal := fit_of(model, microscope).refusal:
            raise ConflictError(f"{microscope.name} cannot run {model.name}. {refusal}")
    return Deployment.objects.bulk_create(
        Deployment(model=model, site_id=site_id, microscope_id=microscope_id, created_by=user)
        for site_id, microscope_id in dict.fromkeys(places)
    )


@transaction.atomic
def roll_back(
    model: Model, *, microscopes: Sequence[Microscope] | None, reason: str, user: User
) -> Rollback:
    """Withdraw a model from some microscopes, or from every place that `user` manages."""
    managed = Q(site__in=sites_of(user, Role.MODEL_MANAGER))
    if user.is_installation_admin:
        managed |= Q(site=None)
    deployments = standing().filter(managed, model=model)
    if microscopes is not None:
        deployments = deployments.filter(microscope__in=microscopes)
    withdrawn = list(deployments)
    if not withdrawn:
        raise ConflictError(f"{model.name} has no deployment there that you can withdraw.")
    rollback = Rollback.objects.create(model=model, reason=reason, created_by=user)
    rollback.deployments.set(withdrawn)
    plan = Plan()
    for microscope in microscopes or ():
        wanted = plan.wanted(microscope, model.assay)
        if wanted.deployment and wanted.model == model:
            raise ConflictError(
                f"{microscope.name} would still get {model.name} as a default. Roll it back "
                "everywhere, or deploy another model to that microscope."
            )
    return rollback
