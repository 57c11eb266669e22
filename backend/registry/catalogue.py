"""Registering models, and choosing the one that analyses a field."""

from functools import cache
from pathlib import Path

from backend.accounts.models import User
from backend.core.durable import write_durably
from backend.registry.models import Deployment, Model
from backend.slides.models import Field
from hemolux.assays import ASSAY_NAMES, get_assay
from hemolux.formats.model_file import Model as ModelFile


def keep_file(model_file: ModelFile) -> Path:
    path = Model(sha256=model_file.sha256).path
    if not path.exists():
        write_durably(path, model_file.to_bytes())
    return path


def register_model(model_file: ModelFile, *, user: User | None = None) -> tuple[Model, bool]:
    """Keep a model, once for each content. Says whether it is new."""
    manifest = model_file.manifest
    assay = get_assay(manifest.assay)
    objective_na = assay.objective_na(model_file)
    keep_file(model_file)
    return Model.objects.get_or_create(
        sha256=model_file.sha256,
        defaults={
            "assay": assay.name,
            "classes": manifest.classes,
            "threshold": manifest.threshold,
            "card": manifest.card.model_dump(mode="json"),
            "pattern": manifest.pattern and manifest.pattern.model_dump(mode="json"),
            "objective_na": objective_na,
            "created_by": user,
        },
    )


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


def deployed_model(field: Field) -> Model:
    """The microscope's model, or else the site's, the installation's or the starter."""
    session, slide = field.session, field.session.slide
    deployments = Deployment.objects.filter(model__assay=slide.assay).select_related("model")
    if field.capture and field.capture["is_colour"]:
        # No pattern applies to a photograph, and a real one is never left to a simulated model.
        deployments = deployments.filter(model__pattern__isnull=True)
        if not (slide.simulated or field.capture["optics"]["simulated"]):
            deployments = deployments.filter(model__card__simulated=False)
    places = [(slide.site_id, session.microscope_id), (slide.site_id, None), (None, None)]
    for site_id, microscope_id in dict.fromkeys(places):
        if newest := deployments.filter(site=site_id, microscope=microscope_id).last():
            return newest.model
    return starter_model(slide.assay)


@cache
def _starter_file(assay_name: str) -> ModelFile:
    return ModelFile.load(get_assay(assay_name).starter_path)
