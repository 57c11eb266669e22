"""An agent's sessions, which grow field by field. Their frames arrive as any upload's files do."""

from uuid import UUID

from django.db import transaction
from django.utils import timezone

from backend.core.errors import ConflictError, IdTakenError
from backend.core.records import create_once
from backend.microscopes.calibrations import note_calibration
from backend.microscopes.models import Microscope
from backend.slides.ingest import DeclaredFile, add_files
from backend.slides.models import Field, File, Session, Slide
from hardware_agent.protocol import CHUNK_BYTES
from hardware_agent.protocol.deliveries import EndNote, FieldNote
from hemolux.assays import ASSAY_NAMES
from hemolux.errors import InputError
from hemolux.formats.limits import MAX_FRAMES


@transaction.atomic
def declare_field(microscope: Microscope, note: FieldNote) -> None:
    """A repeat changes nothing."""
    if not note.frames:
        raise InputError(f"{note.name} has no frames.")
    session = _session(microscope, note)
    x_um, y_um = note.stage_um or (None, None)
    field, created = create_once(
        Field,
        id=note.id,
        session=session,
        position=note.position,
        defaults={
            "name": note.name,
            "problem": note.problem,
            "stage_x_um": x_um,
            "stage_y_um": y_um,
            "calibration": note.calibration and note_calibration(microscope, note.calibration),
            "declared": note.model_dump(
                mode="json", include={"lighting", "optics", "problem", "recording"}
            ),
        },
    )
    if created:
        frames = [
            DeclaredFile(each.id, f"{note.name}/{each.name}", each.size_bytes, each.sha256)
            for each in note.frames
        ]
        field.files.add(*add_files(session, frames, first_position=note.position * MAX_FRAMES))
        Session.objects.filter(id=session.id).update(is_open=True)


def field_of(microscope: Microscope, id: UUID) -> Field:
    fields = Field.objects.filter(session__microscope=microscope).exclude(declared=None)
    if field := fields.select_related("session__slide").filter(id=id).first():
        return field
    raise InputError("This microscope has declared no such field.")


@transaction.atomic
def awaited_frames(field: Field) -> list[File]:
    """Its frames are wanted even if someone gave up waiting for them."""
    if field.files.filter(abandoned=True).update(abandoned=False, problem=""):
        field.problem = field.declared["problem"] if field.declared else ""
        field.save(update_fields=["problem"])
    return list(field.files.select_related("session"))


@transaction.atomic
def end_session(microscope: Microscope, note: EndNote) -> None:
    sessions = Session.objects.filter(id=note.session, microscope=microscope)
    held = Field.objects.filter(session__in=sessions).count()
    if held != note.field_count:
        raise ConflictError(f"The server has {held} of a slide's {note.field_count} fields.")
    sessions.update(is_open=False)


def _session(microscope: Microscope, field: FieldNote) -> Session:
    """Only the first field makes the slide, which people may correct afterwards."""
    note = field.slide
    if session := Session.objects.filter(id=note.session).first():
        if (session.microscope_id, session.model_sha256) != (microscope.id, note.model_sha256):
            raise IdTakenError
        return session
    if note.assay not in ASSAY_NAMES:
        raise InputError(f"This server has no {note.assay} assay. Upgrade it.")
    if Slide.objects.filter(id=note.id).exists():
        raise IdTakenError
    slide = Slide.objects.create(
        id=note.id,
        site_id=microscope.site_id,
        accession_number=note.accession_number,
        patient_code=note.patient_code,
        assay=note.assay,
        simulated=field.optics.simulated,
    )
    # A backlog may arrive weeks late. A time that cannot be true is of a PC with no clock set.
    now = timezone.now()
    return Session.objects.create(
        created_at=note.started_at if microscope.created_at <= note.started_at <= now else now,
        id=note.session,
        slide=slide,
        microscope=microscope,
        model_sha256=note.model_sha256,
        chunk_bytes=CHUNK_BYTES,
    )
