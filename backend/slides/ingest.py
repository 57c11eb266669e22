"""How pixels arrive: declared files, sent in checksummed chunks, in any order, any number of times.

Nothing here knows of HTTP. A call returns only once what it accepted is synced to disk.
"""

import errno
import hashlib
import shutil
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from itertools import groupby
from pathlib import Path
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import IntegrityError, connection, transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Concat
from django.utils import timezone

from backend.accounts.models import User
from backend.core.durable import write_at
from backend.core.errors import (
    ChecksumError,
    ConflictError,
    DiskFullError,
    IdTakenError,
    TooLargeError,
)
from backend.core.records import create_once
from backend.jobs.models import Queue, failure_of
from backend.jobs.queueing import JobKind, enqueue
from backend.microscopes.models import Microscope
from backend.slides.models import AWAITED, Chunk, Field, File, FileState, Session, Slide
from hardware_agent.protocol.messages import Chunk as Piece
from hemolux.durable import make_folder
from hemolux.errors import InputError
from hemolux.formats.plan import guides_plan

MAX_UPLOAD_BYTES = 20 * 10**9
MAX_FILES = 50_000
MIN_CHUNK_BYTES = 64 << 10
DEFAULT_CHUNK_BYTES = 1 << 20
MAX_CHUNK_BYTES = 8 << 20

PLAN_SESSION = JobKind("plan_session", Queue.ANALYSIS)
STORE_FIELD = JobKind("store_field", Queue.ANALYSIS)


@dataclass(frozen=True)
class DeclaredFile:
    id: UUID
    name: str
    size_bytes: int
    sha256: str


@transaction.atomic
def declare_session(
    *,
    id: UUID,
    slide: Slide,
    files: Sequence[DeclaredFile],
    user: User,
    microscope: Microscope | None = None,
    optics: dict[str, Any] | None = None,
    labels_complete: bool = False,
    chunk_bytes: int = DEFAULT_CHUNK_BYTES,
) -> tuple[Session, bool]:
    """Open a session, or find it if it was declared before. Says whether it is new."""
    _check_files(files)
    if microscope and microscope.site_id != slide.site_id:
        raise InputError("The microscope and the slide belong to different sites.")
    session, created = create_once(
        Session,
        id=id,
        microscope=microscope,
        optics=optics or {},
        labels_complete=labels_complete,
        chunk_bytes=chunk_bytes,
        defaults={"slide": slide, "created_by": user},
    )
    # A mix-up may have been put right meanwhile, by moving the session to another slide.
    if session.slide.site_id != slide.site_id:
        raise IdTakenError
    if created:
        add_files(session, files)
        _plan_when_ready(session)
    elif set(session.files.values_list("id", "name", "size_bytes", "sha256")) != set(
        map(astuple, files)
    ):
        raise IdTakenError
    return session, created


def receive_chunk(file_id: UUID, index: int, content: bytes, *, sha256: str) -> File:
    return receive_chunks(file_id, [Piece(file_id, index, sha256.lower(), content)])


def receive_chunks(file_id: UUID, pieces: Sequence[Piece]) -> File:
    """Keep chunks of one file. A repeat changes nothing, and other bytes are refused."""
    require_sound(pieces)
    # The lock covers the write, so that two senders cannot mix their bytes in one chunk.
    with transaction.atomic():
        file = File.objects.select_for_update().select_related("session").get(id=file_id)
        for piece in pieces:
            _check_chunk(file, piece.index, len(piece.content))
        indexes = [piece.index for piece in pieces]
        known = file.chunks.filter(index__range=(min(indexes), max(indexes)))
        digests = dict(known.values_list("index", "sha256"))
        new = {piece.index: piece for piece in pieces if piece.index not in digests}
        for piece in pieces:
            if digests.setdefault(piece.index, piece.sha256) != piece.sha256:
                raise ConflictError(
                    f"{file.name}: chunk {piece.index} arrived before with other content. "
                    "If the file has changed, upload it in a new session."
                )
        if new:
            _write_chunks(file, list(new.values()))
            if file.is_complete:
                _plan_when_ready(file.session)
                store_when_ready(file.fields.all())
    return file


def require_sound(pieces: Iterable[Piece]) -> None:
    for piece in pieces:
        if hashlib.sha256(piece.content).hexdigest() != piece.sha256:
            raise ChecksumError(f"Chunk {piece.index} does not match its SHA-256. Send it again.")


def write_part(path: Path, offset: int, content: bytes) -> None:
    try:
        write_at(path, offset, content)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise DiskFullError("The server's disk is full. Resume once it has room.") from error
        raise


@transaction.atomic
def abandon_session(session: Session) -> None:
    """Stop waiting for the files that have not arrived. They fail, and the others carry on."""
    cause = Value(": the upload was abandoned before this file had arrived")
    session.files.filter(AWAITED).update(
        abandoned=True, problem=Concat("name", cause, output_field=TextField())
    )
    Session.objects.filter(id=session.id).update(is_open=False)
    session.refresh_from_db()
    _plan_when_ready(session)
    store_when_ready(session.fields.all())


def dismiss_failures(session: Session, user: User) -> None:
    """Let the slide do without the files that have failed. They stay on record."""
    failed = [file for file in session.files.all() if file.state == FileState.FAILED]
    for file in failed:
        file.dismissed_by, file.dismissed_at = user, timezone.now()
    File.objects.bulk_update(failed, ["dismissed_by", "dismissed_at"])


