"""Every message of the agent's socket. Chunks are binary frames, and all the rest are JSON."""

import hashlib
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Literal
from uuid import UUID

from pydantic import AwareDatetime, Field, JsonValue, TypeAdapter

from hardware_agent.instrument.description import Description as Description
from hardware_agent.instrument.description import Meters
from hardware_agent.protocol import CHUNK_BYTES
from hardware_agent.protocol.base import AssayName, Count, Sha256, Wire
from hardware_agent.protocol.commands import Command, Operator
from hardware_agent.protocol.deliveries import Offer
from hardware_agent.protocol.status import Status
from hemolux.optics.plan import CapturePlan

_CHUNK_HEAD = struct.Struct(">16sII32s")
CHUNKS_PER_FRAME = 16


class Hello(Wire):
    type: Literal["hello"] = "hello"
    agent_version: str = Field(max_length=40)


class Described(Wire):
    type: Literal["described"] = "described"
    description: Description = Field(description="Without the position, which the status has")

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.description.model_dump_json().encode()).hexdigest()


class Running(Wire):
    """The agent has switched to a model. A `problem` says why it cannot capture for it."""

    type: Literal["running"] = "running"
    sha256: Sha256
    since: AwareDatetime
    problem: str = ""


class FetchModel(Wire):
    type: Literal["fetch_model"] = "fetch_model"
    sha256: Sha256
    offset: Count


class Preview(Wire):
    type: Literal["preview"] = "preview"
    jpeg: str = Field(pattern=r"^[A-Za-z0-9+/=]*$", description="In base 64")
    meters: Meters


class Done(Wire):
    type: Literal["done"] = "done"
    id: Count
    operator_id: str
    error: str = ""


@dataclass(frozen=True)
class Chunk:
    file: UUID
    index: int
    sha256: str
    content: bytes


def pack_chunks(chunks: Iterable[Chunk]) -> bytes:
    """One binary frame. A fast link carries several chunks in each."""
    parts = []
    for chunk in chunks:
        digest = bytes.fromhex(chunk.sha256)
        head = _CHUNK_HEAD.pack(chunk.file.bytes, chunk.index, len(chunk.content), digest)
        parts += [head, chunk.content]
    return b"".join(parts)


def unpack_chunks(frame: bytes) -> list[Chunk]:
    chunks: list[Chunk] = []
    end = 0
    while end < len(frame):
        start = end + _CHUNK_HEAD.size
        if start > len(frame) or len(chunks) == CHUNKS_PER_FRAME:
            raise ValueError(f"a frame holds up to {CHUNKS_PER_FRAME} whole chunks")
        file, index, size_bytes, digest = _CHUNK_HEAD.unpack_from(frame, end)
        end = start + size_bytes
        if not 0 < size_bytes <= CHUNK_BYTES or end > len(frame):
            raise ValueError(f"a chunk holds 1 to {CHUNK_BYTES} bytes, as its head says")
        chunks.append(Chunk(UUID(bytes=file), index, digest.hex(), frame[start:end]))
    return chunks


class Welcome(Wire):
    type: Literal["welcome"] = "welcome"
    receipt_count: Count = Field(description="What has a higher receipt was lost in a restore")
    description_sha256: Sha256 | None = Field(description="A large array's takes seconds to send")


class WantedModel(Wire):
    assay: AssayName
    sha256: Sha256
    title: str
    size_bytes: Count
    plan: CapturePlan | None = Field(description="null if the model does not state its light")
    rules: dict[str, JsonValue] = Field({}, description="The site's own, for the assay")


class Deploy(Wire):
    type: Literal["deploy"] = "deploy"
    models: tuple[WantedModel, ...] = Field(description="One for each assay")


class ModelPart(Wire):
    type: Literal["model_part"] = "model_part"
    sha256: Sha256
    offset: Count
    content: str = Field(description="In base 64")


class Resume(Wire):
    """The answer to an offer of which something is missing."""

    type: Literal["resume"] = "resume"
    offer: UUID
    first_chunks: tuple[Count, ...] = Field(description="Where to start each of its files")


class Synced(Wire):
    type: Literal["synced"] = "synced"
    chunk_count: Count = Field(description="How many more chunks have been dealt with, in order")


class Receipt(Wire):
    """All of an offer is synced to the server's disk."""

    type: Literal["receipt"] = "receipt"
    offer: UUID
    number: Count


class Refusal(Wire):
    """The agent keeps the delivery, and offers it again later."""

    type: Literal["refusal"] = "refusal"
    offer: UUID
    reason: str


class Request(Wire):
    type: Literal["request"] = "request"
    id: Count
    operator: Operator
    command: Command


class Watch(Wire):
    """Someone is looking: send previews for `seconds` more."""

    type: Literal["watch"] = "watch"
    seconds: float


class PreviewSeen(Wire):
    type: Literal["preview_seen"] = "preview_seen"


Up = Hello | Described | Status | Running | FetchModel | Offer | Preview | Done
Down = (
    Welcome
    | Deploy
    | ModelPart
    | Resume
    | Synced
    | Receipt
    | Refusal
    | Request
    | Watch
    | PreviewSeen
)

UP: TypeAdapter[Up] = TypeAdapter(Annotated[Up, Field(discriminator="type")])
DOWN: TypeAdapter[Down] = TypeAdapter(Annotated[Down, Field(discriminator="type")])
