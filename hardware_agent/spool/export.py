"""Carrying a spool to the server on a drive."""

from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from hardware_agent.durable import note_of, write_durably
from hardware_agent.protocol import VERSION
from hardware_agent.protocol.deliveries import (
    EXPORT_HEAD,
    EXPORT_OFFERS,
    EXPORT_RECEIPTS,
    Export,
    FileNote,
)
from hardware_agent.spool.outbox import Delivery, Outbox
from hemolux.errors import InputError


@dataclass
class Exported:
    folder: Path
    receipts_read: int = 0
    fields: int = 0
    size_bytes: int = 0
    # What kept some deliveries off the drive, such as its being full.
    problem: str = ""


def export(outbox: Outbox, microscope: UUID, drive: Path, *, everything: bool = False) -> Exported:
    """Read the receipts that the server left on the drive, then copy what it still lacks."""
    if not drive.is_dir():
        raise InputError(f"{drive} is not a folder. Is the drive plugged in?")
    done = Exported(drive / f"hemolux-{microscope}")
    done.receipts_read = _take_receipts(outbox, done.folder)
    head = Export(version=VERSION, microscope=microscope)
    write_durably(done.folder / EXPORT_HEAD, head.model_dump_json().encode())
    # The list goes first, while there is room. The server passes over what it then lacks.
    offers = (each.offer.model_dump_json() for each in outbox.exportable(everything=everything))
    write_durably(done.folder / EXPORT_OFFERS, "\n".join(offers).encode())
    for delivery in outbox.exportable(everything=everything):
        try:
            for file in delivery.offer.files:
                _copy(delivery, file, done.folder)
        except OSError as error:
            done.problem = f"{error.filename or drive}: {error.strerror}"
        else:
            done.fields += delivery.offer.note.kind == "frames"
            done.size_bytes += sum(file.size_bytes for file in delivery.offer.files)
    return done


def _copy(delivery: Delivery, file: FileNote, folder: Path) -> None:
    copy = folder / str(delivery.offer.id) / file.name
    if not (copy.exists() and note_of(file.name, copy.read_bytes() or b"?").sha256 == file.sha256):
        write_durably(copy, (delivery.folder / file.name).read_bytes())


def _take_receipts(outbox: Outbox, folder: Path) -> int:
    receipts = folder / EXPORT_RECEIPTS
    if not receipts.exists():
        return 0
    ids = set(receipts.read_text().split())
    outbox.record_imports(ids)
    for copies in [path for path in folder.iterdir() if path.name in ids]:
        for copy in copies.iterdir():
            copy.unlink()
        copies.rmdir()
    receipts.unlink()
    return len(ids)
