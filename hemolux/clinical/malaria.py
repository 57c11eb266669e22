"""The result for a malaria slide: the call, the density and its arithmetic."""

from dataclasses import dataclass, replace

from pydantic import BaseModel, ConfigDict, Field

from hemolux.clinical.calibration import ExpectedFindings
from hemolux.clinical.intervals import Estimate
from hemolux.clinical.result import Call, Coverage, Message, ResultLine, SlideResult, Tally
from hemolux.fields import UNSURE

GAMETOCYTE = "gametocyte"
USUAL_RED_CELLS_PER_UL = 5_000_000
# With nothing found, the 95% upper limit of a count.
UNSEEN_PARASITES = 3


class MalariaRules(BaseModel):
    """What a site may set. Thick and thin films add their own."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    specificity: float = Field(
        0.975, ge=0.9, le=0.999, description="Share of negative slides under the threshold"
    )
    severe_percent: float = Field(
        10, gt=0, le=20, description="Severe from this share of red cells: WHO 10, CDC 5"
    )


@dataclass(frozen=True)
class Film:
    """What the two films differ in. `cells` are white or red, and `None` if nobody counted."""

    parasite_classes: tuple[str, ...]
    cell_name: Message
    cells: int | None
    cells_per_ul: float
    cells_for_negative: int

    @property
    def volume_ul(self) -> float:
        return (self.cells or 0) / self.cells_per_ul

    @property
    def asexual_classes(self) -> tuple[str, ...]:
        return tuple(name for name in self.parasite_classes if name != GAMETOCYTE)


@dataclass(frozen=True)
class Parasites:
    """A number of asexual parasites, and how it was reached.

    It is only a floor while it leaves out `candidates`, and its interval reaches up to them.
    """

    count: Estimate
    basis: Message
    candidates: int = 0


@dataclass(frozen=True)
class Reading:
    """A tally, read by the rules for one film."""

    tally: Tally
    film: Film
    rules: MalariaRules

    @property
    def unreviewed(self) -> int:
        return sum(self.tally.unreviewed.get(name, 0) for name in self.film.parasite_classes)

    @property
    def confirmed(self) -> int:
        return sum(self.tally.confirmed.get(name, 0) for name in self.film.parasite_classes)

    @property
    def rejected(self) -> int:
        return sum(self.tally.rejected.get(name, 0) for name in self.film.parasite_classes)

    @property
    def expected(self) -> ExpectedFindings | None:
        calibration, volume_ul = self.tally.calibration, self.film.volume_ul
        return ExpectedFindings(calibration, volume_ul) if calibration and volume_ul else None

    def call(self) -> tuple[Call, Message]:
        film, unreviewed = self.film, self.unreviewed
        if self.confirmed:
            text = "Parasites confirmed by an expert: {count:,}."
            return Call.POSITIVE, Message("confirmed", text, {"count": self.confirmed})
        threshold = self.expected.threshold(self.rules.specificity) if self.expected else None
        counts = {"count": unreviewed, "threshold": threshold or 0}
        if threshold is not None and unreviewed > threshold:
            text = "Unreviewed findings: {count:,}. Negative slides show up to {threshold:,}."
            return Call.POSITIVE, Message("above_threshold", text, counts)
        if unsure := self.tally.confirmed.get(UNSURE):
            text = "Cells that an expert is unsure of: {count:,}. They need a verdict."
            return Call.NEEDS_REVIEW, Message("unsure", text, {"count": unsure})
        # Rejecting some findings of a slide that was over the threshold does not clear the rest.
        if unreviewed and (threshold is None or unreviewed + self.rejected > threshold):
            text = "Candidates that await an expert's verdict: {count:,}."
            return Call.NEEDS_REVIEW, Message("candidates", text, {"count": unreviewed})
        if film.cells is None:
            text = "Nobody has counted the white cells, so the amount of blood examined is unknown."
            return Call.INSUFFICIENT, Message("cells_unknown", text)
        if (missing := film.cells_for_negative - film.cells) > 0:
            text = "Too few cells were examined to exclude malaria. Add fields for {count:,} more."
            return Call.INSUFFICIENT, Message("too_few_cells", text, {"count": missing})
        if self.tally.is_read_by_expert and not unreviewed:
            return Call.NEGATIVE, Message("none_confirmed", "An expert found no parasite.")
        if threshold is None:
            text = "The model is not calibrated on negative slides, so an expert must decide."
            return Call.NEEDS_REVIEW, Message("not_calibrated", text)
        text = "Unreviewed findings: {count:,}, within the {threshold:,} that negative slides show."
        return Call.NEGATIVE, Message("within_threshold", text, counts)

    def parasites(self) -> Parasites | None:
        """Confirmed ones as they are, and unreviewed ones only if their errors are known."""
        tally, classes = self.tally, self.film.asexual_classes
        confirmed = sum(tally.confirmed.get(name, 0) for name in classes)
        unreviewed = sum(tally.unreviewed.get(name, 0) for name in classes)
        if self.call()[0] != Call.POSITIVE or not self.film.cells:
            return None
        if not (unreviewed and tally.calibration):
            text = "at least {count:,} confirmed" if unreviewed else "{count:,} confirmed"
            code = "at_least_confirmed" if unreviewed else "only_confirmed"
            basis = Message(code, text, {"count": confirmed})
            most = Estimate.of_count(confirmed + unreviewed).high
            return Parasites(replace(Estimate.of_count(confirmed), high=most), basis, unreviewed)
        # The unreviewed findings stand for their share of the blood, and of its false findings.
        share = unreviewed / (self.unreviewed + self.confirmed + self.rejected)
        expected = ExpectedFindings(tally.calibration, share * self.film.volume_ul)
        count = expected.objects(unreviewed)
        basis = Message(
            "corrected",
            "{confirmed:,} confirmed + ({unreviewed:,} unreviewed − {false:.1f} expected false) "
            "÷ {sensitivity:.2f} sensitivity",
            {
                "confirmed": confirmed,
                "unreviewed": unreviewed,
                "false": min(expected.false, unreviewed),
                "sensitivity": tally.calibration.sensitivity,
            },
        )
        return Parasites(count + Estimate.of_count(confirmed) if confirmed else count, basis)

    def result(
        self,
        density_lines: list[ResultLine],
        *,
        cells_for_density: int,
        percent_per_parasite: float,
        notes: tuple[Message, ...] = (),
        asks: tuple[str, ...] = (),
    ) -> SlideResult:
        """`percent_per_parasite` is the share of red cells that each counted parasite implies."""
        film, parasites = self.film, self.parasites()
        call, reason = self.call()
        needed = cells_for_density if call == Call.POSITIVE else film.cells_for_negative
        severe_percent = self.rules.severe_percent
        percent = parasites.count.value * percent_per_parasite if parasites else 0
        at_face_value = (self.confirmed + self.unreviewed) * percent_per_parasite
        if call == Call.NEGATIVE:
            notes = (*notes, _ONE_FILM)
        if parasites and parasites.candidates:
            notes = (*notes, _FLOOR)
        return SlideResult(
            call,
            reason,
            lines=(*density_lines, *self._other_lines(call, parasites)),
            coverage=None if film.cells is None else Coverage(film.cell_name, film.cells, needed),
            notes=notes,
            asks=asks,
            is_severe=percent >= severe_percent,
            urgency=max(percent, at_face_value) / severe_percent,
        )

    def _other_lines(self, call: Call, parasites: Parasites | None) -> list[ResultLine]:
        film, expected, lines = self.film, self.expected, []
        if parasites and (count := parasites.count.value):
            name = Message("parasites_counted", "Asexual parasites")
            lines.append(ResultLine(name, count, "", None, parasites.basis, film.asexual_classes))
        elif self.confirmed and not film.cells:
            name = Message("parasites_confirmed", "Confirmed parasites")
            lines.append(ResultLine(name, self.confirmed, "", classes=film.parasite_classes))
        if gametocytes := self.tally.confirmed.get(GAMETOCYTE):
            name = Message("gametocytes", "Confirmed gametocytes")
            lines.append(ResultLine(name, gametocytes, "", classes=(GAMETOCYTE,)))
        if self.unreviewed:
            name = Message("unreviewed", "Unreviewed candidates")
            lines.append(ResultLine(name, self.unreviewed, "", classes=film.parasite_classes))
        if call != Call.POSITIVE and expected:
            limit = expected.detection_limit_per_ul(self.rules.specificity)
            lines.append(ResultLine(Message("detection_limit", "Limit of detection"), limit, "/uL"))
        elif call != Call.POSITIVE and film.volume_ul and not self.unreviewed:
            name = Message("best_detection_limit", "Limit of detection, if nothing was overlooked")
            lines.append(ResultLine(name, UNSEEN_PARASITES / film.volume_ul, "/uL"))
        return lines


_FLOOR = Message(
    "density_is_floor", "The density leaves out the unreviewed candidates, and may be far higher."
)
_ONE_FILM = Message(
    "repeat_film",
    "One negative film does not exclude malaria. If in doubt, repeat it in 12 to 24 hours.",
)
