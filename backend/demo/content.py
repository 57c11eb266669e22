"""The demo's sites, models and slides. Workers simulate the pixels while the server runs."""

from pathlib import Path

from django.db import transaction

from backend.accounts.models import Site, User
from backend.accounts.users import create_user
from backend.jobs.models import Queue
from backend.jobs.queueing import JobKind, enqueue
from backend.registry.catalogue import register_model
from backend.registry.models import Deployment
from backend.slides.models import Slide
from hemolux.formats.model_file import Model

USERNAME = "demo"
SIMULATED_SITE = "Simulated slides"
SIMULATE_SLIDE = JobKind("simulate_slide", Queue.TRAINING)

_MODELS = Path(__file__).parent / "models"
# Each field is of a simulated film of its own, so that training has one to hold out.
# The models were trained on the same simulated microscopes, and never saw these seeds.
_SLIDES = {
    "SIM-flow": ("flow", {"seed": 906, "rounds": 1, "frames": 2500}),
    "SIM-thin-infected": (
        "thin",
        {"seed": 901, "slides": 3, "size_px": 320, "infected_share": 0.15},
    ),
    "SIM-thin-healthy": ("thin", {"seed": 902, "slides": 1, "size_px": 320, "infected_share": 0}),
    "SIM-thick": ("thick", {"seed": 903, "slides": 3, "size_px": 384}),
    "SIM-unstained": ("spectral", {"seed": 905, "slides": 2, "infected_share": 0.08}),
    "SIM-platelets": (
        "platelets",
        {"seed": 904, "slides": 1, "fields_per_slide": 4, "size_px": 768, "platelets_per_ul": 1e5},
    ),
}


@transaction.atomic
def create_demo() -> User:
    user = create_user(USERNAME, is_installation_admin=True)
    Site.objects.create(name="Demo clinic")
    site = Site.objects.create(name=SIMULATED_SITE, simulated=True)
    for path in sorted(_MODELS.glob("*.hemolux")):
        model, _ = register_model(Model.load(path))
        Deployment.objects.create(model=model, site=site, created_by=user)
    for accession_number, (assay, settings) in _SLIDES.items():
        slide = Slide.objects.create(
            site=site,
            accession_number=accession_number,
            assay=assay,
            simulated=True,
            created_by=user,
        )
        enqueue(
            SIMULATE_SLIDE,
            site_id=site.id,
            title=f"Simulate {accession_number}",
            arguments={"slide_id": str(slide.id), "settings": settings},
            slide=slide.id,
        )
    return user
