"""What people say is in a field, and what models see there.

Places are in pixels from the top-left corner of the upright image, so the middle of the first
pixel is (0.5, 0.5).
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from hemolux.optics.capture import Capture

UNSURE = "unsure"
ARTEFACT = "artefact"


@dataclass(frozen=True, slots=True)
class Label:
    """What a person says. With no `x` and `y`, the class covers the whole field."""

    class_name: str
    x: float | None = None
    y: float | None = None
    width: float | None = None
    height: float | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    """What a model saw: a box centred on `x`, `y`, with a score from 0 to 1.

    In a recording, `frame` says when, counting from 0.
    """

    class_name: str
    x: float
    y: float
    width: float
    height: float
    score: float
    frame: int | None = None

    @classmethod
    def covering(cls, capture: Capture, class_name: str, score: float) -> "Finding":
        width, height = capture.width, capture.height
        return cls(class_name, width / 2, height / 2, width, height, score)


@dataclass(frozen=True)
class LabelledField:
    """A fully labelled field. No labels means that there is nothing in it.

    `open` reads the capture on demand, so that a dataset need not fit in memory.
    """

    name: str
    open: Callable[[], Capture]
    labels: tuple[Label, ...]
    slide: str | None = None
    # Set on every field of a frozen dataset. Otherwise training makes its own split.
    split: Literal["train", "validation"] | None = None
    # What was measured of the slide's blood, by the names in the assay's `measurements`.
    measured: Mapping[str, float] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class JudgedField:
    """A model's candidates in a labelled field, whatever their score, and whether each is right.

    `unfound` are the labels that no candidate lies on, and `others` the findings that a result
    needs besides, such as white cells.
    """

    name: str
    slide: str | None
    candidates: tuple[tuple[Finding, bool], ...] = ()
    unfound: tuple[Label, ...] = ()
    examined: Mapping[str, float] = field(default_factory=dict)
    others: tuple[Finding, ...] = ()
