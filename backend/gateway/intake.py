"""Takes one microscope's deliveries, from its socket or from a drive.

A call returns only once what it accepted is synced to disk.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence

from django.conf import settings
from django.db import IntegrityError

from backend.core.errors import ChecksumError, IdTakenError, TooLargeError
from backend.gateway.parcels import CalibrationParcel, CropsParcel, Parcel, ResultParcel
from backend.microscopes.models import Microscope
from backend.slides import ingest, streaming
from hardware_agent.protocol import CHUNK_BYTES
from hardware_agent.protocol import deliveries as notes
from hardware_agent.protocol.deliveries import Offer
from hardware_agent.protocol.messages import Chunk
from hemolux.errors import InputError


class Transfer(ABC):
    """An offer of which something is missing."""

    offer: Offer
    first_chunks: tuple[int, ...]

    @abstractmethod
    def receive(self, chunks: Sequence[Chunk]) -> bool:
        """Take chunks of one of its files. Says whether the server now has all of the offer."""


def consider(microscope: Microscope, offer: Offer) -> Transfer | None:
    """Nothing is returned if the server now has all of it."""
    parcel: Parcel
    try:
        match note := offer.note:
            case notes.FieldNote():
                streaming.declare_field(microscope, note)
                return None
            case notes.EndNote():
                streaming.end_session(microscope, note)
                return None
            case notes.FramesNote():
                frames = _Frames(microscope, offer, note)
                return frames if frames.awaited else None
            case notes.ResultNote():
                parcel = ResultParcel(microscope, note)
            case notes.CropsNote():
                parcel = CropsParcel(microscope, note)
            case notes.CalibrationNote():
                parcel = CalibrationParcel(microscope, note)
    except IntegrityError as error:
        raise IdTakenError from error
    return _Staged(microscope, offer, parcel) if parcel.is_needed() else None


class _Frames(Transfer):
    def __init__(self, microscope: Microscope, offer: Offer, note: notes.FramesNote) -> None:
        field = streaming.field_of(microscope, note.field)
        files = {file.id: file for file in streaming.awaited_frames(field)}
        declared = {(file.id, file.size_bytes, file.sha256) for file in files.values()}
        if declared != {(each.id, each.size_bytes, each.sha256) for each in offer.files}:
            raise InputError(f"These are not the frames that {field.name} declared.")
        self.offer = offer
        self.awaited = {id for id, file in files.items() if not file.is_complete}
        self.first_chunks = tuple(
            min(ingest.missing_chunks(files[each.id]), default=each.chunk_count)
            if files[each.id].received_bytes
            else 0
            for each in offer.files
        )

    def receive(self, chunks: Sequence[Chunk]) -> bool:
        if ingest.receive_chunks(chunks[0].file, chunks).is_complete:
            self.awaited.discard(chunks[0].file)
        return not self.awaited


class _Staged(Transfer):
    """The file grows in a folder of its own, so that its length says where to resume."""

    def __init__(self, microscope: Microscope, offer: Offer, parcel: Parcel) -> None:
        if len(offer.files) != 1 or offer.files[0].size_bytes > parcel.max_bytes:
            raise TooLargeError(
                f"A {offer.note.kind} is one file of {parcel.max_bytes:,} B or less."
            )
        self.offer, self._parcel, self._file = offer, parcel, offer.files[0]
        self._path = settings.DATA_DIR / "incoming" / str(microscope.id) / str(self._file.id)
        held = self._path.stat().st_size // CHUNK_BYTES if self._path.exists() else 0
        self._next = min(held, self._file.chunk_count - 1)
        self.first_chunks = (self._next,)

    def receive(self, chunks: Sequence[Chunk]) -> bool:
        end = self._next + len(chunks)
        if [chunk.index for chunk in chunks] != list(range(self._next, end)):
            raise InputError(f"{self._file.name}: its chunks came out of order.")
        ingest.require_sound(chunks)
        content = b"".join(chunk.content for chunk in chunks)
        ingest.write_part(self._path, self._next * CHUNK_BYTES, content)
        self._next = end
        if end < self._file.chunk_count:
            return False
        try:
            whole = self._path.read_bytes()
            if hashlib.sha256(whole).hexdigest() != self._file.sha256:
                raise ChecksumError(f"{self._file.name} does not match its SHA-256.")
            self._parcel.keep(whole)
        finally:
            self._path.unlink(missing_ok=True)
        return True
