"""Writes that survive a power cut once they return."""

import tempfile
from pathlib import Path

from hemolux.durable import make_folder, sync


def write_at(path: Path, offset: int, content: bytes) -> None:
    """Write part of a file, creating it if need be."""
    make_folder(path.parent)
    path.touch(mode=0o600)
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(content)
    sync(path)
    sync(path.parent)


def write_durably(path: Path, content: bytes) -> None:
    """Write a file, whole or not at all, that only its owner can read."""
    make_folder(path.parent)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as partial:
        partial.write(content)
    sync(Path(partial.name))
    Path(partial.name).replace(path)
    sync(path.parent)
