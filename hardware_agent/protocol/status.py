"""What an agent reports of its microscope."""

from typing import Literal
from uuid import UUID

from pydantic import AwareDatetime, Field

from hardware_agent.drivers.interfaces import Position
from hardware_agent.instrument.description import CalibrationStep
from hardware_agent.protocol.base import AssayName, Count, Sha256, Wire

Activity = Literal["idle", "capturing", "moving", "focusing", "calibrating"]


class SpoolStatus(Wire):
    backlog_fields: Count = Field(description="Fields of which the server lacks something")
    backlog_bytes: Count
    held_bytes: Count = Field(description="All that the spool holds, sent or not")
    room_bytes: Count = Field(description="What can be captured before capture stops")
    days_until_full: float | None = Field(
        description="At the last week's pace, if nothing more is sent. null with no captures."
    )
    refusals: tuple[str, ...] = Field((), description="Why the server turned deliveries down")


class Coverage(Wire):
    name: str
    examined: Count
    needed: Count


class Summary(Wire):
    """The assay's reading of a slide's unreviewed counts, under its default rules."""

    call: Literal[
        "positive", "negative", "low", "normal", "high", "counted", "insufficient", "needs_review"
    ]
    reason: str
    lines: tuple[str, ...]
    coverage: Coverage | None
    simulated: bool


class SlideStatus(Wire):
    """A slide, with the raw counts of the fields that the agent has analysed."""

    id: UUID
    accession_number: str
    assay: AssayName
    model_sha256: Sha256
    model_title: str
    started_at: AwareDatetime
    is_open: bool
    field_count: Count
    pending_field_count: Count = Field(description="Captured, and not yet analysed")
    rejected_field_count: Count = Field(description="Interrupted, unsuitable or repeated")
    unsent_field_count: Count
    counts: dict[str, int] = Field(description="Unreviewed findings by class")
    examined: dict[str, float]
    summary: Summary | None = Field(
        description="null until a field counts, or while one is pending"
    )
    advice: str = Field("", description="What was wrong with the last field, and what to do")


class LiveCounts(Wire):
    """Of the recording in hand, so far."""

    counts: dict[str, int] = Field(description="Events by class")
    events_per_second: float | None = Field(description="null if every frame is being kept")
    frames: Count
    dropped_frames: Count


class Status(Wire):
    type: Literal["status"] = "status"
    activity: Activity = "idle"
    done: Count = 0
    total: Count = Field(0, description="Steps of the activity. 0 where that is unknown.")
    controller: str | None = Field(None, description="Who has control")
    controller_id: str | None = None
    problem: str = Field("", description="Why the microscope cannot be used")
    position: Position | None = Field(None, description="Of the stage")
    models: dict[AssayName, Sha256] = Field({}, description="The running model of each assay")
    slide: SlideStatus | None = Field(None, description="The open slide, or else the last")
    reference_step: CalibrationStep | None = Field(
        None, description="What the open slide needs on the stage before it can be captured"
    )
    live: LiveCounts | None = None
    spool: SpoolStatus
