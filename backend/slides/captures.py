"""A field's pixels as they are analysed. What is stored stays raw."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter

from backend.core.durable import write_durably
from backend.slides.models import Field
from hardware_agent.protocol.frames import open_frames
from hardware_agent.protocol.recordings import open_runs
from hemolux.errors import InputError
from hemolux.formats.ome_zarr import open_stored
from hemolux.optics.calibration import Calibration
from hemolux.optics.capture import Capture, Optics, Recording
from hemolux.optics.correction import FrameRecord, corrected

_RECORDS = TypeAdapter(list[FrameRecord])


def open_capture(field: Field) -> Capture:
    """An agent's frames are corrected for their exposure, and by the microscope's calibration."""
    capture = replace(open_stored(field.capture_path), name=field.name)
    if not field.declared or capture.recording:
        return capture
    calibration = _calibration(field.calibration.path) if field.calibration else None
    return corrected(capture, frame_records(field), calibration)


def frame_records(field: Field) -> list[FrameRecord]:
    """How an agent took each frame. An upload and a recording have none."""
    if field.declared and field.declared.get("recording"):
        return []
    return _RECORDS.validate_json(_records_path(field).read_bytes()) if field.declared else []


def assemble_frames(field: Field) -> Capture:
    """The raw capture in an agent's files. Their records are kept for `open_capture`."""
    assert field.declared
    paths = [file.path for file in field.files.all()]
    optics = Optics(**field.declared["optics"])
    if recording := field.declared.get("recording"):
        return open_runs(paths, optics, Recording(**recording), field.name)
    capture, records = open_frames(paths, optics, name=field.name)
    write_durably(_records_path(field), _RECORDS.dump_json(records))
    return capture


def _records_path(field: Field) -> Path:
    return field.capture_path.with_name(f"{field.id}.frames.json")


@lru_cache(maxsize=2)
def _calibration(path: Path) -> Calibration:
    if not path.exists():
        raise InputError("The microscope has not yet sent this field's calibration.")
    return Calibration.from_bytes(path.read_bytes())
