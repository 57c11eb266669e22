"""From an upload's files to stored captures and their labels."""

import mimetypes
import shutil
from functools import lru_cache

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from backend.analysis.reconstructed import keep_reconstructed
from backend.analysis.results import first_model, request_analysis
from backend.analysis.screening import screen_field
from backend.jobs.models import Job
from backend.jobs.running import Run
from backend.labels.versions import import_labels
from backend.registry.rollout import deployed_model
from backend.slides.captures import assemble_frames
from backend.slides.ingest import PLAN_SESSION, STORE_FIELD, require_unchanged, store_when_ready
from backend.slides.models import Field, File, Session, Slide
from backend.slides.tiles import bright_frame
from hemolux.api import setup_for
from hemolux.assays import get_assay
from hemolux.clinical.overlap import fingerprint
from hemolux.durable import make_folder
from hemolux.errors import InputError
from hemolux.formats.folder import FolderPlan, PlannedField, plan_folder
from hemolux.formats.images import is_image_name
from hemolux.formats.names import is_hidden, suffix_of
from hemolux.formats.ome_zarr import describe_stored, write_capture
from hemolux.formats.setup import Setup
from hemolux.optics.capture import Capture
from hemolux.progress import Progress
from workers.runner import job_task

# Chunks of this and other uploads wait while a transaction is open.
_FIELDS_PER_TRANSACTION = 100
# Cameras' and microscopes' formats, which a system's table of media types may lack.
_OTHER_IMAGE_SUFFIXES = {
    *(".arw", ".avif", ".cr2", ".cr3", ".dng", ".jp2", ".jxl", ".nef", ".orf", ".raw", ".webp"),
    *(".czi", ".dcm", ".fits", ".lif", ".lsm", ".mrxs", ".nd2", ".ndpi", ".oib", ".svs", ".vsi"),
}
_ARCHIVE_SUFFIXES = {".7z", ".bz2", ".gz", ".rar", ".tar", ".tgz", ".xz", ".zip", ".zst"}


@job_task(PLAN_SESSION)
def plan_session(run: Run, session_id: str) -> None:
    """Make a row for each field, and queue those whose files have all arrived."""
    session = Session.objects.get(id=session_id)
    run.report(Progress("Reading the folder", 0, 0))
    if lost := session.files.filter(guides_plan=True, abandoned=True).first():
        raise InputError(f"{lost.problem}, and the images cannot be read without it")
    require_unchanged(session.files.filter(guides_plan=True))
    plan = _plan(session)
    unread = {name: f"{name}: {why}" for name in plan.ignored if (why := _why_unread(name))}
    problems = [*plan.problems, *unread.items()]
    files = {file.name: file for file in session.files.all()}
    numbered = list(enumerate(plan.fields))
    for start in range(0, len(numbered), _FIELDS_PER_TRANSACTION):
        run.report(Progress("Listing fields", start, len(numbered)))
        _add_fields(session, numbered[start : start + _FIELDS_PER_TRANSACTION], files)
    with run.succeeding():
        _take_back_dismissal(session.files.all())
        session.planning_problems = problems
        session.save(update_fields=["planning_problems"])
        for name in set(plan.ignored) - set(unread):
            session.files.filter(name=name).update(ignored=True)
        for name, message in problems:
            session.files.filter(name=name, problem="").update(problem=message)


def _why_unread(name: str) -> str | None:
    """For a file that may hold a field: a slide that lacks it has not been searched in full."""
    if is_hidden(name) or is_image_name(name):
        return None
    suffix = suffix_of(name)
    if not suffix:
        return "Its name has no extension. If it is an image, add one, such as .jpg."
    if suffix in _ARCHIVE_SUFFIXES:
        return "Hemolux does not open archives. Unpack it, and add its images."
    media_type = mimetypes.guess_type(f"file{suffix}")[0] or ""
    if suffix in _OTHER_IMAGE_SUFFIXES or media_type.startswith(("image/", "video/")):
        return "Hemolux does not read this format. Save it as TIFF, PNG or JPEG."
    return None


