"""Writes that survive a power cut once they return."""

import os
import tempfile
from pathlib import Path


def _sync(path: Path) -> None:
    """Flush a file's content, or a folder's list of names."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        _sync(folder.parent)


def write_at(path: Path, offset: int, content: bytes) -> None:
    """Write part of a file, creating it if need be."""
    make_folder(path.parent)
    path.touch(mode=0o600)
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(content)
    _sync(path)
    _sync(path.parent)


def write_durably(path: Path, content: bytes) -> None:
    """Write a file, whole or not at all, that only its owner can read."""
    make_folder(path.parent)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as partial:
        partial.write(content)
    _sync(Path(partial.name))
    Path(partial.name).replace(path)
    _sync(path.parent)