def require_unchanged(files: Iterable[File]) -> None:
    """Each chunk was sound, but a file that changed between two of them is spliced from both."""
    for file in files:
        with file.path.open("rb") as stream:
            if hashlib.file_digest(stream, "sha256").hexdigest() != file.sha256:
                raise InputError(f"{file.name}: it changed while being sent. Upload it again.")


def store_when_ready(fields: QuerySet[Field]) -> None:
    """In a transaction: queue each field that has all its files, and fail each that never will."""
    files = File.objects.filter(fields=OuterRef("id"))
    lost = files.filter(abandoned=True)
    fields.filter(Exists(lost)).update(problem=Subquery(lost.values("problem")[:1]))
    ready = fields.filter(~Exists(files.filter(AWAITED)), job=None, problem="")
    for field in ready.select_related("session__slide").order_by("position"):
        slide = field.session.slide
        field.job = enqueue(
            STORE_FIELD,
            site_id=slide.site_id,
            title=f"Store {field.name}",
            arguments={"field_id": str(field.id)},
            slide=slide.id,
            field=field.id,
        )
        field.save(update_fields=["job"])


def missing_chunks(file: File) -> list[int]:
    if file.is_complete or file.abandoned:
        return []
    held = {chunk.index for chunk in file.chunks.all()}
    return [index for index in range(_chunk_count(file)) if index not in held]


def problems(session: Session) -> list[tuple[str, str]]:
    """What went wrong in a session and is not dismissed, as pairs of file name and message."""
    files = [file for file in session.files.all() if file.state != FileState.DISMISSED]
    names = {file.name for file in files}
    found = [(name, message) for name, message in session.planning_problems if name in names]
    if files and (failure := failure_of(session.job)):
        found.append(("", failure))
    found += [(file.name, file.problem) for file in files if file.abandoned and not file.ignored]
    kept_fields = {field for file in files for field in file.fields.all()}
    for field in filter(kept_fields.__contains__, session.fields.all()):
        interruption = field.declared and field.declared["problem"]
        messages = (interruption, failure_of(field.job), field.label_problem)
        found += [(field.name, message) for message in messages if message]
    return list(dict.fromkeys(found))


def _check_files(files: Sequence[DeclaredFile]) -> None:
    if len(files) > MAX_FILES:
        raise TooLargeError(f"An upload may hold {MAX_FILES:,} files, not {len(files):,}.")
    total_bytes = sum(file.size_bytes for file in files)
    if total_bytes > MAX_UPLOAD_BYTES:
        raise TooLargeError(
            f"An upload may hold {MAX_UPLOAD_BYTES // 10**9} GB, and this one has "
            f"{total_bytes:,} bytes. Send it in several parts."
        )
    for name, count in Counter(file.name for file in files).items():
        if count > 1:
            raise InputError(f"{name}: {count} files of this upload have the same name")


def add_files(
    session: Session, files: Sequence[DeclaredFile], *, first_position: int = 0
) -> list[File]:
    # Each image is kept twice: as its original, and as a capture.
    if 2 * sum(file.size_bytes for file in files) > shutil.disk_usage(settings.DATA_DIR).free:
        raise DiskFullError("The server's disk has no room for this upload.")
    rows = [
        File(
            id=file.id,
            session=session,
            position=position,
            name=file.name,
            size_bytes=file.size_bytes,
            sha256=file.sha256,
            guides_plan=guides_plan(file.name),
        )
        for position, file in enumerate(files, first_position)
    ]
    try:
        File.objects.bulk_create(rows)
    except IntegrityError as error:
        raise IdTakenError from error
    for row in rows:
        if not row.size_bytes:  # No chunk will come to create it.
            make_folder(row.path.parent)
            row.path.touch(mode=0o600)
    return rows


def _chunk_count(file: File) -> int:
    return -(-file.size_bytes // file.session.chunk_bytes)


def _check_chunk(file: File, index: int, size_bytes: int) -> None:
    if file.abandoned:
        raise ConflictError(f"{file.name}: this upload was abandoned. Start a new session.")
    if not 0 <= index < _chunk_count(file):
        raise InputError(f"{file.name}: it has {_chunk_count(file)} chunks, so no chunk {index}")
    chunk_bytes = file.session.chunk_bytes
    expected = min(chunk_bytes, file.size_bytes - index * chunk_bytes)
    if size_bytes != expected:
        raise InputError(f"{file.name}: chunk {index} must be {expected} bytes, not {size_bytes}")


def _write_chunks(file: File, pieces: Sequence[Piece]) -> None:
    """Neighbours are written, and synced, as one."""
    for _, numbered in groupby(enumerate(pieces), lambda pair: pair[1].index - pair[0]):
        run = [piece for _, piece in numbered]
        content = b"".join(piece.content for piece in run)
        write_part(file.path, run[0].index * file.session.chunk_bytes, content)
        file.received_bytes += len(content)
    # A model instance for each would cost more than writing its chunk does.
    file_id = File._meta.pk.get_db_prep_value(file.id, connection)
    with connection.cursor() as cursor:
        cursor.executemany(
            f'INSERT INTO {Chunk._meta.db_table} (file_id, "index", sha256) VALUES (%s, %s, %s)',
            [(file_id, piece.index, piece.sha256) for piece in pieces],
        )
    file.save(update_fields=["received_bytes"])


def _plan_when_ready(session: Session) -> None:
    guides = session.files.filter(AWAITED, guides_plan=True)
    if session.is_from_agent or session.job_id or guides.exists():
        return
    session.job = enqueue(
        PLAN_SESSION,
        site_id=session.slide.site_id,
        title=f"Read the upload for {session.slide.accession_number}",
        arguments={"session_id": str(session.id)},
        slide=session.slide_id,
    )
    session.save(update_fields=["job"])
