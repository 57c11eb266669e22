"""The model file: a zip of a versioned manifest, arrays and ONNX graphs, never a pickle."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from hemolux.errors import InputError
from hemolux.optics.pattern import Pattern

FORMAT_VERSION = 1
MANIFEST_NAME = "manifest.json"
MAX_UNPACKED_BYTES = 1 << 30
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, KeyError, ValueError, RuntimeError)

Schema = TypeVar("Schema", bound=BaseModel)


class SlideCalibration(BaseModel):
    """A model's errors at its threshold, and how they spread from slide to slide."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    false_per_ul: float = Field(gt=0, description="False findings on negative slides")
    false_sd_per_ul: float = Field(gt=0)
    sensitivity: float = Field(gt=0, le=1, description="Share of parasites found")
    sensitivity_sd: float = Field(ge=0)
    negative_slides: int
    positive_slides: int
    simulated: bool


class CardScore(BaseModel):
    """With its 95% interval."""

    value: float
    low: float
    high: float


class CardGroup(BaseModel):
    """One site or microscope. The file travels, so it does not say which."""

    kind: str
    slide_count: int
    scores: dict[str, CardScore]


class CurvePoint(BaseModel):
    threshold: float
    precision: float
    recall: float


class HeldOutScores(BaseModel):
    """Measured at the model's threshold, on slides that had no part in its making."""

    slide_count: int
    simulated: bool
    scores: dict[str, CardScore]
    groups: list[CardGroup]
    curve: list[CurvePoint]


class Card(BaseModel):
    """Where a model came from and how far it can be trusted."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    title: str
    data: str = Field(description="What it was trained on")
    credit: str = ""
    command: str = ""
    split: str = Field("", description="How validation data were kept apart")
    scores: dict[str, float] = Field({}, description="Measured on the validation data")
    test: HeldOutScores | None = None
    limits: list[str] = []
    simulated: bool = False
    hemolux_version: str = ""
    seed: int | None = None
    dataset_sha256: str = ""
    started_from: str = Field("", description="The SHA-256 of the model that it was tuned from")
    optics: str = Field("", description="The optics that it suits, in words")
    calibration: SlideCalibration | None = Field(None, description="Needed for automatic calls")

    def calibration_for(self, *, simulated_slide: bool) -> SlideCalibration | None:
        """Errors on simulated slides say nothing about real ones."""
        calibration = self.calibration
        return (
            calibration if calibration and (simulated_slide or not calibration.simulated) else None
        )


class Manifest(BaseModel):
    """Everything in a model but its graphs. The assay alone interprets `parameters`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    assay: str
    classes: list[str] = Field(min_length=1)
    threshold: float = Field(ge=0, le=1)
    card: Card
    pattern: Pattern | None = None
    parameters: dict[str, Any] = {}


@dataclass(frozen=True, eq=False)
class Model:
    """One immutable model: network, pattern, preprocessing, threshold and card."""

    manifest: Manifest
    graphs: Mapping[str, bytes]
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)

    @cached_property
    def sha256(self) -> str:
        """Identifies the content, whichever zip library packed it or optional entries exist."""
        digest = hashlib.sha256()
        for name, content in self._members(exclude_defaults=True).items():
            digest.update(name.encode() + hashlib.sha256(content).digest())
        return digest.hexdigest()

    def parameters(self, schema: type[Schema]) -> Schema:
        return _validated(schema, self.manifest.parameters, "model")

    def graph(self, name: str) -> bytes:
        if name not in self.graphs:
            raise InputError(f"model: damaged, since it holds no {name}.onnx")
        return self.graphs[name]

    def array(self, name: str) -> NDArray[Any]:
        if name not in self.arrays:
            raise InputError(f"model: damaged, since it holds no {name}.npy")
        return self.arrays[name]

    def with_card(self, **changes: Any) -> "Model":
        card = Card(**self.manifest.card.model_dump() | changes)
        return replace(self, manifest=self.manifest.model_copy(update={"card": card}))

    def to_bytes(self) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, content in self._members().items():
                # A bare ZipInfo has a fixed date, so equal models give equal files.
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        return packed.getvalue()

    def save(self, path: str | Path) -> None:
        """Write the file whole or not at all."""
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.partial")
        partial.write_bytes(self.to_bytes())
        partial.replace(path)

    @classmethod
    def from_bytes(cls, content: bytes, *, name: str = "model") -> "Model":
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise InputError(f"{name}: a model may unpack to 1 GiB at most")
                manifest = _parse_manifest(archive.read(MANIFEST_NAME), name)
                graphs = {
                    member.removesuffix(".onnx"): archive.read(member)
                    for member in archive.namelist()
                    if member.endswith(".onnx")
                }
                arrays = {
                    member.removesuffix(".npy"): np.lib.format.read_array(archive.open(member))
                    for member in archive.namelist()
                    if member.endswith(".npy")
                }
        except _DAMAGE as error:
            raise InputError(f"{name}: not a Hemolux model file, or a damaged one") from error
        return cls(manifest, graphs, arrays)

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        return cls.from_bytes(Path(path).read_bytes(), name=str(path))

    def _members(self, *, exclude_defaults: bool = False) -> dict[str, bytes]:
        entries = self.manifest.model_dump(mode="json", exclude_defaults=exclude_defaults)
        manifest = {"format_version": FORMAT_VERSION, **entries}
        graphs = {f"{name}.onnx": graph for name, graph in sorted(self.graphs.items())}
        arrays = {f"{name}.npy": _as_npy(array) for name, array in sorted(self.arrays.items())}
        return {MANIFEST_NAME: json.dumps(manifest, indent=1).encode(), **graphs, **arrays}


def _as_npy(array: NDArray[Any]) -> bytes:
    packed = io.BytesIO()
    np.save(packed, np.ascontiguousarray(array), allow_pickle=False)
    return packed.getvalue()


def _parse_manifest(content: bytes, name: str) -> Manifest:
    entries = json.loads(content)
    version = entries.pop("format_version") if isinstance(entries, dict) else None
    if version != FORMAT_VERSION:
        raise InputError(
            f"{name}: model format {version} is not one that this Hemolux reads "
            f"({FORMAT_VERSION}). Upgrade Hemolux."
        )
    return _validated(Manifest, entries, name)


def _validated(schema: type[Schema], entries: dict[str, Any], name: str) -> Schema:
    try:
        return schema.model_validate(entries)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{name}: damaged manifest at {place}: {first['msg']}") from error
