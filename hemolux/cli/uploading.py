"""Sending a folder as a slide. The server's own record says what is left, so no state is kept."""

import hashlib
import json
import uuid
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hemolux.cli.server_client import ServerClient
from hemolux.errors import InputError
from hemolux.formats.folder import files_below
from hemolux.formats.images import is_image_name
from hemolux.formats.names import is_hidden, natural_order
from hemolux.formats.plan import guides_plan
from hemolux.progress import OnProgress, Progress

_NAMESPACE = uuid.UUID("0b7f6c52-3c1e-4f0a-8a47-9f2d5e7c6b30")
_PARALLEL_CHUNKS = 3
# A cut loses little of a small chunk, and a large upload needs fewer requests.
_SMALL_CHUNK_BYTES, _LARGE_CHUNK_BYTES, _LARGE_UPLOAD_BYTES = 256 << 10, 2 << 20, 200e6


@dataclass(frozen=True)
class Upload:
    folder: Path
    accession_number: str
    assay: str
    site_name: str | None
    optics: Mapping[str, Any]


@dataclass(frozen=True)
class _File:
    name: str
    path: Path
    size_bytes: int
    sha256: str


def send_slide(client: ServerClient, upload: Upload, on_progress: OnProgress) -> tuple[Any, int]:
    """Returns the slide, and how many bytes it still needed."""
    details = {
        "site": _site_id(client, upload.site_name),
        "accession_number": upload.accession_number,
        "assay": upload.assay,
    }
    files = _list_files(upload.folder, on_progress)
    slide_id, sessions = _begun_earlier(client, details, files)
    if not slide_id:
        slide_id = _id_of(details, [file.sha256 for file in files])
        client.ask("POST", "slides/", json={"id": slide_id, **details})
        sessions = list(client.rows("sessions/", slide=slide_id))
    held = {
        file["sha256"]
        for session in sessions
        for file in session["files"]
        if file["state"] == "receiving" or file["received_bytes"] == file["size_bytes"]
    }
    if any(is_image_name(file.name) and file.sha256 not in held for file in files):
        new = [file for file in files if guides_plan(file.name) or file.sha256 not in held]
        sessions.append(_declare(client, slide_id, len(sessions), new, upload.optics))
    sent_bytes = _send_missing(client, sessions, files, on_progress)
    return client.ask("GET", f"slides/{slide_id}/"), sent_bytes


def _site_id(client: ServerClient, name: str | None) -> str:
    sites = client.ask("GET", "auth/me/")["sites"]
    named = [site for site in sites if not name or site["name"].casefold() == name.casefold()]
    if len(named) != 1:
        choice = ", ".join(site["name"] for site in sites) or "none"
        raise InputError(f"Name the slide's site with --site. Yours are: {choice}.")
    return named[0]["id"]


def _list_files(folder: Path, on_progress: OnProgress) -> list[_File]:
    paths = {name: path for name, path in files_below(folder).items() if not is_hidden(name)}
    if not any(map(is_image_name, paths)):
        raise InputError(f"{folder}: the folder holds no images")
    files = []
    for done, name in enumerate(natural_order(paths)):
        on_progress(Progress("Checking the files", done, len(paths)))
        with paths[name].open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
            files.append(_File(name, paths[name], stream.tell(), digest))
    return files


def _begun_earlier(
    client: ServerClient, details: Mapping[str, str], files: Sequence[_File]
) -> tuple[str | None, list[Any]]:
    """The slide of this number that has an upload whose images are all in the folder.

    A number alone may clash, and frames such as darks and flats may be shared by every patient.
    """
    ours = {file.sha256 for file in files if is_image_name(file.name)}
    for slide in client.rows("slides/", **details):
        sessions = list(client.rows("sessions/", slide=slide["id"]))
        for session in sessions:
            theirs = {file["sha256"] for file in session["files"] if is_image_name(file["name"])}
            if theirs and theirs <= ours and not slide["withdrawn_at"]:
                return slide["id"], sessions
    return None, []


def _declare(
    client: ServerClient,
    slide_id: str,
    earlier_sessions: int,
    files: Sequence[_File],
    optics: Mapping[str, Any],
) -> Any:
    session_id = _id_of(slide_id, earlier_sessions, [file.sha256 for file in files])
    is_large = sum(file.size_bytes for file in files) >= _LARGE_UPLOAD_BYTES
    declared = [
        {
            "id": _id_of(session_id, file.name),
            "name": file.name,
            "size_bytes": file.size_bytes,
            "sha256": file.sha256,
        }
        for file in files
    ]
    session = {
        "id": session_id,
        "slide": slide_id,
        "optics": optics,
        "chunk_bytes": _LARGE_CHUNK_BYTES if is_large else _SMALL_CHUNK_BYTES,
        "files": declared,
    }
    return client.ask("POST", "sessions/", json=session)


def _send_missing(
    client: ServerClient, sessions: Sequence[Any], files: Sequence[_File], on_progress: OnProgress
) -> int:
    by_content = {file.sha256: file for file in files}
    chunks = [
        (by_content[awaited["sha256"]], awaited["id"], index, session["chunk_bytes"])
        for session in sessions
        for awaited in session["files"]
        if awaited["sha256"] in by_content
        for index in awaited["missing_chunks"]
    ]
    # The server can start on the images once it has the files that describe them.
    chunks.sort(key=lambda chunk: not guides_plan(chunk[0].name))

    def send(chunk: tuple[_File, str, int, int]) -> int:
        file, file_id, index, chunk_bytes = chunk
        with file.path.open("rb") as stream:
            stream.seek(index * chunk_bytes)
            content = stream.read(chunk_bytes)
        headers = {
            "Content-Type": "application/octet-stream",
            "X-Chunk-SHA256": hashlib.sha256(content).hexdigest(),
        }
        client.ask("PUT", f"files/{file_id}/chunks/{index}/", content=content, headers=headers)
        return len(content)

    sent_bytes = 0
    with ThreadPoolExecutor(_PARALLEL_CHUNKS) as senders:
        for done, size_bytes in enumerate(senders.map(send, chunks), 1):
            sent_bytes += size_bytes
            on_progress(Progress("Sending", done, len(chunks)))
    return sent_bytes


def _id_of(*content: Any) -> str:
    return str(uuid.uuid5(_NAMESPACE, json.dumps(content)))
