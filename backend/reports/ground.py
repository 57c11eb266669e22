"""Which of a slide's fields count, and how much of each is new ground."""

import cmath
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import Prefetch

from backend.analysis.models import Analysis, FieldState
from backend.analysis.screening import match_field
from backend.analysis.states import fields_with_state
from backend.microscopes.models import Microscope
from backend.slides.models import Slide
from hemolux.clinical.overlap import MIN_NEW_SHARE, Overlap, new_share
from hemolux.clinical.result import Message

_NOT_ANALYSED = {
    FieldState.PENDING: Message("pending", "It has not been analysed yet."),
    FieldState.FAILED: Message("failed", "It could not be read or analysed. Add it again."),
    FieldState.DISMISSED: Message("dismissed", "It could not be read, and was dismissed."),
}


@dataclass(frozen=True)
class CountedField:
    """`overlaps` are by the id of an earlier field that counts, which keeps the shared ground."""

    id: UUID
    name: str
    analysis: Analysis
    microscope: Microscope | None
    longest_px: int
    overlaps: dict[UUID, Overlap]
    new_share: float

    @property
    def is_repeat(self) -> bool:
        return self.new_share < MIN_NEW_SHARE


@dataclass
class Ground:
    """`analysed` includes repeats, whose labels still speak of the field that they repeat."""

    analysed: list[CountedField] = field(default_factory=list)
    left_out: list[tuple[UUID, str, list[Message]]] = field(default_factory=list)

    @property
    def counted(self) -> list[CountedField]:
        return [each for each in self.analysed if not each.is_repeat]


def grounds_of(slides: Sequence[Slide]) -> dict[UUID, Ground]:
    current = Analysis.objects.filter(is_current=True).prefetch_related("model")
    rows = (
        fields_with_state()
        .filter(session__slide__in=[slide.id for slide in slides])
        .select_related("session")
        .defer("fingerprint", "declared", "capture")
        .prefetch_related("session__microscope", Prefetch("analyses", current, to_attr="current"))
        .order_by("session__created_at", "session", "position")
    )
    by_slide = defaultdict(list)
    for row in rows:
        if row.screening and "overlaps" not in row.screening:  # It has come from another slide.
            match_field(row)
        by_slide[row.session.slide_id].append(row)
    return {slide.id: _ground(by_slide[slide.id]) for slide in slides}


def _ground(rows: list[Any]) -> Ground:
    ground = Ground()
    links = _overlaps_both_ways(rows)
    names: dict[UUID, str] = {}
    for row in rows:
        if row.state != FieldState.ANALYSED:
            ground.left_out.append((row.id, row.name, _why_not_analysed(row)))
            continue
        overlaps = {id: overlap for id, overlap in links[row.id].items() if id in names}
        size = {side: (row.screening or {}).get(side, 0) for side in ("width", "height")}
        share = new_share(list(overlaps.values()), **size) if overlaps else 1.0
        own = CountedField(
            row.id,
            row.name,
            row.current[0],
            row.session.microscope,
            max(size.values()),
            overlaps,
            share,
        )
        ground.analysed.append(own)
        if own.is_repeat:
            repeated = ", ".join(sorted(names[id] for id in overlaps))
            text = "It shows the same place as {fields}. Move the slide between photographs."
            why = Message("repeat", text, {"fields": repeated})
            ground.left_out.append((row.id, row.name, [why]))
        else:
            names[row.id] = row.name
    return ground


def _why_not_analysed(row: Any) -> list[Message]:
    if row.state == FieldState.UNSUITABLE:
        return [Message(fault["code"], fault["message"]) for fault in row.current[0].faults]
    return [_NOT_ANALYSED[row.state]]


def _overlaps_both_ways(rows: list[Any]) -> dict[UUID, dict[UUID, Overlap]]:
    """Fields arrive in any order, and only the later of a pair is sure to know of the other."""
    links: dict[UUID, dict[UUID, Overlap]] = defaultdict(dict)
    for row in rows:
        for other, numbers in (row.screening or {}).get("overlaps", {}).items():
            overlap = links[row.id][UUID(other)] = Overlap(**numbers)
            shift = -complex(overlap.shift_x, overlap.shift_y) * cmath.rect(1, -overlap.turn_rad)
            size = row.screening["width"], row.screening["height"]
            back = Overlap(-overlap.turn_rad, shift.real, shift.imag, *size)
            links[UUID(other)].setdefault(row.id, back)
    return links
