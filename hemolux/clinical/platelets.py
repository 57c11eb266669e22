"""The result for a platelet count: its concentration against the site's reference range."""

from pydantic import BaseModel, ConfigDict, Field, model_validator

from hemolux.clinical.calibration import ExpectedFindings
from hemolux.clinical.intervals import Estimate
from hemolux.clinical.result import Call, Coverage, Message, ResultLine, SlideResult, Tally

PLATELET = "platelet"
# Amounts examined. An area is unscaled if its pixel size, dilution or depth was not stated.
BLOOD_UL = "blood_ul"
UNSCALED_MM2 = "unscaled_mm2"
RED_CELLS = "red_cells"


class NoMeasurements(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class PlateletRules(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    low_per_ul: float = Field(150_000, ge=10_000, description="Lower end of the reference range")
    high_per_ul: float = Field(450_000, le=2e6, description="Upper end of the reference range")
    severe_per_ul: float = Field(50_000, ge=1000, description="Flagged as severe below this")
    expected_platelets: int = Field(
        100, ge=20, description="Examine blood that would hold this many at the lower end"
    )

    @model_validator(mode="after")
    def _check_order(self) -> "PlateletRules":
        if not self.severe_per_ul <= self.low_per_ul < self.high_per_ul:
            raise ValueError("the severe, lower and upper limits must rise in that order")
        return self


def platelet_result(tally: Tally, rules: PlateletRules) -> SlideResult:
    confirmed, unreviewed = tally.confirmed.get(PLATELET, 0), tally.unreviewed.get(PLATELET, 0)
    blood_ul, red_cells = tally.examined.get(BLOOD_UL, 0), round(tally.examined.get(RED_CELLS, 0))
    counted = (
        ResultLine(
            Message("platelets_counted", "Platelets counted"),
            confirmed + unreviewed,
            "",
            classes=(PLATELET,),
        ),
        ResultLine(Message("red_cells_counted", "Red cells counted"), red_cells, ""),
    )
    if not red_cells:
        return SlideResult(Call.INSUFFICIENT, Message("no_hologram", "No hologram counts yet."))
    if tally.examined.get(UNSCALED_MM2) or not blood_ul:
        text = (
            "There is no concentration, since the dilution, channel depth or pixel size is not "
            "stated."
        )
        return SlideResult(Call.INSUFFICIENT, Message("no_volume", text), counted)

    platelets = _platelet_line(tally, blood_ul)
    needed_ul = rules.expected_platelets / rules.low_per_ul
    name = Message("blood_pl", "Blood, in picolitres")
    coverage = Coverage(name, round(blood_ul * 1e6), round(needed_ul * 1e6))
    urgency = rules.severe_per_ul / max(platelets.value, 1 / blood_ul)
    if not tally.calibration and (unreviewed or not (confirmed or tally.is_read_by_expert)):
        text = "The model has not been validated on real blood, so an expert must review the count."
        reason = Message("not_validated", text)
        return SlideResult(Call.NEEDS_REVIEW, reason, counted, coverage, urgency=urgency)
    call, reason = _call(platelets.value, rules)
    if coverage.examined < coverage.needed:
        text = "Too little blood was examined. Add holograms."
        call, reason = Call.INSUFFICIENT, Message("too_little_blood", text)
    clumps = Message("check_clumps", "Clumped platelets give a falsely low count. Check a film.")
    return SlideResult(
        call,
        reason,
        (platelets, _red_cell_line(red_cells, blood_ul), *counted),
        coverage,
        notes=(clumps,) if call == Call.LOW else (),
        is_severe=call == Call.LOW and platelets.value < rules.severe_per_ul,
        urgency=urgency,
    )


def _platelet_line(tally: Tally, blood_ul: float) -> ResultLine:
    """Findings that no expert has judged are corrected by the model's errors, if it has any."""
    confirmed, unreviewed = tally.confirmed.get(PLATELET, 0), tally.unreviewed.get(PLATELET, 0)
    count = Estimate.of_count(confirmed + unreviewed)
    basis = _plain_basis(confirmed + unreviewed, blood_ul)
    if tally.calibration and unreviewed:
        share = unreviewed / (unreviewed + confirmed + tally.rejected.get(PLATELET, 0))
        expected = ExpectedFindings(tally.calibration, share * blood_ul)
        count = expected.objects(unreviewed)
        if confirmed:
            count += Estimate.of_count(confirmed)
        basis = Message(
            "corrected_in_blood",
            "({confirmed:,} confirmed + ({unreviewed:,} unreviewed − {false:.1f} expected false) "
            "÷ {sensitivity:.2f} sensitivity) ÷ {blood_nl:.3f} nL of blood",
            {
                "confirmed": confirmed,
                "unreviewed": unreviewed,
                "false": min(expected.false, unreviewed),
                "sensitivity": tally.calibration.sensitivity,
                "blood_nl": blood_ul * 1000,
            },
        )
    per_ul, name = count * (1 / blood_ul), Message("platelets_per_ul", "Platelets")
    return ResultLine(name, per_ul.value, "/uL", per_ul.interval, basis, (PLATELET,), "777-3")


def _red_cell_line(count: int, blood_ul: float) -> ResultLine:
    per_ul, name = (
        Estimate.of_count(count) * (1 / blood_ul),
        Message("red_cells_per_ul", "Red cells"),
    )
    return ResultLine(name, per_ul.value, "/uL", per_ul.interval, _plain_basis(count, blood_ul))


def _plain_basis(count: int, blood_ul: float) -> Message:
    values = {"count": count, "blood_nl": blood_ul * 1000}
    return Message("counted_in_blood", "{count:,} counted ÷ {blood_nl:.3f} nL of blood", values)


def _call(per_ul: float, rules: PlateletRules) -> tuple[Call, Message]:
    limits = {"low": rules.low_per_ul, "high": rules.high_per_ul}
    if per_ul < rules.low_per_ul:
        return Call.LOW, Message(
            "below_range", "Below the reference range of {low:,.0f} to {high:,.0f} per µL.", limits
        )
    if per_ul > rules.high_per_ul:
        return Call.HIGH, Message(
            "above_range", "Above the reference range of {low:,.0f} to {high:,.0f} per µL.", limits
        )
    return Call.NORMAL, Message(
        "within_range", "Within the reference range of {low:,.0f} to {high:,.0f} per µL.", limits
    )
