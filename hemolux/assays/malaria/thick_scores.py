"""Scoring a thick-film model against labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hemolux.assays.interface import Evaluation
from hemolux.assays.malaria.labelling import is_cut_out, judge_candidates
from hemolux.assays.malaria.thick_detector import PARASITE, ThickDetector
from hemolux.errors import UnsuitableError
from hemolux.fields import UNSURE, LabelledField
from hemolux.learning.metrics import Ranking
from hemolux.progress import OnProgress, Progress

WHITE_CELL = "white_cell"
CLASSES = (PARASITE, WHITE_CELL)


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
        names = [label.class_name for label in field.labels]
        positives += names.count(PARASITE)
        try:
            view = detector.view(capture, noise=noise)
            if not are_cut_outs:
                findings = detector.analyse(view, min_score=0).findings
                pairs = judge_candidates(
                    [finding for finding in findings if finding.class_name == PARASITE],
                    field.labels,
                    [PARASITE],
                    radius_px=detector.match_radius_px(capture),
                )
                judged += [(finding.score, label is not None) for finding, label in pairs]
            elif UNSURE not in names:
                judged.append((detector.cut_out_score(view), PARASITE in names))
        except UnsuitableError as error:
            unsuitable[field.name] = str(error)
        on_progress(Progress(stage, done, len(fields)))
    scores, is_right = np.array(judged).reshape(-1, 2).T
    return Outcome(Ranking(scores, is_right > 0, positives), len(fields), unsuitable, simulated)
