"""What goes into the result for a slide, and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from hemolux.formats.model_file import SlideCalibration


@dataclass(frozen=True)
class Message:
    """Words for a person. `template` is English, and is the key for any translation."""

    code: str
    template: str
    values: Mapping[str, float | str] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.template.format_map(self.values)


@dataclass(frozen=True)
class Tally:
    """A slide's counts by class, over the fields that count, with each cell counted once.

    A finding at the model's threshold is `unreviewed` until an expert judges it. The verdict then
    goes into `confirmed` under the expert's class, as does any label that the expert adds, and a
    finding whose own class was not upheld is also `rejected`.
    """

    examined: Mapping[str, float]
    unreviewed: Mapping[str, int] = field(default_factory=dict)
    confirmed: Mapping[str, int] = field(default_factory=dict)
    rejected: Mapping[str, int] = field(default_factory=dict)
    # What people typed in, by the names in the assay's `measurements`.
    measured: Mapping[str, float] = field(default_factory=dict)
    # Classes that the model of every field can find. The count of any other is unknown.
    model_classes: frozenset[str] = frozenset()
    # Only if one model analysed every field, and then from `Card.calibration_for`.
    calibration: SlideCalibration | None = None
    # An expert has read the slide and answers for it, as when signing.
    is_read_by_expert: bool = False


class Call(StrEnum):
    POSITIVE = "positive"
    NEGATIVE = "negative"
    COUNTED = "counted"
    INSUFFICIENT = "insufficient"
    NEEDS_REVIEW = "needs_review"
    # A quantity, against its reference range.
    LOW = "low"
    NORMAL = "normal"
    HIGH = "high"


@dataclass(frozen=True)
class ResultLine:
    """One quantity, with its 95% interval and its arithmetic.

    `unit` is UCUM. `classes` are those of the cells behind the number.
    """

    name: Message
    value: float
    unit: str
    interval: tuple[float, float] | None = None
    basis: Message | None = None
    classes: tuple[str, ...] = ()
    loinc: str = ""

    def __str__(self) -> str:
        low_to_high = " to ".join(map(_figure, self.interval or ()))
        interval = f" (95% interval {low_to_high})" if self.interval else ""
        unit = self.unit.replace("/uL", " per µL")
        basis = f", from {self.basis}" if self.basis else ""
        return f"{self.name}: {_figure(self.value)}{unit}{interval}{basis}"


@dataclass(frozen=True)
class Coverage:
    """How much has been examined, against what the call needs."""

    name: Message
    examined: int
    needed: int


@dataclass(frozen=True)
class SlideResult:
    """`asks` names the assay's measurements without which the result is incomplete.

    `urgency` orders a queue: it is 1 at the limit for a severe case, and takes unreviewed
    candidates at face value.
    """

    call: Call
    reason: Message
    lines: tuple[ResultLine, ...] = ()
    coverage: Coverage | None = None
    notes: tuple[Message, ...] = ()
    asks: tuple[str, ...] = ()
    is_severe: bool = False
    urgency: float = 0


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
