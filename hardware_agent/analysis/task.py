"""What passes between the agent and its analysing process."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from pydantic import JsonValue

from hardware_agent.protocol.base import Wire
from hardware_agent.protocol.deliveries import CropsNote, FieldNote, FileNote, ResultNote
from hardware_agent.protocol.status import Summary


class Reading(Wire):
    """What one field adds to its slide. With `advice`, it adds nothing.

    `summary` is of the slide as far as this field.
    """

    counts: dict[str, int] = {}
    examined: dict[str, float] = {}
    advice: str = ""
    summary: Summary | None = None
    position: int | None = None
    stage_um: tuple[float, float] | None = None
    has_models_light: bool = True
    is_left_to_server: bool = False


class Task(Wire):
    field: FieldNote
    folder: Path
    earlier: tuple[Reading, ...]
    rules: dict[str, JsonValue] = {}


class Outcome(Wire):
    reading: Reading
    deliveries: tuple[tuple[ResultNote | CropsNote, FileNote], ...] = ()

    @classmethod
    def failure(cls, cause: str) -> "Outcome":
        advice = f"This PC could not analyse the field, so the server will. {cause}"
        return cls(reading=Reading(advice=advice, is_left_to_server=True))


def totals(readings: Iterable[Reading]) -> tuple[dict[str, int], dict[str, float]]:
    counts: Counter[str] = Counter()
    examined: Counter[str] = Counter()
    for reading in readings:
        counts.update(reading.counts)
        examined.update(reading.examined)
    return dict(counts), dict(examined)
