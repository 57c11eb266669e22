"""A field's spectra and clusters: computed by a worker when someone first asks, and then kept."""

from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.http import Http404
from PIL import Image

from backend.core.durable import write_durably
from backend.core.errors import ConflictError
from backend.jobs.models import STOPPED, Job, Queue
from backend.jobs.queueing import JobKind, enqueue, retry
from backend.slides.models import Field
from backend.slides.tiles import as_jpeg
from hemolux.assays import get_assay
from hemolux.assays.exploration import Exploration, Figures
from hemolux.optics.bands import MODES

# Not in the analysis queue, where a patient would wait behind it.
EXPLORE_FIELD = JobKind("explore_field", Queue.TRAINING)


def exploration_job(field: Field) -> Job | None:
    site_id = field.session.slide.site_id
    return Job.objects.filter(kind=EXPLORE_FIELD.name, site=site_id, field=field.id).first()


@transaction.atomic
def request_exploration(field: Field) -> None:
    """Queue it, unless it is made or under way."""
    if not (get_assay(field.session.slide.assay).explores and field.stored_at):
        raise ConflictError("This field has no spectra to explore, or its frames have not arrived.")
    job = exploration_job(field)
    if job is None:
        # It names no slide, since a slide's jobs are shown as work on its result.
        enqueue(
            EXPLORE_FIELD,
            site_id=field.session.slide.site_id,
            title=f"Explore {field.name}",
            arguments={"field_id": str(field.id)},
            field=field.id,
        )
    elif job.state in STOPPED:
        retry(job)


def store_exploration(field: Field, exploration: Exploration) -> None:
    """The figures come last, since they say that all is there."""
    for mode, picture in exploration.pictures.items():
        write_durably(_path(field, f"{mode}.jpg"), as_jpeg(Image.fromarray(picture), quality=90))
    write_durably(_path(field, "figures.json"), exploration.figures.model_dump_json().encode())


def stored_figures(field: Field) -> Figures | None:
    path = _path(field, "figures.json")
    return Figures.model_validate_json(path.read_bytes()) if path.exists() else None


def stored_picture(field: Field, mode: str) -> bytes:
    if mode not in MODES or not (path := _path(field, f"{mode}.jpg")).exists():
        raise Http404
    return path.read_bytes()


def _path(field: Field, name: str) -> Path:
    return settings.DATA_DIR / "explorations" / str(field.id) / name
