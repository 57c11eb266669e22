"""Writes that survive a power cut once they return, on Windows too."""

import hashlib
import os
import uuid
from pathlib import Path

from hardware_agent.protocol.deliveries import FileNote


def sync_folder(folder: Path) -> None:
    if os.name != "nt":  # Windows cannot open a folder, and NTFS journals its names.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        sync_folder(folder.parent)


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
    sync_folder(path.parent)


def note_of(name: str, content: bytes) -> FileNote:
    digest = hashlib.sha256(content).hexdigest()
    return FileNote(id=uuid.uuid4(), name=name, size_bytes=len(content), sha256=digest)


def keep(folder: Path, name: str, content: bytes) -> FileNote:
    write_durably(folder / name, content)
    return note_of(name, content)
