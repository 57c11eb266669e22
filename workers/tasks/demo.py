"""Simulated slides, which arrive the way that any upload does."""

import hashlib
import tempfile
import uuid
from pathlib import Path
from typing import Any

from backend.demo.content import SIMULATE_SLIDE
from backend.jobs.running import Run
from backend.slides.ingest import MAX_CHUNK_BYTES, DeclaredFile, declare_session, receive_chunk
from backend.slides.models import Slide
from hemolux.assays import get_assay
from hemolux.progress import Progress
from workers.runner import job_task


@job_task(SIMULATE_SLIDE)
def simulate_slide(run: Run, slide_id: str, settings: dict[str, Any]) -> None:
    """Ids and pixels follow from the slide, so a second attempt only resumes the first."""
    slide = Slide.objects.get(id=slide_id)
    assert slide.created_by
    assay = get_assay(slide.assay)
    run.report(Progress("Simulating", 0, 0))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        assay.simulate(folder, assay.simulation_settings(**settings), on_progress=run.report)
        contents = {path.name: path.read_bytes() for path in folder.glob("*.*")}
    files = [
        DeclaredFile(uuid.uuid5(slide.id, name), name, len(content), _sha256(content))
        for name, content in sorted(contents.items())
    ]
    declare_session(
        id=uuid.uuid5(slide.id, "session"),
        slide=slide,
        files=files,
        user=slide.created_by,
        labels_complete=True,
        chunk_bytes=MAX_CHUNK_BYTES,
    )
    for file in files:
        for index, start in enumerate(range(0, file.size_bytes, MAX_CHUNK_BYTES)):
            chunk = contents[file.name][start : start + MAX_CHUNK_BYTES]
            receive_chunk(file.id, index, chunk, sha256=_sha256(chunk))
    with run.succeeding():
        pass


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
