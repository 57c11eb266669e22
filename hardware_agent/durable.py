"""Writes that survive a power cut once they return, on Windows too."""

import hashlib
import os
import uuid
from pathlib import Path

from hardware_agent.protocol.deliveries import FileNote
from hemolux.durable import make_folder, sync


def write_durably(path: Path, content: bytes) -> None:
    """Write a file whole or not at all."""
    make_folder(path.parent)
    partial = path.with_name(f"{path.name}.partial")
    try:
        partial.touch(mode=0o600)
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    sync(path.parent)


def note_of(name: str, content: bytes) -> FileNote:
    digest = hashlib.sha256(content).hexdigest()
    return FileNote(id=uuid.uuid4(), name=name, size_bytes=len(content), sha256=digest)


def keep(folder: Path, name: str, content: bytes) -> FileNote:
    write_durably(folder / name, content)
    return note_of(name, content)
