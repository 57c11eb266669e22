"""Ingesting a spool that was exported to a drive."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from backend.gateway.intake import consider
from backend.microscopes.models import Microscope
from hardware_agent.protocol import CHUNK_BYTES, VERSION
from hardware_agent.protocol.deliveries import (
    EXPORT_HEAD,
    EXPORT_OFFERS,
    EXPORT_RECEIPTS,
    Export,
    FileNote,
    Offer,
)
from hardware_agent.protocol.messages import Chunk
from hemolux.errors import HemoluxError, InputError

_CHUNKS_PER_SYNC = 128


@dataclass
class Imported:
    microscope: Microscope
    received: list[Offer] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def exports_in(folder: Path) -> list[Path]:
    """`folder` is the drive, or one microscope's folder on it."""
    heads = [*folder.glob(EXPORT_HEAD), *sorted(folder.glob(f"*/{EXPORT_HEAD}"))]
    if not heads:
        raise InputError(f"{folder} holds no spool from `hemolux-agent export`.")
    return [head.parent for head in heads]


def import_export(folder: Path) -> Imported:
    """Take what is sound, and leave receipts on the drive, by which the agent may free its disk."""
    try:
        head = Export.model_validate_json((folder / EXPORT_HEAD).read_bytes())
        lines = (folder / EXPORT_OFFERS).read_bytes().splitlines()
    except (OSError, ValueError) as error:
        raise InputError(f"{folder}: the export is damaged. Export it again.") from error
    if head.version != VERSION:
        raise InputError(
            f"{folder}: it is of protocol {head.version}, and the server of {VERSION}."
        )
    if not (microscope := Microscope.objects.filter(id=head.microscope).first()):
        raise InputError(f"{folder}: its microscope is not one of this server's.")
    done = Imported(microscope)
    for number, line in enumerate(lines, 1):
        try:
            offer = Offer.model_validate_json(line)
            _deliver(microscope, offer, folder / str(offer.id))
        except (HemoluxError, OSError) as error:
            done.problems.append(str(error))
        except ValueError:
            done.problems.append(f"Line {number} of {EXPORT_OFFERS} is damaged.")
        else:
            done.received.append(offer)
    try:
        (folder / EXPORT_RECEIPTS).write_text("\n".join(str(each.id) for each in done.received))
    except OSError as error:
        done.problems.append(f"No receipts could be left on the drive: {error.strerror}.")
    return done


def _deliver(microscope: Microscope, offer: Offer, folder: Path) -> None:
    if transfer := consider(microscope, offer):
        for file, first in zip(offer.files, transfer.first_chunks, strict=True):
            chunks = _chunks(folder / file.name, file, first)
            while batch := list(islice(chunks, _CHUNKS_PER_SYNC)):
                transfer.receive(batch)


def _chunks(path: Path, file: FileNote, first: int) -> Iterator[Chunk]:
    if first == file.chunk_count:
        return
    with path.open("rb") as stream:
        # Before any of it is kept, so that the spool's sound copy can still take its place.
        if hashlib.file_digest(stream, "sha256").hexdigest() != file.sha256:
            raise InputError(f"{path}: it was damaged on the drive. Export it again.")
        stream.seek(first * CHUNK_BYTES)
        for index in range(first, file.chunk_count):
            content = stream.read(CHUNK_BYTES)
            yield Chunk(file.id, index, hashlib.sha256(content).hexdigest(), content)
