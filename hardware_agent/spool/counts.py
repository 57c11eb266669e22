"""A slide's raw counts, from the fields that the agent has analysed."""

from hardware_agent.analysis.task import Reading, totals
from hardware_agent.protocol.status import SlideStatus, Summary
from hardware_agent.spool.spool import Spool, SpooledSlide

LEFT_TO_SERVER = "This PC could not analyse every field. Wait for the server's result."


def slide_status(spool: Spool, slide: SpooledSlide) -> SlideStatus:
    note = slide.note
    rows = spool.index.run(
        "SELECT reading FROM fields WHERE slide = ? AND state != 'capturing' ORDER BY sequence",
        str(note.id),
    )
    readings = [Reading.model_validate_json(row[0]) for row in rows if row[0]]
    counts, examined = totals(readings)
    return SlideStatus(
        id=note.id,
        accession_number=note.accession_number,
        assay=note.assay,
        model_sha256=note.model_sha256,
        model_title=slide.model.title,
        started_at=note.started_at,
        is_open=slide.is_open,
        field_count=len(rows),
        pending_field_count=len(rows) - len(readings),
        rejected_field_count=sum(bool(reading.advice) for reading in readings),
        unsent_field_count=spool.index.value(
            "SELECT count(DISTINCT field) FROM backlog WHERE slide = ?", str(note.id)
        ),
        counts=counts,
        examined=examined,
        summary=_summary(readings) if len(readings) == len(rows) else None,
        advice=readings[-1].advice if readings else "",
    )


def _summary(readings: list[Reading]) -> Summary | None:
    """A field that was captured but not searched may hold the slide's only parasite."""
    summary = next((each.summary for each in reversed(readings) if each.summary), None)
    if summary and summary.call == "negative" and any(each.is_left_to_server for each in readings):
        return summary.model_copy(update={"call": "insufficient", "reason": LEFT_TO_SERVER})
    return summary
