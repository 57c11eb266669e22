"""What a person asks of a microscope, in the browser or on the microscope's own PC."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from hardware_agent.protocol.base import AssayName, Level, Wire

MAX_SOURCES = 60_000
MAX_SCAN_FIELDS = 1_000

_Code = Annotated[str, StringConstraints(strip_whitespace=True, max_length=100, pattern=r"^\PC*$")]


class Operator(Wire):
    """One open page. A person with two tabs is two operators."""

    id: str = Field(max_length=64)
    name: str = Field(max_length=150)


class TakeControl(Wire):
    """Refused while someone else has it. It lapses after five idle minutes."""

    type: Literal["take_control"] = "take_control"


class ReleaseControl(Wire):
    """The LEDs go off. A capture carries on."""

    type: Literal["release_control"] = "release_control"


class Show(Wire):
    """Light the LEDs. It is answered once the array has acknowledged them."""

    type: Literal["show"] = "show"
    drive: tuple[Level, ...] = Field(max_length=MAX_SOURCES, description="One for each source")


class Off(Wire):
    type: Literal["off"] = "off"


class SetExposure(Wire):
    """Of the preview alone."""

    type: Literal["set_exposure"] = "set_exposure"
    exposure_ms: float | None = Field(gt=0, le=10_000, description="null is automatic")


class Move(Wire):
    """From where the stage is now."""

    type: Literal["move"] = "move"
    x_um: float = 0
    y_um: float = 0
    z_um: float = 0


class Autofocus(Wire):
    type: Literal["autofocus"] = "autofocus"


class Calibrate(Wire):
    """One of the instrument's `calibration_steps`."""

    type: Literal["calibrate"] = "calibrate"
    step: str = Field(max_length=40)


class TakeReferences(Wire):
    """The status's `reference_step`, once what it asks for is on the stage."""

    type: Literal["take_references"] = "take_references"
    step: str = Field(max_length=40)


class StartSlide(Wire):
    """Finishes the open slide, and ties the new one to the assay's running model."""

    type: Literal["start_slide"] = "start_slide"
    accession_number: Annotated[_Code, StringConstraints(min_length=1)]
    assay: AssayName
    patient_code: _Code = ""


class FinishSlide(Wire):
    type: Literal["finish_slide"] = "finish_slide"


class Capture(Wire):
    """Add fields to the open slide. It is answered once the last frame is in the spool."""

    type: Literal["capture"] = "capture"
    light: Literal["model", "stack", "shown"] = Field(
        "model", description="The plan of the slide's model, every source in turn, or what is lit"
    )
    fields: int = Field(1, ge=1, le=MAX_SCAN_FIELDS, description="More than one needs a stage")
    seconds: float = Field(
        10, gt=0, le=3600, description="Of a recording. `model` keeps its events, and `stack` all."
    )
    advance: bool = Field(True, description="With a stage, go to a new tile before each field")


class Stop(Wire):
    """End a scan after the field in hand, or with `at_once` after the frame in hand."""

    type: Literal["stop"] = "stop"
    at_once: bool = False


Command = Annotated[
    TakeControl
    | ReleaseControl
    | Show
    | Off
    | SetExposure
    | Move
    | Autofocus
    | Calibrate
    | TakeReferences
    | StartSlide
    | FinishSlide
    | Capture
    | Stop,
    Field(discriminator="type"),
]