@transaction.atomic
def _add_fields(
    session: Session, numbered: list[tuple[int, PlannedField]], files: dict[str, File]
) -> None:
    ids = []
    for position, planned in numbered:
        field, _ = session.fields.get_or_create(
            name=planned.name, defaults={"position": position, "source_slide": planned.slide or ""}
        )
        field.files.add(*(files[name] for name in planned.file_names))
        ids.append(field.id)
    store_when_ready(Field.objects.filter(id__in=ids))


@job_task(STORE_FIELD)
def store_field(run: Run, field_id: str) -> Job | None:
    """Store one capture with its labels. Its analysis runs next, ahead of the other files."""
    field = Field.objects.select_related("session__slide").get(id=field_id)
    run.report(Progress("Storing", 0, 0))
    if field.declared:
        return _store_agents_field(run, field)
    planned = _plan(field.session).fields[field.position]
    if planned.name != field.name:
        raise InputError(f"{field.name}: Hemolux was upgraded in mid-upload. Upload it again.")
    require_unchanged(field.files.all())
    capture = planned.open()
    _write(field, capture)
    try:
        labels = planned.labels_in(capture)
    except InputError as error:
        field.label_problem = f"{error}. None of this field's labels were imported."
    model = deployed_model(field)
    keep_reconstructed(field, model)
    with run.succeeding():
        field.stored_at = timezone.now()
        field.save(update_fields=["stored_at", "capture", "label_problem"])
        _take_back_dismissal(field.files.all())
        if capture.optics.simulated:
            Slide.objects.filter(id=field.session.slide_id).update(simulated=True)
        if planned.labels is not None and not field.label_problem:
            assert field.session.created_by, "only an agent's session has no uploader"
            every_class = get_assay(field.session.slide.assay).classes
            vouched = every_class if field.session.labels_complete else ()
            import_labels(
                field,
                labels,
                complete_classes=planned.complete_classes.union(vouched),
                author=field.session.created_by,
            )
        return request_analysis(field, model).job


def _store_agents_field(run: Run, field: Field) -> Job | None:
    """A worker analyses it only if its agent did not."""
    require_unchanged(field.files.all())
    _write(field, assemble_frames(field))
    keep_reconstructed(field, first_model(field))
    with run.succeeding():
        field.stored_at = timezone.now()
        field.save(update_fields=["stored_at", "capture"])
        _take_back_dismissal(field.files.all())
        if field.analyses.filter(is_current=True).exists():
            return None
        return request_analysis(field, first_model(field)).job


def _take_back_dismissal(files: QuerySet[File]) -> None:
    """A retry has succeeded, so the slide no longer does without these."""
    files.exclude(dismissed_at=None).update(dismissed_at=None, dismissed_by=None)


def _write(field: Field, capture: Capture) -> None:
    path = field.capture_path
    make_folder(path.parent)
    if field.job and field.job.attempt > 1:
        for left_by_dead_worker in path.parent.glob(f".{path.name}.*"):
            shutil.rmtree(left_by_dead_worker)
    write_capture(capture, path)
    stored = describe_stored(path)
    field.capture = {
        "width": capture.width,
        "height": capture.height,
        "frames": capture.frames,
        "dtype": capture.dtype.name,
        "is_colour": capture.is_colour,
        "is_recording": bool(capture.recording),
        "bright_frame": bright_frame(path),
        "optics": capture.optics.model_dump(mode="json"),
        "levels": [{"width": width, "height": height} for height, width in stored.levels],
        "display_range": stored.display_range,
    }
    if "overlaps" not in (field.screening or {}):
        screen_field(
            field,
            fingerprint=fingerprint(capture),
            width=capture.width,
            height=capture.height,
            pixel_size_um=capture.optics.pixel_size_um,
        )


@lru_cache(maxsize=8)
def _plan(session: Session) -> FolderPlan:
    """Cached, or each field would read all of labels.csv. What it depends on never changes."""
    files = {file.name: file.path for file in session.files.all()}
    return plan_folder(files, overrides=Setup(**setup_for(session.slide.assay, session.optics)))
