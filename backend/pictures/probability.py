"""A model's probability for each pixel of a field: computed by a worker, and drawn over it."""

import io
from pathlib import Path

import numpy as np
from django.conf import settings
from django.db import transaction
from django.http import Http404
from numpy.typing import NDArray

from backend.analysis.models import Analysis, FieldState
from backend.core.errors import ConflictError
from backend.jobs.models import STOPPED, Job, Queue
from backend.jobs.queueing import JobKind, enqueue, retry
from backend.slides.tiles import open_square, padded, to_image
from hemolux.assays import get_assay
from hemolux.assays.interface import Assay
from hemolux.formats.ome_zarr import write_capture
from hemolux.optics.capture import EVERYTHING, Capture

# Not in the analysis queue, where a patient would wait behind it.
MAP_PROBABILITIES = JobKind("map_probabilities", Queue.TRAINING)

_STEPS = 255
_SHARES = np.linspace(0, 1, _STEPS + 1)
# Clear at 0, through orange, to yellow at 1: no stain has these colours.
_PALETTE = np.stack(
    [np.full_like(_SHARES, 255), 60 + 175 * _SHARES, 60 * _SHARES, 255 * _SHARES**0.7], axis=1
).astype(np.uint8)


def can_map(analysis: Analysis) -> bool:
    gives_maps = type(get_assay(analysis.model.assay)).map_pixels is not Assay.map_pixels
    return gives_maps and analysis.outcome == FieldState.ANALYSED


def map_job(analysis: Analysis) -> Job | None:
    return Job.objects.filter(
        kind=MAP_PROBABILITIES.name,
        site=analysis.field.session.slide.site_id,
        field=analysis.field_id,
        arguments__analysis_id=str(analysis.id),
    ).first()


@transaction.atomic
def request_map(analysis: Analysis) -> None:
    """Queue the map, unless it is made or under way."""
    if not (can_map(analysis) and analysis.field.stored_at):
        raise ConflictError("This model gives no probability map of this field.")
    job = map_job(analysis)
    if job is None:
        # It names no slide, since a slide's jobs are shown as work on its result.
        enqueue(
            MAP_PROBABILITIES,
            site_id=analysis.field.session.slide.site_id,
            title=f"Map {analysis.field.name}",
            arguments={"analysis_id": str(analysis.id)},
            field=analysis.field_id,
        )
    elif job.state in STOPPED:
        retry(job)


def store_map(analysis: Analysis, probabilities: NDArray[np.float32]) -> None:
    steps = np.rint(probabilities * _STEPS).astype(np.uint8)
    write_capture(Capture(steps[None], name="probability"), _path_of(analysis))


def render_map_tile(analysis: Analysis, level: int, column: int, row: int) -> bytes:
    """A PNG on the grid of the field's own tiles, whose palette index is 255 × probability."""
    if not _path_of(analysis).exists():
        raise Http404
    capture, rows, columns = open_square(_path_of(analysis), level, column, row)
    image = to_image(padded(capture.read(EVERYTHING, rows, columns)))
    image.putpalette(_PALETTE.tobytes(), "RGBA")
    encoded = io.BytesIO()
    image.save(encoded, "PNG", compress_level=3)
    return encoded.getvalue()


def _path_of(analysis: Analysis) -> Path:
    return settings.DATA_DIR / "maps" / f"{analysis.id}.ome.zarr"
