"""What an agent owes the server. Each delivery may be made any number of times."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import AwareDatetime, Field

from hardware_agent.protocol import CHUNK_BYTES
from hardware_agent.protocol.base import AssayName, Count, Sha256, Wire
from hemolux.formats.limits import MAX_FRAMES
from hemolux.optics.calibration import CalibrationSummary
from hemolux.optics.capture import Optics, Recording

MAX_FILE_BYTES = 2 << 30
CROPS_PER_SHEET = 200
MAX_CROP_PX = 96
# Priorities, the most urgent first.
RESULTS, EVIDENCE, MORE_EVIDENCE, CALIBRATIONS, FRAMES = range(5)

Lighting = Literal["pattern", "each_led", "bright_field", "point", "shown"]


class FileNote(Wire):
    id: UUID
    name: str = Field(pattern=r"^[a-z0-9][a-z0-9_.+-]{0,99}$")
    size_bytes: int = Field(gt=0, le=MAX_FILE_BYTES)
    sha256: Sha256

    @property
    def chunk_count(self) -> int:
        return -(-self.size_bytes // CHUNK_BYTES)


class SlideNote(Wire):
    id: UUID
    session: UUID
    accession_number: str = Field(min_length=1, max_length=100)
    patient_code: str = Field("", max_length=100)
    assay: AssayName
    model_sha256: Sha256 = Field(description="The model of every field of this session")
    started_at: AwareDatetime


class FieldNote(Wire):
    """Declares a field, with its slide and its frames. It has no files of its own."""

    kind: Literal["field"] = "field"
    id: UUID
    slide: SlideNote
    position: int = Field(ge=0, lt=100_000)
    lighting: Lighting
    optics: Optics
    stage_um: tuple[float, float] | None = None
    calibration: CalibrationSummary | None = None
    has_models_light: bool = Field(True, description="Any pattern of the model fits the LEDs well")
    frames: tuple[FileNote, ...] = Field((), max_length=MAX_FRAMES)
    recording: Recording | None = Field(None, description="If so, each file is a run of frames")
    problem: str = Field("", max_length=1000, description="Why the stack is incomplete")

    @property
    def name(self) -> str:
        return f"field {self.position + 1}"


class ResultNote(Wire):
    """Its file is a packed `FieldResult`."""

    kind: Literal["result"] = "result"
    id: UUID
    field: UUID
    model_sha256: Sha256 = Field(description="The model that ran")


class CropsNote(Wire):
    """Its file is a JPEG of square crops, in one column."""

    kind: Literal["crops"] = "crops"
    field: UUID
    result: UUID
    findings: tuple[Count, ...] = Field(
        min_length=1, max_length=CROPS_PER_SHEET, description="Places in the result's list"
    )
    side_px: int = Field(gt=0, lt=2**16, description="Of the square of the field that each shows")
    crop_px: int = Field(gt=0, le=MAX_CROP_PX, description="Of each crop in the file")
    is_first: bool = Field(description="It holds the most suspect findings")


class CalibrationNote(Wire):
    """Its file holds the dark and flat frames."""

    kind: Literal["calibration"] = "calibration"
    summary: CalibrationSummary


class FramesNote(Wire):
    """Its files are the frames that the field declared."""

    kind: Literal["frames"] = "frames"
    field: UUID


class EndNote(Wire):
    """The session has no more fields. It has no files."""

    kind: Literal["end"] = "end"
    session: UUID
    field_count: Count


Note = FieldNote | ResultNote | CropsNote | CalibrationNote | FramesNote | EndNote


class Offer(Wire):
    type: Literal["offer"] = "offer"
    id: UUID
    note: Annotated[Note, Field(discriminator="kind")]
    files: tuple[FileNote, ...] = Field((), max_length=MAX_FRAMES)

    @property
    def priority(self) -> int:
        """The lowest goes first. Nothing goes before what it refers to."""
        match self.note:
            case FieldNote() | ResultNote() | EndNote():
                return RESULTS
            case CropsNote(is_first=is_first):
                return EVIDENCE if is_first else MORE_EVIDENCE
            case CalibrationNote():
                return CALIBRATIONS
            case FramesNote():
                return FRAMES


class Export(Wire):
    """The head of a spool that was exported to a drive."""

    version: int
    microscope: UUID


# Within an export: its head, its offers line by line, and the ids of those that the server has.
EXPORT_HEAD = "export.json"
EXPORT_OFFERS = "offers.jsonl"
EXPORT_RECEIPTS = "receipts.txt"
