"""Slides and fields on disk. Each step is durable, so the agent may be killed at any point."""

import shutil
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Row
from uuid import UUID

from hardware_agent.analysis.task import Outcome, Reading, Task
from hardware_agent.durable import note_of
from hardware_agent.protocol.commands import StartSlide
from hardware_agent.protocol.deliveries import (
    CalibrationNote,
    EndNote,
    FieldNote,
    FileNote,
    FramesNote,
    SlideNote,
)
from hardware_agent.protocol.messages import WantedModel
from hardware_agent.spool.index import Index
from hardware_agent.spool.outbox import Outbox
from hemolux.optics.calibration import CalibrationSummary

INTERRUPTED = "The capture was interrupted before its last frame."


@dataclass(frozen=True)
class SpooledSlide:
    note: SlideNote
    model: WantedModel
    is_open: bool

    @classmethod
    def of(cls, row: Row) -> "SpooledSlide":
        note = SlideNote.model_validate_json(row["note"])
        return cls(note, WantedModel.model_validate_json(row["model"]), bool(row["is_open"]))


class Spool:
    def __init__(self, agent_folder: Path) -> None:
        self.root = agent_folder / "spool"
        self.index = Index(self.root / "index.sqlite3")
        self.outbox = Outbox(self.index, agent_folder)

    def close(self) -> None:
        self.index.close()

    def folder_of(self, field: FieldNote) -> Path:
        return self.root / str(field.slide.id) / f"{field.position + 1:05}"

    def slides(self, limit: int) -> list[SpooledSlide]:
        rows = self.index.run("SELECT * FROM slides ORDER BY sequence DESC LIMIT ?", limit)
        return [SpooledSlide.of(row) for row in rows]

    def open_slide(self) -> SpooledSlide | None:
        return next((slide for slide in self.slides(1) if slide.is_open), None)

    def start_slide(self, details: StartSlide, model: WantedModel) -> None:
        note = SlideNote(
            id=uuid.uuid4(),
            session=uuid.uuid4(),
            accession_number=details.accession_number,
            patient_code=details.patient_code,
            assay=details.assay,
            model_sha256=model.sha256,
            started_at=datetime.now(UTC),
        )
        self.index.run(
            "INSERT INTO slides (id, note, model) VALUES (?, ?, ?)",
            str(note.id),
            note.model_dump_json(),
            model.model_dump_json(),
        )

    def finish_slide(self) -> None:
        """A slide with no field was never sent, and is forgotten."""
        if not (slide := self.open_slide()):
            return
        id = slide.note.id
        with self.index.transaction():
            if count := self.field_count(id):
                self.index.run("UPDATE slides SET is_open = 0 WHERE id = ?", str(id))
                self.outbox.add(EndNote(session=slide.note.session, field_count=count), slide=id)
            else:
                self.index.run("DELETE FROM slides WHERE id = ?", str(id))

    def field_count(self, slide: UUID) -> int:
        return self.index.value("SELECT count(*) FROM fields WHERE slide = ?", str(slide))

    def begin_field(self, field: FieldNote) -> None:
        self.index.run(
            "INSERT INTO fields (id, slide, note, state, captured_at) "
            "VALUES (?, ?, ?, 'capturing', ?)",
            str(field.id),
            str(field.slide.id),
            field.model_dump_json(),
            time.time(),
        )

    def seal(self, field: FieldNote, frames: Sequence[FileNote], *, problem: str = "") -> None:
        """The frames of an incomplete stack are sent like any others, but never analysed."""
        field = field.model_copy(update={"frames": tuple(frames), "problem": problem[:1000]})
        reading = Reading(advice=problem).model_dump_json() if problem else None
        slide, id = field.slide.id, field.id
        with self.index.transaction():
            self.index.run(
                "UPDATE fields SET note = ?, state = ?, reading = ?, size_bytes = ? WHERE id = ?",
                field.model_dump_json(),
                "analysed" if problem else "captured",
                reading,
                sum(frame.size_bytes for frame in frames),
                str(id),
            )
            self.outbox.add(field, slide=slide, field=id)
            # Frames wait for the result, or the server would repeat the analysis.
            self.outbox.add(
                FramesNote(field=id),
                frames,
                folder=self.folder_of(field),
                slide=slide,
                field=id,
                is_held=not problem,
            )

    def seal_interrupted(self, problem: str = INTERRUPTED) -> None:
        """Keep whatever frames reached the disk of a field that was not finished."""
        for row in self.index.run("SELECT note FROM fields WHERE state = 'capturing'"):
            field = FieldNote.model_validate_json(row["note"])
            folder = self.folder_of(field)
            for partial in folder.glob("*.partial"):
                partial.unlink()
            frames = [note_of(path.name, path.read_bytes()) for path in sorted(folder.glob("*"))]
            if frames:
                self.seal(field, frames, problem=problem)
            else:
                shutil.rmtree(folder, ignore_errors=True)
                self.index.run("DELETE FROM fields WHERE id = ?", str(field.id))

    def next_task(self) -> Task | None:
        rows = self.index.run(
            "SELECT note FROM fields WHERE state = 'captured' ORDER BY sequence LIMIT 1"
        )
        if not rows:
            return None
        field = FieldNote.model_validate_json(rows[0]["note"])
        earlier = self.index.run(
            "SELECT reading FROM fields WHERE slide = ? AND reading NOT NULL ORDER BY sequence",
            str(field.slide.id),
        )
        readings = tuple(Reading.model_validate_json(row["reading"]) for row in earlier)
        (slide,) = self.index.run("SELECT * FROM slides WHERE id = ?", str(field.slide.id))
        rules = SpooledSlide.of(slide).model.rules
        return Task(field=field, folder=self.folder_of(field), earlier=readings, rules=rules)

    def record_outcome(self, task: Task, outcome: Outcome) -> None:
        field = task.field
        with self.index.transaction():
            self.index.run(
                "UPDATE fields SET state = 'analysed', reading = ?, size_bytes = size_bytes + ? "
                "WHERE id = ?",
                outcome.reading.model_dump_json(),
                sum(file.size_bytes for _, file in outcome.deliveries),
                str(field.id),
            )
            for note, file in outcome.deliveries:
                self.outbox.add(
                    note, [file], folder=task.folder, slide=field.slide.id, field=field.id
                )
            self.outbox.release(field.id)

    def add_calibration(self, summary: CalibrationSummary, path: Path) -> None:
        if not self.outbox.has(summary.id):
            file = note_of(path.name, path.read_bytes())
            note = CalibrationNote(summary=summary)
            self.outbox.add(note, [file], folder=path.parent, id=summary.id)
