"""Scoring a thick-film model against labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hemolux.assays.interface import Evaluation
from hemolux.assays.malaria.thick_detector import PARASITE, ThickDetector
from hemolux.detect.matching import UNMATCHED, match
from hemolux.errors import InputError, UnsuitableError
from hemolux.fields import UNSURE, Finding, Label, LabelledField
from hemolux.learning.metrics import Ranking
from hemolux.progress import OnProgress, Progress

CLASSES = (PARASITE, "white_cell")


@dataclass(frozen=True)
class Outcome:
    """Every candidate parasite in a set of fields, judged against the labels."""

    ranking: Ranking
    fields: int
    unsuitable: dict[str, str]
    simulated: bool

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
                "fields": self.fields,
                "unsuitable_fields": len(self.unsuitable),
                "true_positives": called.true_positives,
                "false_positives": called.false_positives,
                "false_negatives": called.false_negatives,
            },
            unsuitable=self.unsuitable,
            simulated=self.simulated,
        )


def require_known_classes(fields: Sequence[LabelledField], classes: Sequence[str]) -> None:
    for field in fields:
        for label in field.labels:
            if label.class_name not in (*classes, UNSURE):
                raise InputError(
                    f"{field.name}: this assay has no class {label.class_name!r}. "
                    f"Its classes are {', '.join(classes)} and {UNSURE}."
                )


def is_cut_out(field: LabelledField) -> bool:
    return any(label.x is None for label in field.labels)


def judge_fields(
    detector: ThickDetector, fields: Sequence[LabelledField], on_progress: OnProgress, stage: str
) -> Outcome:
    """Stacks are scored on real exposures, with seeded noise."""
    noise = np.random.default_rng(0)
    are_cut_outs = any(map(is_cut_out, fields))
    judged: list[tuple[float, bool]] = []
    positives, unsuitable, simulated = 0, {}, False
    for done, field in enumerate(fields, 1):
        capture = field.open()
        simulated |= capture.optics.simulated
        parasites = [label for label in field.labels if label.class_name == PARASITE]
        unsure = [label for label in field.labels if label.class_name == UNSURE]
        positives += bool(parasites) if are_cut_outs else len(parasites)
        try:
            view = detector.view(capture, noise=noise)
            if not are_cut_outs:
                findings = detector.analyse(view, min_score=0).findings
                judged += _judge(findings, parasites, unsure, detector.match_radius_px(capture))
            elif parasites or not unsure:
                judged.append((detector.cut_out_score(view), bool(parasites)))
        except UnsuitableError as error:
            unsuitable[field.name] = str(error)
        on_progress(Progress(stage, done, len(fields)))
    scores, is_right = np.array(judged).reshape(-1, 2).T
    return Outcome(Ranking(scores, is_right > 0, positives), len(fields), unsuitable, simulated)


def _judge(
    findings: Sequence[Finding], parasites: list[Label], unsure: list[Label], radius_px: float
) -> list[tuple[float, bool]]:
    findings = [finding for finding in findings if finding.class_name == PARASITE]
    is_right = match(findings, parasites, radius_px=radius_px) != UNMATCHED
    wrong = [finding for finding, right in zip(findings, is_right, strict=True) if not right]
    is_excused = match(wrong, unsure, radius_px=radius_px) != UNMATCHED
    return [
        *(
            (finding.score, True)
            for finding, right in zip(findings, is_right, strict=True)
            if right
        ),
        *((finding.score, False) for finding, ok in zip(wrong, is_excused, strict=True) if not ok),
    ]
