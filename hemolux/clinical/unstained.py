"""The result for an unstained film: a thin film's, with its own meaning of negative."""

from dataclasses import replace

from pydantic import Field

from hemolux.clinical.films import ThinRules, thin_result
from hemolux.clinical.result import Call, Message, SlideResult, Tally


class UnstainedRules(ThinRules):
    # False findings are so rare that a calibration sees next to none, and underrates them.
    specificity: float = Field(
        0.999, ge=0.9, le=0.999, description="Share of negative slides under the threshold"
    )
    # The assay screens for heavy infections. At 1%, these cells hold about 50 infected ones.
    red_cells_for_negative: int = Field(
        5000, ge=1000, description="To examine for a negative, which excludes only heavy infection"
    )


_SCREEN = Message(
    "screen_only",
    "This unstained screen misses infections below its limit of detection. "
    "If malaria is suspected, read a stained thick film.",
)


def unstained_result(tally: Tally, rules: UnstainedRules) -> SlideResult:
    result = thin_result(tally, rules)
    return replace(result, notes=(_SCREEN,)) if result.call == Call.NEGATIVE else result
