"""Registering models, and reading which deployments stand."""

from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from backend.accounts.models import User
from backend.core.durable import write_durably
from backend.registry.models import Deployment, Model
from hemolux.assays import ASSAY_NAMES, get_assay
from hemolux.errors import InputError
from hemolux.formats.model_file import Model as ModelFile
from hemolux.optics.capture import Optics

# A site and one of its microscopes. With no microscope, the site; with neither, the installation.
Place = tuple[UUID | None, UUID | None]


def keep_file(model_file: ModelFile) -> Path:
    path = Model(sha256=model_file.sha256).path
    if not path.exists():
        write_durably(path, model_file.to_bytes())
    return path


def register_model(model_file: ModelFile, *, user: User | None = None) -> tuple[Model, bool]:
    """Keep a model, once for each content. Says whether it is new."""
    manifest = model_file.manifest
    assay = get_assay(manifest.assay)
    if assay.classes and (foreign := sorted(set(manifest.classes) - set(assay.classes))):
        raise InputError(f"The model finds {foreign[0]!r}, which the {assay.name} assay lacks.")
    objective_na = assay.objective_na(model_file)
    keep_file(model_file)
    if known := Model.objects.filter(sha256=model_file.sha256).first():
        return known, False
    with transaction.atomic():
        return Model.objects.get_or_create(
            sha256=model_file.sha256,
            defaults={
                "assay": assay.name,
                "version": Model.objects.filter(assay=assay.name).count() + 1,
                "classes": manifest.classes,
                "threshold": manifest.threshold,
                "card": manifest.card.model_dump(mode="json"),
                "pattern": manifest.pattern and manifest.pattern.model_dump(mode="json"),
                "objective_na": objective_na,
                "created_by": user,
            },
        )


def import_model(content: bytes, *, user: User) -> tuple[Model, bool]:
    """Register a file from elsewhere, once its settings and networks have been read."""
    from hemolux.detect.graphs import require_loadable

    model_file = ModelFile.from_bytes(content, name="The uploaded file")
    assay = get_assay(model_file.manifest.assay)
    # Every roll-out asks these two, which raise if a part that they read is missing.
    assay.misfit(model_file, Optics())
    assay.capture_plan(model_file)
    for graph in model_file.graphs.values():
        require_loadable(graph)
    return register_model(model_file, user=user)


def register_starters() -> None:
    for assay_name in ASSAY_NAMES:
        starter_model(assay_name)


def starter_model(assay_name: str) -> Model:
    """The starter of this release. Those of earlier releases stay, for the findings they made."""
    model, _ = register_model(_starter_file(assay_name))
    if not model.is_starter:
        model.is_starter = True
        model.save(update_fields=["is_starter"])
    return model


def standing(at: datetime | None = None) -> QuerySet[Deployment]:
    """The deployments that had been made and not withdrawn at a time, or now. Oldest first."""
    deployments = Deployment.objects.order_by("id")
    if at is None:
        return deployments.filter(rollbacks=None)
    return deployments.filter(created_at__lte=at).exclude(rollbacks__created_at__lte=at)


def places_of(site_id: UUID, microscope_id: UUID | None) -> list[Place]:
    """Where a deployment may come from, the nearest first."""
    return list(dict.fromkeys([(site_id, microscope_id), (site_id, None), (None, None)]))


@lru_cache(maxsize=8)
def read_file(path: Path) -> ModelFile:
    """A model's file never changes, so it is read once."""
    return ModelFile.load(path)


@cache
def _starter_file(assay_name: str) -> ModelFile:
    return ModelFile.load(get_assay(assay_name).starter_path)
