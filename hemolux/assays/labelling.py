"""What assays make of labels: checking them, and judging findings against them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from hemolux.assays.interface import Evaluation
from hemolux.detect.matching import UNMATCHED, match
from hemolux.errors import InputError
from hemolux.fields import UNSURE, Finding, JudgedField, Label, LabelledField
from hemolux.learning.metrics import Ranking
from hemolux.learning.scorecard import ranking_of


def is_cut_out(field: LabelledField) -> bool:
    return any(label.x is None for label in field.labels)


def require_usable_labels(fields: Sequence[LabelledField], classes: Sequence[str]) -> None:
    cut_out = next(filter(is_cut_out, fields), None)
    for field in fields:
        for label in field.labels:
            if label.class_name not in (*classes, UNSURE):
                raise InputError(
                    f"{field.name}: this assay has no class {label.class_name!r}. "
                    f"Its classes are {', '.join(classes)} and {UNSURE}. "
                    "Map other names to them with --rename-classes."
                )
            if cut_out and label.x is not None:
                raise InputError(
                    f"{cut_out.name} has a label with no x and y, as a cut-out cell does, but "
                    f"{field.name} has one with a place. Use whole fields or cut-outs, not both."
                )
        if cut_out and len(field.labels) > 1:
            raise InputError(f"{field.name}: a cut-out takes one label, not {len(field.labels)}.")


def judge_candidates(
    candidates: Sequence[Finding],
    labels: Sequence[Label],
    wanted: Collection[str],
    *,
    radius_px: float,
) -> list[tuple[Finding, Label | None]]:
    """Pair candidates, best first, with labels of the wanted classes.

    One that has no such label but lies on an `unsure` one counts neither for nor against.
    """
    targets = [label for label in labels if label.class_name in wanted]
    unsure = [label for label in labels if label.class_name == UNSURE]
    matches = list(zip(candidates, match(candidates, targets, radius_px=radius_px), strict=True))
    wrong = [candidate for candidate, index in matches if index == UNMATCHED]
    excuses = zip(wrong, match(wrong, unsure, radius_px=radius_px), strict=True)
    return [
        *((candidate, targets[index]) for candidate, index in matches if index != UNMATCHED),
        *((candidate, None) for candidate, index in excuses if index == UNMATCHED),
    ]


def judged_field(
    field: LabelledField,
    pairs: Sequence[tuple[Finding, Label | None]],
    wanted: Collection[str],
    *,
    examined: Mapping[str, float] | None = None,
    others: Sequence[Finding] = (),
) -> JudgedField:
    """A field with no `examined` was unsuitable, or is a cut-out."""
    found = {id(label) for _, label in pairs}
    return JudgedField(
        field.name,
        field.slide,
        tuple((finding, label is not None) for finding, label in pairs),
        tuple(
            label for label in field.labels if label.class_name in wanted and id(label) not in found
        ),
        examined or {},
        tuple(others),
    )


@dataclass(frozen=True)
class Outcome:
    """Every candidate in a set of fields, judged against the labels."""

    judged: tuple[JudgedField, ...]
    unsuitable: dict[str, str]
    simulated: bool

    @property
    def ranking(self) -> Ranking:
        return ranking_of(self.judged)

    def evaluation(self, threshold: float) -> Evaluation:
        called = self.ranking.at(threshold)
        return Evaluation(
            scores={
                "average_precision": self.ranking.average_precision(),
                "f1": called.f1,
                "precision": called.precision,
                "recall": called.recall,
                "threshold": threshold,
            },
            counts={
                "fields": len(self.judged),
                "unsuitable_fields": len(self.unsuitable),
                "true_positives": called.true_positives,
                "false_positives": called.false_positives,
                "false_negatives": called.false_negatives,
            },
            unsuitable=self.unsuitable,
            simulated=self.simulated,
            judged=self.judged,
        )
